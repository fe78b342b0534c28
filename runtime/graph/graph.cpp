#include "graph/graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace shd::graph {

std::string Stage::name() const { return fmt::to_string(fmt::join(names, " + ")); }

uint32_t Graph::add(Picture picture) {
    pictures.push_back(std::move(picture));
    return static_cast<uint32_t>(pictures.size() - 1);
}

Stage compacted(Stage stage) {
    // The reference runs all that was written.
    if (stage.level != passes::Level::None) stage.program = passes::remove_dead_code(stage.program);
    std::vector<Buffer> sources(ir::uniform_plane + 1);
    std::vector<Buffer> targets;
    std::vector<Buffer> counters;
    const auto place_of = [](Buffer buffer, std::vector<Buffer>& list) {
        const auto place = static_cast<uint32_t>(std::find(list.begin(), list.end(), buffer) - list.begin());
        if (place == list.size()) list.push_back(buffer);
        return place;
    };
    for (ir::Inst& inst : stage.program.insts) {
        const ir::MemoryOperand operand = inst.memory();
        if (inst.op == ir::Op::Count) inst.imm = place_of(stage.counters[inst.imm], counters);
        if (inst.loads_pixels())
            inst.imm = ir::MemoryOperand::of(place_of(stage.sources[operand.plane], sources), operand.bytes());
        if (inst.is_store())
            inst.imm = ir::MemoryOperand::of(place_of(stage.targets[operand.plane], targets), operand.bytes());
    }
    stage.sources = std::move(sources);
    stage.targets = std::move(targets);
    stage.counters = std::move(counters);
    return stage;
}

}  // namespace shd::graph
