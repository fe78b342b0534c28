#pragma once

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "shd/shd.hpp"

namespace shd::test {

void fuzz_compiler(std::string_view input);
void fuzz_cube(std::string_view input);
void fuzz_glsl(std::string_view input);
void fuzz_parameters(std::string_view input);
void fuzz_y4m(std::string_view input);

/// May take a statement from `other`.
std::string mutate_shader(std::string_view text, std::string_view other, uint32_t seed);

inline void require(bool holds, const char* otherwise) {
    if (holds) return;
    std::fprintf(stderr, "%s\n", otherwise);
    std::abort();
}

/// Whether there is a value. An error must blame the input, and not the library.
template <class T> bool survives(const Result<T>& result) {
    if (!result) require(result.error().cause != Error::Cause::System, result.error().message.c_str());
    if (!result) require(!result.error().message.empty(), "an error has no message");
    return bool{result};
}

}  // namespace shd::test
