#pragma once

#include <functional>
#include <string>
#include <vector>

namespace shd::bench {

/// Makes one frame. Empty if there is no way to do the work.
using Runner = std::function<void()>;

struct Timing {
    std::string name;
    std::vector<double> milliseconds{};  ///< in rising order

    double best() const { return milliseconds.front(); }
    double median() const { return milliseconds[milliseconds.size() / 2]; }
};

struct Entrant {
    std::string name;
    Runner run;
};

/// Gives each `seconds` in all, a few frames at a time, so that all see the same machine and each its own data in
/// the cache.
std::vector<Timing> time_in_turns(const std::vector<Entrant>& entrants, double seconds);

/// The whole of a benchmark's `main`: it prints whatever `run` throws.
int run_main(int (*run)(int, char**), int argc, char** argv);

}  // namespace shd::bench
