#pragma once

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>

#include "ir/float_mode.h"
#include "job.h"

namespace shd {

/// Shares rows among threads, each with a workspace of its own.
class Workers {
public:
    /// 0 means one on each core. One thread is the caller's, and starts no other.
    void set_count(int threads) {
        if (threads == requested_) return;
        requested_ = threads;
        arena_.reset();
        if (threads != 1) {
            // Asked for more than it allows, oneTBB would print a warning.
            const auto allowed =
                static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
            arena_.emplace(threads == 0 ? allowed : std::min(threads, allowed));
        }
        workspaces_.resize(arena_ ? arena_->max_concurrency() : 1);
    }

    std::span<jit::Workspace> workspaces() { return workspaces_; }

    /// Calls `work(rows, workspace)` until one call gives false, and returns whether none did.
    /// Each call starts at a multiple of `band` rows.
    template <class Work>
    bool share(uint32_t width, uint32_t height, uint32_t band, ir::FloatMode::Underflow underflow, Work work) {
        std::atomic<bool> succeeds = true;
        const auto run = [&](uint32_t first, uint32_t end, size_t thread) {
            const ir::FloatMode mode(underflow);
            if (succeeds && !work(jit::Rows{first * band, std::min(end * band, height)}, workspaces_[thread]))
                succeeds = false;
        };
        const uint32_t bands = (height + band - 1) / band;
        const uint32_t grain = least_pixels / (width * band) + 1;
        if (!arena_ || bands <= grain) {
            run(0, bands, 0);
            return succeeds;
        }
        arena_->execute([&] {
            tbb::parallel_for(tbb::blocked_range<uint32_t>(0, bands, grain),
                              [&](const tbb::blocked_range<uint32_t>& rows) {
                                  run(rows.begin(), rows.end(), tbb::this_task_arena::current_thread_index());
                              });
        });
        return succeeds;
    }

private:
    /// Fewer are not worth waking a thread for.
    static constexpr uint32_t least_pixels = 16384;

    int requested_ = -1;
    std::optional<tbb::task_arena> arena_;
    std::vector<jit::Workspace> workspaces_;
};

}  // namespace shd
