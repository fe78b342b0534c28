#include "base/workers.h"

#include "base/fault.h"

namespace shd {
namespace {

/// Fewer are not worth waking a thread for.
constexpr uint32_t least_pixels = 16384;
constexpr int most_host_threads = 1024;

/// Summed over ranges, these cancel at every border that two share. What is left shows whether they tile the rows.
uint64_t mark(int64_t row) {
    constexpr uint64_t odd = 0x9E3779B97F4A7C15;
    return std::rotl(static_cast<uint64_t>(row) * odd, 32) * odd;
}

}  // namespace

void Workers::start_run(const RunOptions& options) {
    options_ = &options;
    // One thread is the caller's, and wakes no oneTBB. Asked for more than it allows, that would print a warning.
    if (options.threads == 1 || (options.threads > 0 && options.scheduler))
        count_ = std::min(options.threads, most_host_threads);
    else count_ = std::min(options.threads == 0 ? INT32_MAX : options.threads, ThreadPool::most_threads());
}

bool Workers::share(const Task& task) {
    task_ = &task;
    idle_.clear();
    for (size_t n = count_for(task.rows, task.band); n-- > 0;) idle_.push_back(n);
    marks_ = 0;
    has_strayed_ = false;
    succeeds_ = true;

    const auto rows = static_cast<int>(task.rows);
    const auto grain = static_cast<int>(least_pixels / task.row_pixels + task.band);
    const std::function<void(int, int)> work = [this](int first, int end) { work_on(first, end); };
    if (options_->scheduler) call_host("the scheduler", [&] { options_->scheduler(rows, work); });
    else if (count_ > 1 && rows > grain) pool_.share(count_, rows, grain, work);
    else work(0, rows);
    if (has_strayed_ || marks_ != mark(rows)) reject("the scheduler must give out each of the {} rows once", rows);
    return succeeds_;
}

/// A band goes with the range that holds its first row, so any split of the rows is a split of the bands.
void Workers::work_on(int first, int end) {
    const auto to_band = [&](uint32_t row) {
        return std::min((row + task_->band - 1) / task_->band * task_->band, task_->rows);
    };
    std::unique_lock lock(mutex_);
    has_strayed_ |= first < 0 || end < first || end > int64_t{task_->rows};
    marks_ += mark(end) - mark(first);
    if (has_strayed_ || !succeeds_ || to_band(first) == to_band(end)) return;
    has_idle_.wait(lock, [&] { return !idle_.empty(); });
    const size_t worker = idle_.back();
    idle_.pop_back();
    lock.unlock();

    const bool is_done = task_->work({to_band(first), to_band(end)}, worker);

    lock.lock();
    succeeds_ &= is_done;
    idle_.push_back(worker);
    has_idle_.notify_one();
}

}  // namespace shd
