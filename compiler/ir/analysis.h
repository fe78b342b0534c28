#pragma once

#include <span>

#include "ir/program.h"

namespace shd::ir {

/// How the instructions of a program nest.
struct Regions {
    explicit Regions(const Program& program) { extend(program); }

    /// Takes in what has been appended to the program. A region that is still open has no end.
    void extend(const Program& program);

    /// The innermost `if` or `loop` around a value. Its later markers count as inside; leaves never do.
    ValueMap<Value> parent;
    /// For an `if` or `loop`, its last marker. For a `carried`, its `next`.
    ValueMap<Value> end;
    /// For an `if`, its `else` if it has one. For a `loop`, its `while`.
    ValueMap<Value> middle;

private:
    Value innermost_;
};

/// Whether it has no regions and no arrays, so that each instruction depends on its operands alone.
bool is_straight(const Program& program);

/// The things that a value depends on. It needs computing only as often as they change: with none,
/// once a frame. Dependence on a loop's counter shows in where the value stands.
enum Rate : uint8_t {
    PerFrame = 0,
    PerColumn = 1 << 0,
    PerRow = 1 << 1,
    PerPixel = PerColumn | PerRow,
};

inline Rate operator|(Rate a, Rate b) { return static_cast<Rate>(unsigned{a} | unsigned{b}); }
/// Whether every pixel of a row has the same value.
inline bool same_across_lanes(Rate rate) { return (rate & PerColumn) == 0; }

/// Whatever comes from a picture or a local array counts as per-pixel.
ValueMap<Rate> find_rates(const Program& program, const Regions& regions);

/// The values that could stand at the start, since they need no pixel and nothing that a region gives.
ValueMap<bool> find_early(const Program& program, const ValueMap<Rate>& rates);

/// Values that are cut to a whole number. There the last bit of a quotient shows: floor(21 / 7.0)
/// must be 3. Such a quotient is really divided, and all its users see that one result.
ValueMap<bool> find_truncated(const Program& program);

ValueMap<uint32_t> count_uses(const Program& program);

/// Everything that `roots` need, with the markers of the regions that it lies in.
ValueMap<bool> find_needed(const Program& program, const Regions& regions, std::span<const Value> roots);

/// The last position at which each value must still exist. One that is used in a loop that it
/// precedes lasts to the end of that loop.
ValueMap<Value> find_last_uses(const Program& program, const Regions& regions);

}  // namespace shd::ir
