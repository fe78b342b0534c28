#pragma once

#include "random/dice.h"
#include "support/render.h"

/// What trials of shaders and of graphs have in common.
namespace shd::test {

Tags any_tags(Dice& dice);

/// Most floats are from 0 to 1, and the rest are anything.
void fill(Dice& dice, std::span<std::byte> plane, bool holds_floats);

/// Threads take `step` rows at a time, in whatever order they come.
Scheduler race(int threads, int step);

inline const std::string no_difference;

template <class Got, class Wanted, class Agree>
std::string difference(const Got& got, const Wanted& wanted, std::string_view unit, Agree agree) {
    const auto [a, b] = std::mismatch(got.begin(), got.end(), wanted.begin(), agree);
    return a == got.end() ? no_difference : fmt::format("{} {} is {}, not {}", unit, a - got.begin(), *a, *b);
}

}  // namespace shd::test
