#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shd::syntax {

/// In order of rank: mixed arithmetic takes the later one. Half is stored as float.
enum class Base : uint8_t { Bool, Int, Uint, Half, Float };

/// What a name such as `float`, `int3` or `half4x4` says. A count that is not spelt is 0.
struct NumericName {
    Base base = Base::Float;
    unsigned first = 0;
    unsigned second = 0;
};

std::optional<NumericName> numeric_type_name(std::string_view name);

enum class NamedType : uint8_t {
    Void,
    Vector,
    Matrix,
    String,
    Sampler,
    Line,
    Texture,
    Volume,
    Cube,
    Buffer,
    Unsupported
};

/// The built-in types that are not spelt as a base and a size.
std::optional<NamedType> other_type_name(std::string_view name);

}  // namespace shd::syntax
