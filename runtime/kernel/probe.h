#pragma once

#include <optional>

#include "ir/analysis.h"
#include "kernel/tables.h"

namespace shd {

/// Finds out which of some values of a program are zero at every pixel, with a row's and a column's
/// worth of work. Values that need more than that count as not zero.
class Probe {
public:
    struct State {
        std::array<TableCache, 3> by_rate;
        std::vector<bool> answers;
        bool is_stale = false;
    };

    Probe(const ir::Program& asked, std::span<const ir::Value> questions);

    /// `size` is that of the target.
    void ask(State& state, std::span<const uint32_t> uniforms, std::array<uint32_t, 2> size,
             const jit::Limits& limits) const;

private:
    struct Place {
        ir::Rate rate;
        uint32_t counter;
    };

    std::array<TableProgram, 3> by_rate_;
    std::vector<std::optional<Place>> places_;
};

}  // namespace shd
