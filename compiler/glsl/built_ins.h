#pragma once

#include <span>
#include <string>

#include "syntax/lexer.h"

namespace shd::glsl {

/// A function that is an intrinsic or an operator under another name, with stricter rules for its arguments.
struct BuiltIn {
    std::string_view name;
    /// Its overloads, with bars between them, and the better first. F, I, U and B are floats, ints, uints and bools of
    /// one size, and in lower case scalars. O is an `out` F, 3 a vec3, M a matrix and Q a square one.
    std::string_view parameters;
    std::string_view intrinsic{};  ///< if that is not its name
    enum Result : uint8_t { AsGiven, AsArgument, Signed } result = AsGiven;
    bool needs_vectors = false;
};

std::span<const BuiltIn> built_ins();

/// HLSL that defines the other built-in functions which these tokens name.
std::string library_for(std::span<const syntax::Tokens> units);

}  // namespace shd::glsl
