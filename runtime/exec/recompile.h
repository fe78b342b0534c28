#pragma once

#include "compile/chain.h"
#include "graph/oracle.h"

/// Some hosts compile a source for the very frame that it gets. A chain with such links is compiled again, as another.
namespace shd {

/// A link of that chain.
struct Recompiled {
    size_t origin = 0;  ///< in the first; its neighbours may have joined it
    Occasion occasion{};

    bool operator==(const Recompiled&) const = default;
};

bool needs_recompiling(const Chain& chain);
std::vector<Recompiled> plan_recompiling(const Chain& chain, const graph::StreamState& state, const Shape& output);
std::vector<std::shared_ptr<const Effect>> recompile(const Chain& chain, std::span<const Recompiled> plan);

}  // namespace shd
