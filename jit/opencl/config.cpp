// Chooses the size of a work-group and what lies in local memory, within the limits of one device.
#include "opencl/config.h"

#include <bit>

namespace shd::jit::opencl {
namespace {

/// Each group clears its own and adds them up, which more would not repay.
constexpr uint32_t most_local_counters = 2048;

void add_arguments(Config::Phase& phase, const Job& job) {
    const auto add = [&](Config::Argument argument) {
        const auto is_same = [&](const auto& old) { return old.use == argument.use && old.number == argument.number; };
        if (std::any_of(phase.arguments.begin(), phase.arguments.end(), is_same)) return;
        const Plane& plane = argument.plane_in(job);
        if (argument.unit % 3 == 0 || (reinterpret_cast<uintptr_t>(plane.data) | plane.stride) % argument.unit != 0)
            argument.unit = 1;
        phase.arguments.push_back(argument);
    };
    for (const ir::Inst& inst : job.code->program.insts) {
        const ir::MemoryOperand operand = inst.memory();
        if (inst.op == ir::Op::Count) add({Config::Argument::Counters, inst.imm});
        if (inst.loads_pixels() && !phase.local_sources.contains(operand.plane))
            add({Config::Argument::Source, operand.plane, operand.bytes()});
        if (inst.is_store() && !phase.local_targets.contains(operand.plane))
            add({Config::Argument::Target, operand.plane, operand.bytes() * static_cast<uint32_t>(inst.arity())});
    }
}

}  // namespace

bool is_transposed_load(const ir::Program& program, const ir::Inst& inst) {
    return inst.loads_pixels() && program[inst.args[0]].op == ir::Op::Row && program[inst.args[1]].op == ir::Op::Column;
}

bool has_uncounted_loop(const ir::Program& program) {
    return std::ranges::any_of(program.insts,
                               [](const ir::Inst& inst) { return inst.op == ir::Op::Loop && !inst.is_counted_loop(); });
}

void update_slopes(Slopes& slopes, const Job& job) {
    for (size_t axis = 0; axis < slopes.size(); ++axis) {
        const Tables& tables = axis == 0 ? *job.columns : *job.rows;
        std::vector<int> found(tables.words.size() / tables.length);
        for (uint32_t n = 0; n < found.size(); ++n)
            for (const int slope : {-1, 1}) {
                const auto strays = [&](uint32_t word, uint32_t next) { return next != word + slope; };
                if (std::adjacent_find(tables[n].begin(), tables[n].end(), strays) == tables[n].end()) found[n] = slope;
            }
        slopes[axis] = slopes[axis].empty() || slopes[axis] == found ? found : std::vector<int>(found.size());
    }
}

const Plane& Config::Argument::plane_in(const Job& job) const {
    return (use == Source ? job.sources : use == Target ? job.targets : job.counters)[number];
}

const Config::Argument& Config::Phase::find(Argument::Use use, uint32_t number) const {
    return *std::find_if(arguments.begin(), arguments.end(),
                         [&](const Argument& argument) { return argument.use == use && argument.number == number; });
}

Config::Config(const Group& group, std::span<const Slopes> slopes, const std::optional<Tiling>& tiling,
               const GroupLimits& limits) {
    if (limits.items == 0) throw Failure("cannot run the shader: the device's work-groups have no items");
    if (limits.items < group_size)
        group_size = static_cast<uint32_t>(limits.items < tile_width ? limits.items : std::bit_floor(limits.items));
    for (const Slopes& own : slopes) phases.push_back({own});
    for (const Window& window : group.windows) {
        phases[window.reader].local_sources[window.source] = {window.writer, window.target};
        phases[window.writer].local_targets[window.target] = tiling.value().window_words(window.writer);
    }
    for (uint32_t n = 0; n < phases.size(); ++n) {
        add_arguments(phases[n], group.jobs[n]);
        has_loops |= group.jobs[n].code->program.has(ir::Op::Loop);
        may_fail |= has_uncounted_loop(group.jobs[n].code->program);
        if (!tiling) continue;
        phases[n].lanes = tiling->lanes(n);
        const uint32_t items_down = tile_items() / phases[n].lanes;
        phases[n].item_rows = (tiling->axes[1].largest[n] + items_down - 1) / items_down;
    }

    const ir::Program& first = group.jobs[0].code->program;
    uint32_t bytes_loaded = 0;
    for (const ir::Inst& inst : first.insts) {
        if (inst.loads_pixels()) bytes_loaded += inst.memory().bytes();
        transposes_in_tile |= is_transposed_load(first, inst);
    }
    // Narrow loads fill the memory's pipeline only if there are more of them.
    if (bytes_loaded > 0 && bytes_loaded <= 2 && !tiling && !has_loops) phases[0].item_rows *= 2;

    const uint64_t room = limits.local_bytes / sizeof(uint32_t);
    while (!tiling && group_size > tile_width && local_words() > room) group_size /= 2;
    // Items hold what they transposed across a barrier, so they cannot take turns.
    if (group_size < tile_width || phases[0].lanes < tile_width || phases[0].item_rows % 8 != 0 || local_words() > room)
        transposes_in_tile = false;
    const uint64_t most = std::min<uint64_t>(room, local_words() + most_local_counters);
    for (const Argument& argument : phases[0].arguments)
        if (const uint32_t length = argument.plane_in(group.jobs[0]).width;
            argument.use == Argument::Counters && local_words() + length <= most)
            phases[0].local_counters[argument.number] = length;
}

uint32_t Config::local_words() const {
    uint32_t words = transposing_words();
    for (const Phase& phase : phases)
        for (const auto* arrays : {&phase.local_targets, &phase.local_counters})
            for (const auto& [number, length] : *arrays) words += length;
    return words;
}

}  // namespace shd::jit::opencl
