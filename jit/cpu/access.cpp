// The inspector of an inspector-executor scheme: it reads the table of columns that a load will use, and picks the
// cheapest access that serves it. Matching patterns in coordinates would depend on how a shader spells them.
#include "cpu/access.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "cpu/target.h"
#include "cpu/windows.h"
#include "ir/analysis.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// Rough costs of one step, in loads. A step that its access cannot serve is gathered by the caller.
constexpr size_t gather_cost = 12;
constexpr size_t irregular_cost = 32;
/// Beyond the edge of a picture all taps repeat one column, which the caller copies once for them all.
constexpr size_t edge_cost = 2;
/// Of a loop's iterations, spread evenly. The choice of access changes only the speed.
constexpr uint32_t most_inspected = 7;

/// Each has a buffer, and together they must stay in the cache.
constexpr size_t most_transposed_loads = 8;

constexpr size_t most_sharers = 16;

Access gather_for(const Plane& plane, const Target& target) {
    const bool offsets_fit = std::abs(plane.stride) * plane.height + ptrdiff_t{4} * plane.width <= INT32_MAX;
    return target.has_gather && offsets_fit && plane.width * plane.element >= 4 ? Access::Gather : Access::Scalar;
}

size_t least_cost_of(Access access) { return access == Access::Plain ? 1 : 1 + window_vectors(access); }

size_t cost_of(Access access, std::span<const uint32_t> table, const Plane& plane, uint32_t lanes) {
    size_t cost = 0;
    bool follows_on = false;
    for (uint32_t first = 0; first < table.size(); first += lanes) {
        const StepColumns columns{table, first, lanes};
        if (access != Access::Plain) {
            cost += Footprint(columns).place(access, plane) ? least_cost_of(access) : irregular_cost;
            continue;
        }
        const bool jumps = follows_on && table[first] != table[first - 1] + 1;
        follows_on = columns.are_consecutive();
        const bool is_at_edge = columns[0] == columns[lanes - 1] && (columns[0] == 0 || columns[0] == plane.width - 1);
        cost += follows_on && !jumps ? 1 : is_at_edge ? edge_cost : irregular_cost;
    }
    return cost;
}

Access cheapest_access(const Job& job, const Inst& column, const Plane& plane, const Target& target) {
    const uint32_t lanes = target.lanes;
    const uint32_t iterations = job.iterations_of(column);
    const uint32_t samples = std::min(iterations, most_inspected);
    const size_t steps = size_t{samples} * ((job.width + lanes - 1) / lanes);
    std::pair best{steps * gather_cost, gather_for(plane, target)};
    for (const Access access : {Access::Plain, Access::Window1, Access::Window2, Access::Window4}) {
        if (steps * least_cost_of(access) >= best.first ||
            (access != Access::Plain && !target.shuffles_bytes && plane.element == 3))
            continue;
        size_t cost = 0;
        for (uint32_t n = 0; n < samples; ++n)
            cost += cost_of(access, job.table_of(column, (2 * n + 1) * iterations / (2 * samples)), plane, lanes);
        best = std::min(best, {cost, access});
    }
    const bool loads_lines =
        plane.element * lanes == sizeof(CacheLine) && plane.width >= 2 * lanes && plane.stride % sizeof(CacheLine) == 0;
    const uint32_t middle = job.width / 2;
    const bool is_shifted = column.op == Op::Column && (job.value_of(column, middle) - middle) % lanes != 0;
    return best.second == Access::Plain && loads_lines && is_shifted ? Access::Shifted : best.second;
}

/// Whether at every step, and every iteration, one window serves all these columns. Nothing else could: the strip that
/// the caller makes for an irregular step is that of one load.
bool always_serves(Access access, std::span<const Inst> columns, const Job& job, const Plane& plane, uint32_t lanes) {
    for (uint32_t iteration = 0; iteration < job.iterations_of(columns[0]); ++iteration)
        for (uint32_t first = 0; first < job.width + widest_step; first += lanes) {
            Footprint footprint;
            for (const Inst& column : columns) footprint.add({job.table_of(column, iteration), first, lanes});
            if (!footprint.place(access, plane)) return false;
        }
    return true;
}

}  // namespace

std::string describe_accesses(const Program& program, std::span<const Access> accesses,
                              std::span<const std::string> sources) {
    constexpr std::array names{"transposed in tiles",
                               "plain",
                               "plain, shifted in registers",
                               "permuted from one vector",
                               "permuted from two vectors",
                               "permuted from four vectors",
                               "shuffled from quarters of a vector",
                               "picked from the vectors of an earlier one",
                               "broadcast",
                               "plain where consecutive",
                               "gathered",
                               "lane by lane"};
    const ValueMap<Rate> rates = find_rates(program, Regions(program));
    std::map<std::tuple<uint32_t, Access, std::string_view>, int> counts;
    auto access = accesses.begin();
    for (const Inst& load : program.insts) {
        if (load.op != Op::Load) continue;
        std::string_view reason;
        if (*access > Access::Broadcast)
            reason = !same_across_lanes(rates[load.args[1]]) ? ", because the row read changes along the row drawn"
                     : !program[load.args[0]].is_column()    ? ", because the columns cannot be known ahead"
                     : !program[load.args[1]].is_known_ahead()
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
    std::map<std::tuple<Op, uint32_t, uint32_t>, size_t> by_table_and_plane;
    size_t transposed = 0;
    const auto best_for = [&](Value x, Value y) {
        if (program[x].op == Op::Row && program[y].op == Op::Column && transposed++ < most_transposed_loads)
            return Access::Transposed;
        if (!same_across_lanes(rates[y])) return Access::Gather;
        if (same_across_lanes(rates[x])) return Access::Broadcast;
        return program[x].is_column() && program[y].is_known_ahead() ? Access::Plain : Access::Tested;
    };
    for (const Inst& inst : program.insts) {
        if (inst.op != Op::Load) continue;
        Load load{best_for(inst.args[0], inst.args[1]), inst.memory().plane, program[inst.args[0]], loads_.size()};
        if (load.best == Access::Plain)
            load.first_alike =
                by_table_and_plane.try_emplace({load.column.op, load.column.imm, inst.imm}, loads_.size())
                    .first->second;
        loads_.push_back(load);
    }
}

void LoadInspector::inspect(const Job& job, const Target& target, std::vector<Access>& accesses) const {
    const auto access_of = [&](const Load& load) {
        const Plane& plane = job.sources[load.plane];
        if (load.first_alike < accesses.size()) return accesses[load.first_alike];
        if (load.best == Access::Plain) return cheapest_access(job, load.column, plane, target);
        const bool gathers = load.best == Access::Gather || (load.best == Access::Broadcast && plane.element != 4) ||
                             (load.best == Access::Tested && plane.height == 1);
        return gathers ? gather_for(plane, target) : load.best;
    };
    accesses.clear();
    for (const Load& load : loads_) accesses.push_back(access_of(load));
    if (target.shuffles_bytes) share_windows(job, target, accesses);
}

/// Greedy: the taps of a filter come in order, and a window takes as many as it can.
void LoadInspector::share_windows(const Job& job, const Target& target, std::span<Access> accesses) const {
    std::array<Inst, most_sharers> columns;
    for (size_t n = 0; n < loads_.size(); ++n) {
        const Load& leader = loads_[n];
        if (leader.first_alike != n) accesses[n] = accesses[leader.first_alike];
        if (leader.first_alike != n || leader.best != Access::Plain || slides(accesses[n]) ||
            accesses[n] == Access::Shared)
            continue;
        const Plane& plane = job.sources[leader.plane];
        const Access window = plane.element <= 2 ? Access::Quarters : accesses[n];
        // The windows of all parts stay in registers.
        const bool has_room = 4 * most_parts * window_vectors(window) <= target.registers.vectors;
        columns[0] = leader.column;
        if (!is_planned(window) || !has_room || plane.element == 3 ||
            !always_serves(window, {columns.data(), 1}, job, plane, target.lanes))
            continue;
        size_t count = 1;
        size_t last = n;
        for (size_t later = n + 1; later < loads_.size() && count < columns.size(); ++later) {
            const Load& load = loads_[later];
            if (load.first_alike != later || load.best != Access::Plain || load.plane != leader.plane) continue;
            columns[count] = load.column;
            if (leader.column.op != Op::Column || load.column.op != Op::Column || slides(accesses[later])) break;
            if (!always_serves(window, {columns.data(), count + 1}, job, plane, target.lanes)) {
                // Bytes may be weighed in pairs, which two windows should not part.
                if (plane.element == 1 && count % 2 == 1 && count > 1) accesses[last] = accesses[n];
                break;
            }
            accesses[last = later] = Access::Shared;
            ++count;
        }
        const bool is_one_shuffle = plane.element == 1 && is_planned(accesses[n]) &&
                                    window_vectors(accesses[n]) * target.lanes <= 4 * quarter_lanes;
        if (count > 1 || !is_one_shuffle) accesses[n] = window;
    }
}

}  // namespace shd::jit::cpu
