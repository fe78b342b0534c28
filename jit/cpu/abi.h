#pragma once

#include "cpu/access.h"

/// The contract between a kernel and its caller.
///
/// One call runs consecutive steps of a row, or of a few, a vector of pixels at each. The kernel finds what
/// changes by the row in the thread's context, and what changes by the step in an array of steps. Their vectors
/// are in records, which steps share, so that a pattern that repeats stays in the first cache.
namespace shd::jit::cpu {

/// Positions are columns. Returns false if a loop ran out of fuel.
using KernelEntry = bool(std::byte* context, const std::byte* step, size_t position, size_t end);

/// Each iteration of a step's loops takes one unit of fuel. The step gets so much at a time, so that even an endless
/// loop notices a deadline.
constexpr uint32_t fuel_per_refuel = 1024;

/// In the order of a byte shuffle, and in the indices of a window.
constexpr uint32_t zero_byte = 0x80;
constexpr uint32_t upper_bytes_zero = 0x80808000;

/// The start of the context.
struct Header {
    using Lanes = std::array<uint32_t, widest_vector>;

    Lanes first_argument;  ///< of code that works lane by lane
    Lanes second_argument;
    Lanes result;
    Lanes is_pixel;  ///< all ones, but for lanes past the end of the row
    alignas(64) uint64_t first_fuel;
    uint64_t refuels;  ///< that this step has had
    uint64_t (*refuel)(const Limits* limits, uint64_t number);
    const Limits* limits;
    std::array<std::byte*, 8> pointers;  ///< to rows, for those that the kernel holds in registers
};

/// Where the caller must put things: the rest of the context, and the records. All are byte offsets.
struct Abi {
    struct Leaf {
        ir::Inst leaf;
        uint32_t offset;
    };
    /// The columns that planned loads read, and how.
    struct Pattern {
        Access access;
        uint32_t table;
        uint32_t plane;
        uint32_t start = 0;    ///< of a window, in the step
        uint32_t indices = 0;  ///< into a window, in the record
        uint32_t size = 0;     ///< of what a step reads
    };
    struct PlannedLoad {
        uint32_t pattern;
        ir::Inst row;
        uint32_t pointer;        ///< to the row, to which the kernel adds the position or the window's start
        uint32_t bounce_buffer;  ///< room for what a step reads, gathered by the caller
    };
    struct TransposedLoad {
        uint32_t plane;
        uint32_t columns;  ///< the table, by row of the target, of the source's columns
        uint32_t rows;     ///< and by column of the target, of its rows
        uint32_t pointer;
    };
    /// For loads that compute their own addresses.
    struct Base {
        uint32_t plane;
        ir::Inst row;      ///< a leaf: the row from which they count
        uint32_t pointer;  ///< followed by the stride
    };
    struct Store {
        ir::MemoryOperand operand;
        uint32_t pixel_bytes;
        uint32_t pointer;
        uint32_t bounce_buffer;  ///< takes the last step of a row that ends within it
    };
    struct Counters {
        uint32_t buffer;
        uint32_t pointer;  ///< followed by the bytes in use in its queue, which start as 0
    };

    uint32_t unroll_factor = 1;    ///< the rows that one call draws
    uint32_t step = 0;             ///< the pixels of one step: one in each lane, or four if they are only bytes
    uint32_t longest_call = 0;     ///< in pixels, so that the caller looks at its limits every few milliseconds
    bool only_transposes = false;  ///< the target is a copy of one transposed load, so there is no need to call
    std::vector<Leaf> uniforms;
    std::vector<Leaf> rows;
    std::vector<Leaf> columns;  ///< in the record
    std::vector<Pattern> patterns;
    std::vector<PlannedLoad> loads;
    std::vector<TransposedLoad> transposed;
    std::vector<Base> bases;
    std::vector<Store> stores;
    std::vector<Counters> counters;
    std::vector<uint32_t> lookups;  ///< where each table goes
    uint32_t context_size = sizeof(Header);
    uint32_t record_size = 0;
    uint32_t step_size = sizeof(std::byte*);  ///< it starts with the address of its record

    uint32_t add_to_context(uint32_t size, uint32_t alignment) { return grow(context_size, size, alignment); }
    uint32_t add_to_record(uint32_t size, uint32_t alignment) { return grow(record_size, size, alignment); }

    uint32_t add_to_step(uint32_t size, uint32_t alignment) { return grow(step_size, size, alignment); }

private:
    static uint32_t grow(uint32_t& total, uint32_t size, uint32_t alignment) {
        const uint32_t offset = (total + alignment - 1) / alignment * alignment;
        total = offset + size;
        return offset;
    }
};

}  // namespace shd::jit::cpu
