#pragma once

#include "cpu/abi.h"

namespace shd::jit::cpu {

/// What is the same for every row of a job: the records of the steps, and how they group into calls.
///
/// A kernel tests nothing and has no code for edges. Where a planned load cannot serve a step, that
/// step is a call of its own, and the caller points the load at words that it has gathered itself.
class Steps {
public:
    struct Segment {
        uint32_t first = 0;  ///< columns
        uint32_t end = 0;
        /// By pattern: what to add to the row's address, in elements, or nothing if the caller must gather.
        std::span<const std::optional<int32_t>> shifts;
    };

    Steps() = default;
    Steps(Steps&&) = default;  // a copy would point into this one
    Steps& operator=(Steps&&) = default;

    /// Allocates nothing if the abi and the width are as before.
    void plan(const Abi& abi, const Job& job, uint32_t vector_bytes);

    const std::byte* data() const { return steps_.data(); }
    std::span<const Segment> segments() const { return segments_; }

private:
    const std::byte* first_like(const std::byte* record, size_t size);

    AlignedBytes steps_;
    AlignedBytes records_;
    std::vector<const std::byte*> distinct_;  ///< a hash table of records
    std::vector<std::optional<int32_t>> shifts_;
    std::vector<Segment> segments_;
};

}  // namespace shd::jit::cpu
