#pragma once

#include "cpu/windows.h"

/// The contract between a kernel and its caller.
///
/// One call runs consecutive steps of a row, each of a few vectors of pixels, its parts. The kernel finds what changes
/// by the row in the thread's context, and what changes by the step in an array of steps. Their vectors are in records,
/// which steps share, so that a pattern that repeats stays in the first cache.
///
/// A counted loop has the same for each iteration: an entry for the row, and a stretch of the record.
namespace shd::jit::cpu {

/// Positions are columns. Returns false if a loop ran out of fuel.
using KernelEntry = bool(std::byte* context, const std::byte* step, size_t position, size_t end);

/// Each iteration of a step's loops takes one unit of fuel. The step gets so much at a time, so that even an endless
/// loop notices a deadline.
constexpr uint32_t fuel_per_refuel = 1024;

constexpr uint32_t most_parts = 4;

/// In the order of a byte shuffle, and in the indices of a window.
constexpr uint32_t zero_byte = 0x80;

/// The start of the context.
struct Header {
    using Lanes = std::array<uint32_t, widest_step / most_parts>;

    Lanes first_argument;  ///< of code that works lane by lane
    Lanes second_argument;
    Lanes result;
    Lanes is_pixel;  ///< all ones, but for lanes past the end of the row
    alignas(64) uint64_t first_fuel;
    uint64_t refuels;  ///< that this step has had
    uint64_t (*refuel)(const Limits* limits, uint64_t number);
    const Limits* limits;
    std::array<std::byte*, 16> pointers;  ///< to rows, for those that the kernel holds in registers
};

/// In the context, for each counted loop.
struct LoopHeader {
    const std::byte* first_entry;
    uint64_t first_stretch;  ///< its offset in a record
    /// How far an inner loop has come, while it is not running.
    const std::byte* entry;
    const std::byte* stretch;
};

/// The start of the entry for each test of a counted loop.
struct EntryHeader {
    uint32_t repeats;
    /// If not, the bytes to the next entry. The last has 0, so that no kernel can run past it.
    uint32_t skip;
};

/// Where the caller must put things: the rest of the context, the entries, and the records. All are byte offsets.
struct Abi {
    /// A size that grows as things are placed.
    struct Layout {
        uint32_t size = 0;

        uint32_t add(uint32_t bytes, uint32_t alignment) {
            const uint32_t offset = (size + alignment - 1) / alignment * alignment;
            size = offset + bytes;
            return offset;
        }
    };
    struct Value {
        ir::Inst value;
        uint32_t offset;
    };
    /// Indices into a window. With a second column, each lane gets a pair of bytes.
    struct Pick {
        ir::Inst column;
        std::optional<ir::Inst> upper;
        uint32_t indices;
    };
    /// The columns that planned loads read, and how. A window starts at the step's origin plus its own start.
    struct Pattern {
        Access access;
        ir::Inst column;
        uint32_t plane;
        std::vector<ir::Inst> sharers{};  ///< other columns that its windows hold
        uint32_t origin = 0;              ///< in the step
        // These lie in the record, or in the stretch if the column is a loop's.
        uint32_t starts = 0;
        std::optional<uint32_t> quarters{};  ///< the order of the words, where a window has several quarters
        std::vector<Pick> picks{};
    };
    /// A pointer to a row, to which the kernel adds the position, a window's start, or what it has computed.
    struct RowPointer {
        uint32_t plane;
        ir::Inst row;
        std::optional<uint32_t> pattern;
        std::optional<uint32_t> loop;  ///< in whose entries it lies, rather than in the context
        uint32_t offset;
    };
    struct Loop {
        uint32_t header = 0;
        Layout entry{sizeof(EntryHeader)};
        Layout stretch{};
        std::vector<Value> words{};  ///< in the entry
    };
    struct TransposedLoad {
        uint32_t plane;
        uint32_t columns;  ///< the table, by row of the target, of the source's columns
        uint32_t rows;     ///< and by column of the target, of its rows
        uint32_t pointer;
    };
    struct Store {
        uint32_t target;
        uint32_t row;  ///< among those that are drawn together
        uint32_t pixel_bytes;
        uint32_t pointer;
        uint32_t bounce_buffer;  ///< takes the last step of a row that ends within it
    };
    struct Counters {
        uint32_t buffer;
        uint32_t pointer;  ///< followed by the bytes in use in its queue, which start as 0
    };

    /// A kernel that draws several rows has all the job's tables of rows, and all its targets, once for each.
    struct Jam {
        uint32_t rows = 1;
        uint32_t tables = UINT32_MAX;
        uint32_t targets = UINT32_MAX;
    };

    Jam jam;
    uint32_t parts = 1;  ///< of a step
    uint32_t step = 0;   ///< the pixels of one step
    /// That each pixel has of a vector. With less than a word, a window is 16 bytes and serves 16 pixels.
    uint32_t lane_bytes = 4;
    /// The indices into a window count bytes, whatever its size. Otherwise only those of a byte shuffle do.
    bool picks_bytes = false;
    /// Lanes past the end of a row must be as its last pixel, or a loop might not end for them.
    bool repeats_last_pixel = false;
    uint32_t longest_call = 0;     ///< in pixels, so that the caller looks at its limits every few milliseconds
    bool only_transposes = false;  ///< the target is a copy of one transposed load, so there is no need to call
    std::vector<Value> uniforms;
    std::vector<Value> rows;
    std::vector<Value> columns;                          ///< in the record, or in a loop's stretch
    std::vector<std::pair<uint32_t, uint32_t>> strides;  ///< planes, with their places
    std::vector<Pattern> patterns;
    std::vector<RowPointer> pointers;
    std::vector<Loop> loops;
    std::vector<TransposedLoad> transposed;
    std::vector<Store> stores;
    std::vector<Counters> counters;
    std::vector<uint32_t> lookups;  ///< where each table goes
    Layout context{sizeof(Header)};
    Layout record{};                     ///< without the stretches, which follow
    Layout of_step{sizeof(std::byte*)};  ///< it starts with the address of its record

    bool is_narrow() const { return lane_bytes < 4; }
    uint32_t window_pixels() const { return is_narrow() ? 16 : step / parts; }
    uint32_t windows() const { return step / window_pixels(); }
};

}  // namespace shd::jit::cpu
