#pragma once

#include <atomic>
#include <string>

#include "ir/program.h"

namespace shd::ir {

enum class Form : uint8_t {
    Structured,
    Predicated,  ///< values may be used outside their regions, and there is no `else`, `phi` or `exit`
};

/// Describes the first rule of the IR that `program` breaks. Empty if it is well formed.
std::string verify(const Program& program, Form form = Form::Structured);

/// The tests turn this on.
extern std::atomic<bool> verifies_passes;

/// Follows every pass. Throws if `verifies_passes` is on and the program is malformed.
void check_pass(const Program& result, Form form = Form::Structured);

}  // namespace shd::ir
