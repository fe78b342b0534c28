#pragma once

#include "x86/layout.h"

namespace shd::jit::x86 {

/// What is the same for every row of a job: the records of the steps, and how they group into calls.
///
/// A kernel tests nothing and has no code for edges. Where a planned load cannot serve a step, that
/// step is a call of its own, and the caller points the load at words that it has gathered itself.
struct Schedule {
    struct Segment {
        uint32_t first = 0;  ///< columns
        uint32_t end = 0;
        /// By walk: what to add to the row's address, in elements, or nothing if the caller must gather.
        std::vector<std::optional<int32_t>> shifts;
    };

    Schedule(const Layout& layout, const Job& job, Isa isa);

    Schedule(Schedule&&) = default;  // a copy's steps would point at these records
    Schedule& operator=(Schedule&&) = default;

    AlignedBytes steps;
    AlignedBytes records;
    std::vector<Segment> segments;
};

}  // namespace shd::jit::x86
