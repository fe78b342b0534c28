#pragma once

#include <span>
#include <string>

#include "ir/program.h"

/// Pure instructions in OpenCL C. Values are `float`, `uint` and `bool`.
namespace shd::jit::opencl {

std::string_view type_of(ir::Kind kind);
std::string literal(ir::Kind kind, uint32_t bits);
std::string from_word(ir::Kind kind, std::string_view word);
std::string to_word(ir::Kind kind, std::string_view value);

/// An expression that has the value of the op's evaluator in `ops.def`.
std::string spell(ir::Op op, const std::array<std::string, 4>& operands);

/// The definitions of the functions of ours that this text calls.
std::string helpers_for(std::string_view text);

}  // namespace shd::jit::opencl
