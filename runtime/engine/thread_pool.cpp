// The only file that knows oneTBB. It is built without ThreadSanitizer, which cannot see into that library.
#include "engine/thread_pool.h"

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>

namespace shd {

struct ThreadPool::Arena : tbb::task_arena {
    using task_arena::task_arena;

    /// oneTBB orders memory itself, but a host's ThreadSanitizer knows so only from a lock.
    void show_order() { const std::lock_guard lock(mutex); }

    std::mutex mutex;
};

/// oneTBB frees an arena only after a worker has found it empty, so on a busy machine dropped ones would pile up.
struct ThreadPool::Spares {
    static Spares& get() {
        static Spares& spares = *new Spares;  // a host's own statics may outlive ours
        return spares;
    }

    void take(int threads, std::list<Arena>& own) {
        const std::lock_guard lock(mutex);
        const auto fits = [&](const Arena& arena) { return arena.max_concurrency() == threads; };
        if (const auto spare = std::find_if(arenas.begin(), arenas.end(), fits); spare != arenas.end())
            own.splice(own.end(), arenas, spare);
        else own.emplace_back(threads);
    }

    void give(std::list<Arena>& own) {
        const std::lock_guard lock(mutex);
        arenas.splice(arenas.end(), own);
    }

    std::mutex mutex;
    std::list<Arena> arenas;
};

ThreadPool::ThreadPool() = default;

ThreadPool::~ThreadPool() {
    if (!arena_.empty()) Spares::get().give(arena_);
}

int ThreadPool::most_threads() {
    return static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void ThreadPool::share(int threads, int count, int grain, const std::function<void(int, int)>& work) {
    if (arena_.empty() || arena_.front().max_concurrency() != threads) {
        Spares::get().give(arena_);
        Spares::get().take(threads, arena_);
    }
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
