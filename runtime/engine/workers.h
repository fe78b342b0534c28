#pragma once

#include <condition_variable>
#include <mutex>

#include "engine/thread_pool.h"
#include "ir/float_mode.h"
#include "job.h"
#include "shd/shd.hpp"

namespace shd {

/// Shares rows among our threads or the host's, and lends each a workspace.
class Workers {
public:
    struct Task {
        uint32_t row_pixels;
        uint32_t rows;
        uint32_t band;  ///< each call starts at a multiple of this
        std::function<bool(jit::Rows, jit::Workspace&)> work;
    };

    /// `options` must last as long as the run.
    void start_run(const RunOptions& options, ir::FloatMode::Underflow underflow);

    std::span<jit::Workspace> workspaces() { return std::span(workspaces_).first(count_); }

    /// Works until one call gives false, and returns whether none did.
    bool share(const Task& task);

private:
    void work_on(int first, int end);

    const RunOptions* options_ = nullptr;
    ir::FloatMode::Underflow underflow_{};
    int count_ = 0;
    std::vector<jit::Workspace> workspaces_;
    ThreadPool pool_;

    const Task* task_ = nullptr;
    std::mutex mutex_;  ///< guards the rest
    std::condition_variable has_idle_;
    std::vector<jit::Workspace*> idle_;
    uint64_t marks_ = 0;
    bool has_strayed_ = false;
    bool succeeds_ = true;
};

}  // namespace shd
