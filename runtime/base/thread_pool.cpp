// The only file that knows oneTBB. It is built without ThreadSanitizer, which cannot see into that library.
#include "base/thread_pool.h"

#include <pthread.h>
#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>

namespace shd {
namespace {

/// The child of a fork has none of oneTBB's threads, and the locks that they held stay locked.
bool has_lost_threads = false;

}  // namespace

struct ThreadPool::Arena : tbb::task_arena {
    using task_arena::task_arena;

    /// oneTBB orders memory itself, but a host's ThreadSanitizer knows so only from a lock.
    void show_order() { const std::lock_guard lock(mutex); }

    std::mutex mutex;
};

/// oneTBB frees an arena only after a worker has found it empty, so on a busy machine dropped ones would pile up.
void ThreadPool::exchange_arena(int threads) {
    static constinit std::mutex mutex;
    const std::lock_guard lock(mutex);
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { has_lost_threads = true; });
    static auto& spares = *new std::list<Arena>;  // a host's own statics may outlive ours
    spares.splice(spares.end(), arena_);
    const auto fits = [&](const Arena& arena) { return arena.max_concurrency() == threads; };
    if (const auto spare = std::find_if(spares.begin(), spares.end(), fits); spare != spares.end())
        arena_.splice(arena_.end(), spares, spare);
    else if (threads > 0) arena_.emplace_back(threads);
}

ThreadPool::ThreadPool() = default;

ThreadPool::~ThreadPool() {
    if (!arena_.empty()) exchange_arena(0);
}

int ThreadPool::most_threads() {
    if (has_lost_threads) return 1;
    return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void ThreadPool::share(int threads, int count, int grain, const std::function<void(int, int)>& work) {
    if (arena_.empty() || arena_.front().max_concurrency() != threads) exchange_arena(threads);
    Arena& arena = arena_.front();
    arena.show_order();
    arena.execute([&] {
        tbb::parallel_for(tbb::blocked_range<int>(0, count, grain), [&](const tbb::blocked_range<int>& range) {
            arena.show_order();
            work(range.begin(), range.end());
            arena.show_order();
        });
    });
    arena.show_order();
}

}  // namespace shd
