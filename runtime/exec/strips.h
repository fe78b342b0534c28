#pragma once

#include "base/workers.h"
#include "graph/schedule.h"

namespace shd {

/// Runs the groups of a schedule on the host's threads, with a kernel for each stage.
class StripRunner {
public:
    struct Work {
        const graph::Plan& plan;
        const graph::Schedule& schedule;
        const graph::Schedule::Group& group;
        std::span<const std::unique_ptr<jit::Kernel>> kernels;  ///< by job
        std::span<double> milliseconds;                         ///< by job, to add to; empty if nobody asks
        jit::Span rows;                                         ///< of the group
        std::span<const jit::Span> columns;                     ///< by job; empty for all
    };

    /// Returns false if it met a limit.
    bool run(const Work& work, Workers& workers);

private:
    /// One thread's copy of a job, for its own rows and for those that it only repeats.
    struct Copy {
        jit::Job own;
        jit::Job repeated;
        jit::Span share{};
        double milliseconds = 0;
    };

    struct Thread {
        jit::Workspace workspace;
        jit::AlignedBytes rings;
        jit::AlignedBytes discarded;
        std::vector<uint32_t> counts;
        std::vector<jit::Plane> planes;
        std::vector<Copy> copies;
        std::vector<jit::Span> rows_left;
    };

    void set_up(Thread& thread) const;
    bool run_part(jit::Span part, Thread& thread) const;
    bool run_rows(uint32_t job, jit::Span rows, Thread& thread) const;
    void collect(const Thread& thread) const;

    const Work* work_ = nullptr;
    std::vector<Thread> threads_;
};

}  // namespace shd
