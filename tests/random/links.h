#pragma once

#include "random/dice.h"
#include "shd/shd.hpp"

namespace shd::test {

/// One link of a random chain. Its code is short: what varies is which passes read which pictures, and where.
struct RandomLink {
    std::string text;
    CompileOptions options;
    std::vector<std::pair<std::string, std::string>> parameters{};
};

/// With `is_smooth`, a small change of any number moves the result only a little, if all sizes are multiples of 8.
/// It may have the parameters `gain` and `shift`, and the texture `other`.
RandomLink random_link(Dice& dice, bool is_smooth);

}  // namespace shd::test
