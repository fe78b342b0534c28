#pragma once

#include <cstddef>
#include <cstdint>

namespace shd::limits {

constexpr size_t source_bytes = size_t{8} << 20;  ///< after preprocessing
constexpr size_t name_length = 1024;
constexpr size_t nesting = 256;               ///< of includes, macros, brackets, statements and calls
constexpr size_t depth = 8192;                ///< of all recursion together, chains of operators included
constexpr size_t steps = 16'000'000;          ///< of work, each about that of reading a token
constexpr uint32_t instructions = 1'000'000;  ///< in one pass, at every level of the IR
constexpr uint32_t components = 65536;        ///< in one variable
constexpr size_t resources = 255;             ///< textures, samplers and passes
constexpr size_t errors = 20;                 ///< reported in one run

}  // namespace shd::limits
