#pragma once

#include <cstddef>
#include <cstdint>

namespace shd::limits {

constexpr size_t source_bytes = size_t{8} << 20;  ///< after preprocessing
constexpr size_t nesting = 256;                   ///< of includes, macros, brackets, statements and calls
constexpr uint32_t instructions = 1'000'000;      ///< after inlining and unrolling
constexpr uint32_t components = 65536;            ///< in one variable
constexpr size_t resources = 255;                 ///< textures, and samplers
constexpr size_t errors = 20;                     ///< reported in one run

}  // namespace shd::limits
