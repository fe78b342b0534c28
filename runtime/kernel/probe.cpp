// Questions about coordinates are answered by computing them, for one row and one column, rather than by matching
// patterns. So the answer does not depend on how a shader spells its arithmetic.
#include "kernel/probe.h"

#include <algorithm>
#include <map>

#include "ir/term.h"
#include "passes/counted_loops.h"

namespace shd {
namespace {

using namespace ir;

/// The regions as they would be if every pure value had left those that it does not depend on.
Regions with_pure_values_hoisted(const Program& program, Regions regions) {
    for (const Value v : program.values()) {
        const auto operands = program[v].operands();
        if (program[v].has(Pure) &&
            std::none_of(operands.begin(), operands.end(), [&](Value arg) { return bool{regions.parent[arg]}; }))
            regions.parent[v] = {};
    }
    return regions;
}

/// Whether every loop around a value can be run ahead.
bool is_reachable(const Program& program, const Regions& regions, Value v) {
    for (Value region = regions.parent[v]; region; region = regions.parent[region])
        if (program[region].op == Op::Loop && !program[region].is_counted_loop()) return false;
    return program[v].op != Op::Carried;
}

/// Counts, for each of `values`, the times that it is not zero.
Program program_for(const Program& in, const Regions& regions, std::span<const Value> values) {
    const ValueMap<bool> needed = find_needed(in, regions, values);
    ValueMap<std::optional<uint32_t>> counters(in);
    for (uint32_t n = 0; n < values.size(); ++n) counters[values[n]] = n;
    Rewriter out(in, {});
    for (const bool takes_leaves : {true, false})  // a leaf may stand in a region that does not run
        for (const Value v : in.values()) {
            if (!needed[v] || in[v].has(Leaf) != takes_leaves) continue;
            out.replace(v, in[v].op == Op::Y ? out.emit(Op::X) : out.copy(v));
            if (!counters[v]) continue;
            apply(Op::If, {not_equal({out, out.renamed(v)}, 0)});
            out.emit(Op::Count, {out.constant(0), out.constant(1)}, *counters[v]);
            out.emit(Op::EndIf);
        }
    return std::move(out).finish();
}

}  // namespace

Probe::Probe(const Program& asked, std::span<const Value> questions) {
    const Program program = passes::speculate(asked);
    const Regions regions(program);
    const ValueMap<Rate> rates = find_rates(program, regions);
    const Regions hoisted = with_pure_values_hoisted(program, regions);
    std::array<std::vector<Value>, 3> values;
    std::map<Value, std::optional<Place>> known;
    for (const Value v : questions) {
        const auto [entry, is_new] = known.try_emplace(v);
        if (is_new && rates[v] != PerPixel && is_reachable(program, hoisted, v)) {
            entry->second = {rates[v], static_cast<uint32_t>(values[rates[v]].size())};
            values[rates[v]].push_back(v);
        }
        places_.push_back(entry->second);
    }
    for (const Rate rate : {PerFrame, PerColumn, PerRow})
        if (!values[rate].empty()) by_rate_[rate] = TableProgram(program_for(program, hoisted, values[rate]));
}

void Probe::ask(State& state, std::span<const uint32_t> uniforms, std::array<uint32_t, 2> size,
                const jit::Limits& limits) const {
    // This outlasts a call that is interrupted.
    for (const auto& [rate, length] : {std::pair(PerFrame, 1U), {PerColumn, size[0]}, {PerRow, size[1]}})
        state.is_stale |= state.by_rate[rate].update(by_rate_[rate], uniforms, length, limits);
    if (!state.is_stale) return;
    state.answers.clear();
    for (const std::optional<Place>& place : places_)
        state.answers.push_back(place && state.by_rate[place->rate].counts()[place->counter] == 0);
    state.is_stale = false;
}

}  // namespace shd
