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
    graph = count_bytes(std::move(graph));
    graph = cancel_resampling(std::move(graph));
    return remove_unused(std::move(graph));
}

/// Errors could add up in what a later frame reads, and a count may hang on the least of them.
bool ends_in_bytes(const Graph& graph) {
    const auto is_coarse = [&](Buffer written) {
        if (!written || graph.is_temporary(written) || written.picture == graph.transparency_counter) return true;
        const Picture& picture = graph.pictures[written.picture];
        return picture.kind == Picture::Output && traits_of(picture.shape.format).depth <= 8;
    };
    return graph.carries.empty() && std::ranges::all_of(graph.stages, [&](const Stage& stage) {
               return std::ranges::all_of(stage.targets, is_coarse) && std::ranges::all_of(stage.counters, is_coarse);
           });
}

/// Sizes are uniforms, so a plan for another size has the very same programs, and so may other stages of this one.
std::shared_ptr<const LoweredProgram> finish(const Stage& stage, const Plan& plan, std::vector<const Plan*> others) {
    others.push_back(&plan);
    std::erase_if(others, [&](const Plan* other) {
        return other->backend != plan.backend || other->ends_in_bytes != plan.ends_in_bytes;
    });
    for (const Plan* const other : others)
        for (size_t n = 0; n < other->programs.size(); ++n) {
            const Stage& twin = other->graph.stages[n];
            if (twin.level == stage.level && twin.uniform_count == stage.uniform_count && twin.program == stage.program)
                return other->programs[n];
        }
    return std::make_shared<LoweredProgram>(
        passes::finish(stage.program, stage.uniform_count, stage.level, plan.ends_in_bytes, plan.backend->machine));
}

std::shared_ptr<Plan> make_plan(Graph graph, const jit::Backend& backend, const std::vector<const Plan*>& others) {
    auto plan = std::make_shared<Plan>();
    plan->backend = &backend;
    plan->graph = std::move(graph);
    plan->ends_in_bytes = ends_in_bytes(plan->graph);
    for (const Stage& stage : plan->graph.stages) plan->programs.push_back(finish(stage, *plan, others));
    return plan;
}

}  // namespace

std::shared_ptr<const Plan> Plan::outside() const {
    return outside_cache.find_or_make(true,
                                      [&] { return make_plan(outside_of(region.value(), graph), *backend, {this}); });
}

/// Other threads wait, since they probably want the same.
std::shared_ptr<const Plan> PlanCache::find_or_make(Graph built, const jit::Backend& backend, Oracle& oracle) const {
    const std::scoped_lock lock(mutex_);
    auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& each) {
        return each.plan->backend == &backend && each.built == built && oracle.confirms(each.questions);
    });
    if (entry == entries_.end()) {
        const auto asked_before = std::ssize(oracle.questions());
        std::vector<const Plan*> others;
        for (const Entry& each : entries_) others.push_back(each.plan.get());
        const std::shared_ptr<Plan> plan = make_plan(rewrite(built, oracle), backend, others);
        if (backend.draws_parts && plan->graph.totals.empty() && !plan->graph.capture)
            plan->region = find_region(plan->graph);
        Entry made{std::move(built), {oracle.questions().begin() + asked_before, oracle.questions().end()}, plan};
        if (entries_.size() == most_plans) entries_.pop_back();
        entry = entries_.insert(entries_.end(), std::move(made));
    }
    std::rotate(entries_.begin(), entry, entry + 1);
    return entries_.front().plan;
}

}  // namespace shd::graph
