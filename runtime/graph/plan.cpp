// The order of the graph's rewrites, and the cache of what they give.
#include "graph/plan.h"

#include "graph/rewrites.h"

namespace shd::graph {
namespace {

constexpr size_t most_plans = 8;

Graph rewrite(Graph graph, Oracle& oracle) {
    graph = decode_once(std::move(graph));
    graph = lower(std::move(graph), oracle);
    graph = propagate_known_channels(std::move(graph), oracle);
    graph = remove_unused(std::move(graph));  // a reader that is dead would keep its producer from being fused
    graph = fuse(std::move(graph));
    graph = cancel_resampling(std::move(graph));
    return remove_unused(std::move(graph));
}

}  // namespace

/// Sizes are uniforms, so a plan for another size has the very same programs, and so may other stages of this one.
std::shared_ptr<const LoweredProgram> PlanCache::finish(const Stage& stage, const Plan& plan) const {
    const auto find_in = [&](const Plan& other) -> std::shared_ptr<const LoweredProgram> {
        for (size_t n = 0; n < other.programs.size() && other.backend == plan.backend; ++n) {
            const Stage& twin = other.graph.stages[n];
            if (twin.level == stage.level && twin.uniform_count == stage.uniform_count && twin.program == stage.program)
                return other.programs[n];
        }
        return nullptr;
    };
    std::shared_ptr<const LoweredProgram> found = find_in(plan);
    for (auto entry = entries_.begin(); !found && entry != entries_.end(); ++entry) found = find_in(*entry->plan);
    if (found) return found;
    return std::make_shared<LoweredProgram>(
        passes::finish(stage.program, stage.uniform_count, stage.level, plan.backend->machine));
}

/// Other threads wait, since they probably want the same.
std::shared_ptr<const Plan> PlanCache::find_or_make(Graph built, const jit::Backend& backend, Oracle& oracle) const {
    const std::scoped_lock lock(mutex_);
    auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& each) {
        return each.plan->backend == &backend && each.built == built && oracle.confirms(each.questions);
    });
    if (entry == entries_.end()) {
        const auto asked_before = std::ssize(oracle.questions());
        const auto plan = std::make_shared<Plan>(Plan{&backend, rewrite(built, oracle), {}});
        for (const Stage& stage : plan->graph.stages) plan->programs.push_back(finish(stage, *plan));
        Entry made{std::move(built), {oracle.questions().begin() + asked_before, oracle.questions().end()}, plan};
        if (entries_.size() == most_plans) entries_.pop_back();
        entry = entries_.insert(entries_.end(), std::move(made));
    }
    std::rotate(entries_.begin(), entry, entry + 1);
    return entries_.front().plan;
}

}  // namespace shd::graph
