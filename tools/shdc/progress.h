#pragma once

#include <chrono>
#include <optional>

namespace shd::command {

/// A line on standard error, if that is a terminal and the run takes long enough to watch.
class Progress {
public:
    Progress(std::optional<int64_t> total, const char* unit);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void count();

private:
    using Clock = std::chrono::steady_clock;

    void show() const;

    std::optional<int64_t> total_;
    const char* unit_;
    bool is_on_terminal_;
    int64_t done_ = 0;
    Clock::time_point start_ = Clock::now();
    Clock::time_point shown_ = start_;
};

}  // namespace shd::command
