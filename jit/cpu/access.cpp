// The inspector of an inspector-executor scheme: it reads the table of columns that a load will use, and picks the
// cheapest access that serves it. Matching patterns in coordinates would depend on how a shader spells them.
#include "cpu/access.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "cpu/target.h"
#include "ir/analysis.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// Rough costs of one step, in loads. A step that its access cannot serve is gathered by the caller.
constexpr size_t gather_cost = 12;
constexpr size_t irregular_cost = 32;

/// Each has a buffer, and together they must stay in the cache.
constexpr size_t most_transposed_loads = 8;

Access gather_for(const Plane& plane, const Target& target) {
    const bool offsets_fit = std::abs(plane.stride) * plane.height + ptrdiff_t{4} * plane.width <= INT32_MAX;
    return target.has_gather && offsets_fit && plane.width * plane.element >= 4 ? Access::Gather : Access::Scalar;
}

size_t cost_of(Access access, std::span<const uint32_t> table, uint32_t row_width, uint32_t lanes) {
    size_t cost = 0;
    std::optional<uint32_t> expected;
    for (uint32_t first = 0; first < table.size(); first += lanes) {
        const auto start = StepColumns{table, first, lanes}.start(access, row_width);
        const bool jumps = access == Access::Plain && expected && start != expected;
        cost += !start || jumps ? irregular_cost : access == Access::Plain ? 1 : 1 + window_vectors(access);
        expected = start ? std::optional(*start + lanes) : std::nullopt;
    }
    return cost;
}

Access cheapest_access(std::span<const uint32_t> table, const Plane& plane, const Target& target) {
    const uint32_t lanes = target.lanes;
    const size_t steps = (table.size() + lanes - 1) / lanes;
    std::pair best{steps * gather_cost, gather_for(plane, target)};
    for (const Access access : {Access::Plain, Access::Window1, Access::Window2, Access::Window4}) {
        const bool could_win = steps * (access == Access::Plain ? 1 : 1 + window_vectors(access)) < best.first;
        if (could_win && (access == Access::Plain || target.permutes_triples || plane.element != 3))
            best = std::min(best, {cost_of(access, table, plane.width, lanes), access});
    }
    const bool loads_lines =
        plane.element * lanes == sizeof(CacheLine) && plane.width >= 2 * lanes && plane.stride % sizeof(CacheLine) == 0;
    const size_t middle = table.size() / 2;
    return best.second == Access::Plain && loads_lines && (table[middle] - middle) % lanes != 0 ? Access::Shifted
                                                                                                : best.second;
}

}  // namespace

std::optional<uint32_t> StepColumns::start(Access access, uint32_t row_width) const {
    uint32_t least = (*this)[0];
    uint32_t most = least;
    if (access == Access::Plain) {
        if (first + lanes > table.size()) return std::nullopt;
        uint32_t differences = 0;
        for (uint32_t lane = 1; lane < lanes; ++lane) differences |= table[first + lane] - least - lane;
        return differences == 0 ? std::optional(least) : std::nullopt;
    }
    for (uint32_t lane = 1; lane < lanes; ++lane) {
        least = std::min(least, (*this)[lane]);
        most = std::max(most, (*this)[lane]);
    }
    if (access == Access::Shifted) least -= least % lanes;
    const uint32_t span = window_vectors(access) * lanes;
    if (span > row_width || most - least >= span) return std::nullopt;
    return std::min(least, row_width - span);
}

std::string describe_accesses(const Program& program, std::span<const Access> accesses,
                              std::span<const std::string> sources) {
    constexpr std::array names{"transposed in tiles",
                               "plain",
                               "plain, shifted in registers",
                               "permuted from one vector",
                               "permuted from two vectors",
                               "permuted from four vectors",
                               "broadcast",
                               "plain where consecutive, else lane by lane",
                               "gathered",
                               "lane by lane"};
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    std::map<std::tuple<uint32_t, Access, std::string_view>, int> counts;
    auto access = accesses.begin();
    for (const Inst& load : program.insts) {
        if (load.op != Op::Load) continue;
        std::string_view reason;
        if (*access > Access::Broadcast)
            reason = !same_across_lanes(rates[load.args[1]])  ? ", because the row read changes along the row drawn"
                     : program[load.args[0]].op != Op::Column ? ", because the columns cannot be known ahead"
                     : !program[load.args[1]].has(Leaf)
                         ? ", because the row cannot be known ahead"
                         : ", because no window of this instruction set covers the columns";
        ++counts[{load.memory().plane, *access++, reason}];
    }
    std::string text;
    for (const auto& [key, count] : counts) {
        const auto& [plane, kind, reason] = key;
        text += fmt::format("; {} load{} of {}: {}{}\n", count, count == 1 ? "" : "s", sources[plane],
                            names[static_cast<size_t>(kind)], reason);
    }
    return text;
}

LoadInspector::LoadInspector(const Program& program) {
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    std::map<std::pair<uint32_t, uint32_t>, size_t> by_table_and_plane;
    size_t transposed = 0;
    const auto best_for = [&](Value x, Value y) {
        if (program[x].op == Op::Row && program[y].op == Op::Column && transposed++ < most_transposed_loads)
            return Access::Transposed;
        if (!same_across_lanes(rates[y])) return Access::Gather;
        if (same_across_lanes(rates[x])) return Access::Broadcast;
        return program[x].op == Op::Column && program[y].has(Leaf) ? Access::Plain : Access::Tested;
    };
    for (const Inst& inst : program.insts) {
        if (inst.op != Op::Load) continue;
        Load load{best_for(inst.args[0], inst.args[1]), inst.memory().plane, program[inst.args[0]].imm, loads_.size()};
        if (load.best == Access::Plain)
            load.first_alike = by_table_and_plane.try_emplace({load.table, inst.imm}, loads_.size()).first->second;
        loads_.push_back(load);
    }
}

void LoadInspector::inspect(const Job& job, const Target& target, std::vector<Access>& accesses) const {
    const auto access_of = [&](const Load& load) {
        const Plane& plane = job.sources[load.plane];
        if (load.first_alike < accesses.size()) return accesses[load.first_alike];
        if (load.best == Access::Plain) return cheapest_access((*job.columns)[load.table], plane, target);
        const bool gathers = load.best == Access::Gather || (load.best == Access::Broadcast && plane.element != 4) ||
                             (load.best == Access::Tested && plane.height == 1);
        return gathers ? gather_for(plane, target) : load.best;
    };
    accesses.clear();
    for (const Load& load : loads_) accesses.push_back(access_of(load));
}

}  // namespace shd::jit::cpu
