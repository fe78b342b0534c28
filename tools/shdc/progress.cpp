#include "shdc/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

namespace shd::command {

Progress::Progress(std::optional<int64_t> total, const char* unit)
    : total_(total), unit_(unit), is_on_terminal_(isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
    if (shown_ == start_) return;
    show();
    std::fputc('\n', stderr);
}

void Progress::count() {
    ++done_;
    if (!is_on_terminal_ || total_ == 1 || Clock::now() - shown_ < std::chrono::milliseconds(250)) return;
    shown_ = Clock::now();
    show();
}

void Progress::show() const {
    const double rate = static_cast<double>(done_) / std::chrono::duration<double>(Clock::now() - start_).count();
    const bool knows_end = total_ >= done_;
    std::string line =
        fmt::format("{} {}{}, {:.1f} a second", unit_, done_, knows_end ? fmt::format(" of {}", *total_) : "", rate);
    if (knows_end) {
        const auto seconds = std::llround(static_cast<double>(*total_ - done_) / rate);
        line += fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
    }
    std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

}  // namespace shd::command
