#pragma once

#include "semantics/module.h"
#include "syntax/diagnostics.h"

namespace shd {

/// The numbers of an annotation, which may depend on the uniforms.
struct Formula {
    using Numbers = std::array<double, 4>;

    /// Stops the compilation unless `note` has `count` numbers, or one.
    Formula(const semantics::Annotation& note, size_t count, syntax::Location at, syntax::Diagnostics& diagnostics);

    /// `stored` is what the program gave. One number stands for them all.
    Numbers numbers(std::span<const uint32_t> stored) const;

    std::vector<double> constants;
    ir::Program program;  ///< stores the numbers, unless they are constants
};

}  // namespace shd
