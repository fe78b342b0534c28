#pragma once

#include <condition_variable>
#include <mutex>

#include "base/thread_pool.h"
#include "job.h"
#include "shd/shd.hpp"

namespace shd {

/// Shares rows among our threads or the host's, and gives each call a number that no other has at the same time.
class Workers {
public:
    struct Task {
        uint32_t row_pixels;
        uint32_t rows;
        uint32_t band;  ///< each call starts at a multiple of this
        std::function<bool(jit::Span rows, size_t worker)> work;
    };

    /// `options` must last as long as the run.
    void start_run(const RunOptions& options);

    /// The workers' numbers stay below this.
    size_t count_for(uint32_t rows, uint32_t band) const { return std::min<size_t>(count_, (rows + band - 1) / band); }

    /// Works until one call gives false, and returns whether none did.
    bool share(const Task& task);

private:
    void work_on(int first, int end);

    const RunOptions* options_ = nullptr;
    int count_ = 0;
    ThreadPool pool_;

    const Task* task_ = nullptr;
    std::mutex mutex_;  ///< guards the rest
    std::condition_variable has_idle_;
    std::vector<size_t> idle_;
    uint64_t marks_ = 0;
    bool has_strayed_ = false;
    bool succeeds_ = true;
};

}  // namespace shd
