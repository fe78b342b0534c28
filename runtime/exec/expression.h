#pragma once

#include "compile/formula.h"
#include "hosts/binding_layout.h"
#include "kernel/tables.h"

namespace shd {

/// A parameter's value, as HLSL of the time.
class Expression {
public:
    static bool is_one(std::string_view text) { return text.find("shd_") != std::string_view::npos; }

    /// Throws an `Error` that names the parameter.
    Expression(const Parameter& parameter, std::string_view text);

    /// The one number, or one for each component. It allocates only the first time.
    std::span<const double> at(const StreamTime& clock);

private:
    std::vector<double> numbers_;
    TableProgram program_;
    TableCache cache_;
    std::vector<uint32_t> words_;
    uint32_t time_ = 0;  ///< these three are places among the words
    uint32_t frame_ = 0;
    uint32_t duration_ = 0;
    bool is_constant_ = false;
};

}  // namespace shd
