#pragma once

#include "ir/builder.h"

namespace shd::passes {

constexpr uint32_t table_entries = 256;

struct Tabulated {
    ir::Program program;
    std::vector<ir::Program> tables;  ///< each stores, for x up to 255, what `lookup` gives for that byte
};

/// Replaces each costly function of one byte, whose result is stored as a byte, with a `lookup`. No bit changes.
/// A function may read pictures at places that follow from its byte, so tables must be filled for each frame.
Tabulated tabulate(const ir::Program& in, ir::Rules rules);

}  // namespace shd::passes
