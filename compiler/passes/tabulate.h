#pragma once

#include "ir/machine_model.h"

namespace shd::passes {

constexpr uint32_t table_entries = 256;

struct Tabulated {
    ir::Program program;
    std::vector<ir::Program> tables;  ///< each stores, for x up to 255, what `lookup` gives for that byte
};

/// Makes a `lookup` of each function of one byte that costs enough, and gives nothing if there is none.
/// No bit changes. A function may read pictures at places that follow from its byte, so tables must be filled for each
/// frame.
std::optional<Tabulated> tabulate(const ir::Program& in, ir::LookupCosts least);

}  // namespace shd::passes
