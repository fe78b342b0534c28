// Questions about coordinates are answered by computing them, for one row and one column, rather than by matching
// patterns. So the answer does not depend on how a shader spells its arithmetic.
#include "kernel/probe.h"

#include <algorithm>
#include <map>

#include "ir/analysis.h"
#include "ir/builder.h"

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

Program program_for(const Program& in, const Regions& regions, std::span<const Value> values) {
    const ValueMap<bool> needed = find_needed(in, regions, values);
    Program out;
    ValueMap<Value> renamed(in);
    for (const Value v : in.values()) {
        if (!needed[v]) continue;
        renamed[v] = {out.size()};
        Inst& inst = out.insts.emplace_back(in[v]);
        if (inst.op == Op::Y) inst.op = Op::X;
        for (Value& arg : inst.operands()) arg = renamed[arg];
    }
    for (uint32_t n = 0; n < values.size(); ++n)
        out.insts.push_back({Op::Store, Kind::None, 1, n, {renamed[values[n]]}});
    return out;
}

}  // namespace

Probe::Probe(const Program& program, std::span<const Value> questions) {
    const Regions regions(program);
    const ValueMap<Rate> rates = find_rates(program, regions);
    const Regions hoisted = with_pure_values_hoisted(program, regions);
    std::array<std::vector<Value>, 2> by_axis;
    std::map<Value, std::optional<Place>> known;
    for (const Value v : questions) {
        const auto [entry, is_new] = known.try_emplace(v);
        if (is_new && rates[v] != PerPixel && !hoisted.parent[v]) {
            const size_t axis = rates[v] == PerRow ? 1 : 0;
            entry->second = {axis, static_cast<uint32_t>(by_axis[axis].size())};
            by_axis[axis].push_back(v);
        }
        places_.push_back(entry->second);
    }
    for (size_t axis = 0; axis < axes_.size(); ++axis)
        axes_[axis] = TableProgram(program_for(program, hoisted, by_axis[axis]));
}

void Probe::ask(State& state, std::span<const uint32_t> uniforms, std::array<uint32_t, 2> size,
                const jit::Limits& limits) const {
    // This outlasts a call that is interrupted.
    for (size_t axis = 0; axis < axes_.size(); ++axis)
        state.is_stale |= state.axes[axis].update(axes_[axis], uniforms, size[axis], limits);
    if (!state.is_stale) return;
    state.answers.clear();
    for (const std::optional<Place>& place : places_) {
        const auto table = place ? state.axes[place->axis].tables()[place->table] : std::span<const uint32_t>{};
        state.answers.push_back(place && std::count(table.begin(), table.end(), 0U) == std::ssize(table));
    }
    state.is_stale = false;
}

}  // namespace shd
