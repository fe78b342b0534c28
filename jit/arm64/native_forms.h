#pragma once

#include "ir/program.h"

namespace shd::jit::arm64 {

/// Which of NEON's own instructions gives what the IR means by a minimum, a maximum, a conversion or a shift.
enum class NativeForm : uint8_t {
    None,       ///< it must be spelt out
    Plain,      ///< the one of that name
    Numeric,    ///< `fminnm` or `fmaxnm`, in which a number wins over a NaN
    Unclamped,  ///< a plain conversion of what its operand, a minimum, has second
};

ir::ValueMap<NativeForm> find_native_forms(const ir::Program& program);

}  // namespace shd::jit::arm64
