#pragma once

#include <functional>
#include <list>

namespace shd {

/// Our own threads, which start when first needed.
class ThreadPool {
public:
    ThreadPool();
    ~ThreadPool();

    static int most_threads();

    /// Calls `work(first, end)` on up to `threads` threads, for ranges of about `grain` or more that cover `count`.
    void share(int threads, int count, int grain, const std::function<void(int, int)>& work);

private:
    struct Arena;

    /// Gives ours to the spares, and takes one for so many threads unless that is 0.
    void exchange_arena(int threads);

    std::list<Arena> arena_;  ///< one at most, in a node that moves to and from the spares
};

}  // namespace shd
