#pragma once

#include "cpu/abi.h"

namespace shd::jit::cpu {

/// Cuts a row into the stretches of steps that one call can draw.
///
/// A kernel tests nothing and has no code for edges. Where a planned load cannot serve a segment, the caller points it
/// at a strip: a copy of the elements that it should read, in the order of its pixels.
class Segments {
public:
    /// How a pattern, at one iteration, gets through a segment.
    struct Route {
        int32_t shift = 0;  ///< what to add to the address of the row or the strip, in elements
        std::optional<uint32_t> strip{};
    };
    /// Columns at equal distances.
    struct Run {
        uint32_t first;
        uint32_t count;
        int32_t stride;
    };
    struct Strip {
        Span runs;
        uint32_t length;
    };

    /// Allocates nothing if all is as before.
    void plan(const Abi& abi, const Job& job);

    /// The iteration counts only if the pattern's column is a loop's.
    Route route(uint32_t segment, uint32_t pattern, uint32_t iteration) const {
        const Span own = walks_of_[pattern];
        return routes_[segment * walks_.size() + own.first + std::min(iteration, own.size() - 1)];
    }

    std::vector<Span> columns;  ///< by segment
    std::vector<Strip> strips;
    std::vector<Run> runs;

private:
    /// A pattern at one iteration.
    struct Walk {
        Access access;
        uint32_t plane;
        std::span<const uint32_t> table;
    };
    /// A walk that needs a strip, and where that would start if the walk were as regular there as in the middle.
    struct Detour {
        uint32_t plane;
        int64_t position;
        uint32_t walk;

        auto operator<=>(const Detour&) const = default;
    };

    void find_shifts(const Abi& abi, const Job& job);
    void cut(const Abi& abi, const Job& job);
    void add_routes(const Abi& abi, Span segment);
    void close_strip();

    std::vector<Walk> walks_;
    std::vector<Span> walks_of_;                  ///< by pattern
    std::vector<std::optional<int32_t>> shifts_;  ///< by step and walk; none if its access cannot serve
    std::vector<Route> routes_;                   ///< by segment and walk
    std::vector<Detour> detours_;
    std::vector<uint32_t> open_strip_;
};

}  // namespace shd::jit::cpu
