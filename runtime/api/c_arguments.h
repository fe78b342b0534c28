#pragma once

#include "base/fault.h"
#include "shd/shd.h"
#include "shd/shd.hpp"

struct shd_stop {
    std::stop_source source;
};

/// What a C caller passes, as C++ values. All of these throw an `Error` if it makes no sense.
namespace shd::c {

template <class T> T& required(T* pointer, std::string_view what) {
    if (pointer == nullptr) reject("{} is NULL", what);
    return *pointer;
}

template <class T> std::span<T> span_of(T* first, size_t count, std::string_view what) {
    return {count == 0 ? first : &required(first, what), count};
}

inline std::string_view text_of(const char* text, std::string_view what) { return &required(text, what); }

/// A number that does not fit stays out of range, for the C++ functions to refuse.
template <class Enum> Enum choice(int64_t number) {
    return static_cast<Enum>(number >= 0 && number < UINT8_MAX ? number : UINT8_MAX);
}

CompileOptions options_of(const shd_compile_options* given);
RunOptions options_of(const shd_run_options* given);
Shape shape_of(const shd_shape* given);
ColourSpace colours_from(const shd_colours* given);
shd_shape c_shape_of(const Shape& shape);
MutableImageView view_of(const shd_image* given);

}  // namespace shd::c
