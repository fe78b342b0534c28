#pragma once

#include <functional>
#include <memory>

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
    std::unique_ptr<Arena> arena_;
};

}  // namespace shd
