// Lists of uses, from one sweep. Control flow is structured, so stretching a value to the end of each loop that it
// enters does the work of iterating to a fixed point.
#include "cpu/liveness.h"

#include <algorithm>

namespace shd::jit::cpu {

void remove_dead_code(Function& function) {
    std::vector<bool> is_used(function.virtuals.size());
    auto kept = function.code.rbegin();
    for (auto instruction = kept; instruction != function.code.rend(); ++instruction) {
        const bool may_go = instruction->results == 1 && instruction->opcode != Opcode::Carry;
        if (may_go && !is_used[instruction->operands[0].number]) continue;
        for_each_use(*instruction, [&](const Operand& use) { is_used[use.number] = true; });
        *kept++ = *instruction;
    }
    function.code.erase(function.code.begin(), kept.base());
}

Liveness::Liveness(const Function& function) : facts_(function.virtuals.size()), loop_ends_(function.code.size()) {
    struct OpenLoop {
        Position start;
        std::vector<uint32_t> needed_at_end;
    };
    std::vector<OpenLoop> loops;
    Position last_loop = 0;
    links_.reserve(2 * function.code.size());

    const auto use = [&](uint32_t v, Position position) {
        add_use(v, position);
        if (!loops.empty() && definition(v) < loops.back().start) loops.back().needed_at_end.push_back(v);
    };
    for (Position position = 0; position < function.code.size(); ++position) {
        const Instruction& instruction = function.code[position];
        for_each_use(instruction, [&](const Operand& operand) {
            const auto v = static_cast<uint32_t>(operand.number);
            facts_[v].weight += uint64_t{1} << std::min<size_t>(3 * loops.size(), 30);
            use(v, position);
            if (instruction.opcode != Opcode::Next) return;
            facts_[v].feeds = static_cast<uint32_t>(instruction.operands[0].number);
            loops.back().needed_at_end.push_back(v);
        });
        for (int n = 0; n < instruction.results; ++n) {
            Facts& result = facts_[instruction.operands[0].number + n];
            result.definition = result.last_use = position;
        }
        if (instruction.opcode == Opcode::Loop) last_loop = position;
        if (instruction.opcode == Opcode::Head) loops.push_back({last_loop, {}});
        if (instruction.opcode == Opcode::BackEdge) {
            const OpenLoop loop = std::move(loops.back());
            loops.pop_back();
            loop_ends_[loop.start] = position;
            for (const uint32_t v : loop.needed_at_end)
                if (last_use(v) != position) use(v, position);
        }
    }
}

void Liveness::add_use(uint32_t v, Position position) {
    Facts& facts = facts_[v];
    const auto link = static_cast<uint32_t>(links_.size());
    links_.push_back({position});
    (facts.last_link == never ? facts.first_link : links_[facts.last_link].next) = link;
    facts.last_link = link;
    facts.last_use = position;
}

Position Liveness::next_use(uint32_t v, Position now) {
    uint32_t& link = facts_[v].first_link;
    while (link != never && links_[link].position <= now) link = links_[link].next;
    return link == never ? never : links_[link].position;
}

}  // namespace shd::jit::cpu
