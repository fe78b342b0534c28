// The only file that knows oneTBB. It is built without ThreadSanitizer, which cannot see into that library.
#include "engine/thread_pool.h"

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <mutex>

namespace shd {

struct ThreadPool::Arena : tbb::task_arena {
    using task_arena::task_arena;

    /// oneTBB orders memory itself, but a host's ThreadSanitizer knows so only from a lock.
    void show_order() { const std::lock_guard lock(mutex); }

    std::mutex mutex;
};

ThreadPool::ThreadPool() = default;
ThreadPool::~ThreadPool() = default;

int ThreadPool::most_threads() {
    return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void ThreadPool::share(int threads, int count, int grain, const std::function<void(int, int)>& work) {
    if (!arena_ || arena_->max_concurrency() != threads) arena_ = std::make_unique<Arena>(threads);
    arena_->show_order();
    arena_->execute([&] {
        tbb::parallel_for(tbb::blocked_range<int>(0, count, grain), [&](const tbb::blocked_range<int>& range) {
            arena_->show_order();
            work(range.begin(), range.end());
            arena_->show_order();
        });
    });
    arena_->show_order();
}

}  // namespace shd
