#pragma once

#include "graph/oracle.h"
#include "graph/regions.h"
#include "ir/float_mode.h"
#include "kernel/dispatch.h"

namespace shd::graph {

/// A graph that has been rewritten, with its stages finished for one back end. It never changes.
struct Plan {
    const jit::Backend* backend = nullptr;
    Graph graph;
    bool ends_in_bytes = false;                                   ///< as `passes::finish` takes it
    std::vector<std::shared_ptr<const LoweredProgram>> programs;  ///< by stage
    std::optional<Region> region{};

    /// For all but the region. It is finished when it is first wanted, since a region may fill the frame.
    std::shared_ptr<const Plan> outside() const;

    jit::Cache<bool, Plan> outside_cache{};
};

/// Arithmetic on denormals can be a hundred times slower.
inline ir::FloatMode::Underflow underflow_of(const Stage& stage, const jit::Backend& backend) {
    return stage.level == passes::Level::Fast && backend.can_flush_denormals ? ir::FloatMode::FlushToZero
                                                                             : ir::FloatMode::Gradual;
}

/// The latest few plans of one chain, for any number of threads and streams.
class PlanCache {
public:
    std::shared_ptr<const Plan> find_or_make(Graph built, const jit::Backend& backend, Oracle& oracle) const;

private:
    struct Entry {
        Graph built;
        std::vector<Question> questions;  ///< on whose answers the rewrites went
        std::shared_ptr<const Plan> plan;
    };

    mutable std::mutex mutex_;
    mutable std::vector<Entry> entries_;  ///< the latest first
};

}  // namespace shd::graph
