#pragma once

#include <string>

#include "random/dice.h"

namespace shd::test {

/// Well typed, and sure to end. It has the parameters `gain`, `count` and `flag`, and the textures `other` and `codes`.
struct RandomShader {
    std::string text;
    bool is_small = false;
    /// Rounding differently moves its result only a little, if its input is finite and of the output's size.
    bool is_continuous = false;
    bool is_for_gray = false;  ///< some rewrites need samples that are whole planes of bytes
};

RandomShader random_shader(Dice& dice);

/// A `main` of a kind that people write and that the rewrites look for, which chance alone would seldom make.
RandomShader random_filter(Dice& dice);

}  // namespace shd::test
