// Staging by rate, which is code motion out of the loops over rows and columns. The IR has no such loops, so what
// leaves them becomes a program that fills a table.
#include "passes/split.h"

#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// More tables than this would be slower to read than to compute, and could fill the memory.
constexpr size_t most_tables = 4096;

/// The values of this rate that something computed more often needs.
std::vector<Value> find_frontier(const Program& in, Rate rate) {
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    const auto can_move = [&](Value v) {
        return !regions.parent[v] && (rates[v] | rate) == rate && in[v].kind != Kind::None;
    };

    // What stays is whatever the effects need when the search stops at values that can move.
    Program cut = in;
    std::vector<Value> effects;
    for (const Value v : in.values()) {
        if (in[v].has(SideEffect)) effects.push_back(v);
        else if (can_move(v)) cut.insts[v.index] = Inst{};
    }
    const ValueMap<bool> needed = find_needed(cut, regions, effects);

    std::vector<Value> frontier;
    for (const Value v : in.values())
        if (needed[v] && can_move(v) && in[v].op != Op::Const && in[v].op != Op::Uniform) frontier.push_back(v);
    return frontier;
}

std::vector<Value> find_all(const Program& in, Op op) {
    std::vector<Value> found;
    for (const Value v : in.values())
        if (in[v].op == op) found.push_back(v);
    return found;
}

/// Returns a program that stores `moved`, and makes `rest` read them as leaves numbered from `first`.
Program move_out(Program& rest, const std::vector<Value>& moved, Op leaf, uint32_t first) {
    if (moved.empty()) return {};
    Program part = rest;
    for (Inst& inst : part.insts) {
        if (inst.has(SideEffect)) inst = Inst{};
        if (inst.op == Op::Y) inst.op = Op::X;
    }
    for (uint32_t n = 0; n < moved.size(); ++n) {
        part.insts.push_back({Op::Store, Kind::None, 1, n, {moved[n]}});
        rest.insts[moved[n].index] = {leaf, rest[moved[n]].kind, 1, first + n};
    }
    return remove_dead_code(part);
}

Program move_out_tables(Program& rest, Rate rate, Op position, Op leaf) {
    const std::vector<Value> frontier = find_frontier(rest, rate);
    return move_out(rest, frontier.size() <= most_tables ? frontier : find_all(rest, position), leaf, 0);
}

}  // namespace

Split split_by_rate(const Program& in, uint32_t uniform_count) {
    Program rest = in;
    Split parts;
    parts.frame = move_out(rest, find_frontier(rest, PerFrame), Op::Uniform, uniform_count);
    parts.columns = move_out_tables(rest, PerColumn, Op::X, Op::Column);
    parts.rows = move_out_tables(rest, PerRow, Op::Y, Op::Row);
    parts.loops = move_out_of_loops(in, rest);
    parts.pixels = remove_dead_code(rest);
    return parts;
}

Split split_off_position(const Program& in) {
    Split parts;
    parts.pixels = in;
    parts.columns = move_out(parts.pixels, find_all(in, Op::X), Op::Column, 0);
    parts.rows = move_out(parts.pixels, find_all(in, Op::Y), Op::Row, 0);
    return parts;
}

}  // namespace shd::passes
