#pragma once

#include "x86/access.h"
#include "x86/machine.h"

/// The contract between a kernel and its caller.
///
/// One call runs consecutive steps of a row, or of a few, a vector of pixels at each. The kernel finds what
/// changes by the row in the thread's context, and what changes by the step in an array of steps. Their vectors
/// are in records, which steps share, so that a pattern that repeats stays in the first cache.
namespace shd::jit::x86 {

/// Positions are columns. Returns false if a loop was given no more iterations.
using KernelEntry = bool(std::byte* context, const std::byte* step, size_t position, size_t end);

/// A step's loops get their iterations so many at a time, so that even an endless one notices a deadline.
constexpr uint32_t iterations_per_grant = 1024;

constexpr Gp context_register = Gp::Rdi;
constexpr Gp step_register = Gp::Rsi;
constexpr Gp record_register = Gp::Rbx;
constexpr Gp position_register = Gp::R8;
constexpr Gp end_register = Gp::R9;
constexpr Gp iterations_register = Gp::R10;
/// These hold the first few pointers to rows.
constexpr std::array pointer_registers{Gp::Rbp, Gp::R12, Gp::R13, Gp::R14, Gp::R15};

/// The start of the context.
struct Header {
    using Lanes = std::array<uint32_t, most_lanes>;

    Lanes first_argument;  ///< of code that works lane by lane
    Lanes second_argument;
    Lanes result;
    Lanes is_pixel;  ///< all ones, but for lanes past the end of the row
    alignas(64) uint64_t first_grant;
    uint64_t later_grants;  ///< that this step has had
    uint64_t (*grant)(const Limits* limits, uint64_t number);
    const Limits* limits;
    std::array<std::byte*, pointer_registers.size()> pointers;
};

/// For gathers, each plane has two leaves: its stride, and the offset of the last four bytes of a row.
constexpr uint32_t first_plane_uniform = 1U << 30;

/// Where the caller must put things: the rest of the context, and the records. All are byte offsets.
struct Layout {
    struct Leaf {
        ir::Inst leaf;
        uint32_t offset;
        uint32_t way = 0;
    };
    /// The columns that planned loads read, and how.
    struct Walk {
        Access access;
        uint32_t table;
        uint32_t plane;
        uint32_t start = 0;    ///< of a window, in the step
        uint32_t indices = 0;  ///< into a window, in the record
        uint32_t size = 0;     ///< of what a step reads
    };
    struct PlannedLoad {
        uint32_t walk;
        ir::Inst row;
        uint32_t way;
        uint32_t pointer;   ///< to the row, to which the kernel adds the position or the window's start
        uint32_t stand_in;  ///< room for what a step reads, gathered by the caller
    };
    struct TurnedLoad {
        uint32_t plane;
        uint32_t columns;  ///< the table, by row of the target, of the source's columns
        uint32_t rows;     ///< and by column of the target, of its rows
        uint32_t pointer;
    };
    struct Source {
        uint32_t plane;
        uint32_t pointer;  ///< followed by the stride
    };
    struct Target {
        uint32_t plane;
        uint32_t way;
        uint32_t pixel_bytes;
        uint32_t pointer;
        uint32_t stand_in;  ///< takes the last step of a row that ends within it
    };
    struct Counters {
        uint32_t buffer;
        uint32_t pointer;  ///< followed by the bytes in use in its queue, which start as 0
    };

    uint32_t ways = 1;          ///< the rows that one call draws
    uint32_t step = 0;          ///< the pixels of one step: one in each lane, or four if they are only bytes
    uint32_t longest_call = 0;  ///< in pixels, so that the caller looks at its limits every few milliseconds
    bool only_turns = false;    ///< the target is a copy of one turned load, so there is no need to call
    std::vector<Leaf> uniforms;
    std::vector<Leaf> rows;
    std::vector<Leaf> columns;  ///< in the record
    std::vector<Walk> walks;
    std::vector<PlannedLoad> loads;
    std::vector<TurnedLoad> turned;
    std::vector<Source> sources;
    std::vector<Target> targets;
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

inline Operand in_context(size_t offset) { return memory(context_register).plus(static_cast<uint32_t>(offset)); }
inline Operand in_record(uint32_t offset) { return memory(record_register).plus(offset); }

}  // namespace shd::jit::x86
