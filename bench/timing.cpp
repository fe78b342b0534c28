#include "timing.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "shd/result.hpp"

namespace shd::bench {

std::vector<Timing> time_in_turns(const std::vector<Entrant>& entrants, double seconds) {
    using Clock = std::chrono::steady_clock;
    constexpr int frames_in_turn = 4;
    std::vector<Timing> timings(entrants.size());
    std::vector<double> spent(entrants.size());
    while (*std::min_element(spent.begin(), spent.end()) <= 1000 * seconds) {
        const size_t n = std::min_element(spent.begin(), spent.end()) - spent.begin();
        for (int frame = 0; frame < frames_in_turn; ++frame) {
            const Clock::time_point start = Clock::now();
            entrants[n].run();
            spent[n] += timings[n].milliseconds.emplace_back(
                std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        }
    }
    for (size_t n = 0; n < timings.size(); ++n) {
        timings[n].name = entrants[n].name;
        std::sort(timings[n].milliseconds.begin(), timings[n].milliseconds.end());
    }
    return timings;
}

int run_main(int (*run)(int, char**), int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const Error& error) {
        std::fprintf(stderr, "%s\n", error.message.c_str());
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
    }
    return 1;
}

}  // namespace shd::bench
