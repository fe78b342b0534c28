#pragma once

#include <functional>
#include <map>

#include "ir/program.h"

namespace shd::passes {

/// A constant, plus multiples of values. An integer among them stands for its float.
struct Sum {
    std::map<ir::Value, double> terms;
    double constant = 0;
};

using Sums = ir::ValueMap<std::optional<Sum>>;

/// Multiplies out additions and constant factors of floats. A value whose sum `is_wanted` refuses has none, and is
/// a term of later ones.
Sums find_sums(const ir::Program& program, const std::function<bool(ir::Value, const Sum&)>& is_wanted);

}  // namespace shd::passes
