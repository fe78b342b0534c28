#pragma once

#include <optional>

#include "engine/tables.h"
#include "semantics/module.h"
#include "syntax/diagnostics.h"

namespace shd {

/// The numbers of an annotation, which may depend on the uniforms.
class Formula {
public:
    using Numbers = std::array<double, 4>;

    /// Stops the compilation unless `note` has `count` numbers, or one.
    Formula(const semantics::Annotation& note, size_t count, syntax::Location at, syntax::Diagnostics& diagnostics);

    /// One number stands for them all.
    Numbers evaluate(std::span<const uint32_t> uniforms, TableCache& cache) const;

private:
    std::vector<double> constants_;
    TableProgram program_;
};

}  // namespace shd
