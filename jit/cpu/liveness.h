#pragma once

#include "cpu/machine.h"

namespace shd::jit::cpu {

/// A position in a function's code.
using Position = uint32_t;
constexpr Position never = ~0U;

/// Calls `visit` with each virtual register that an instruction reads.
template <class Inst, class Visitor> void for_each_use(Inst& instruction, Visitor visit) {
    const bool names_result = instruction.results > 0 || instruction.opcode == Opcode::Next;
    const int32_t result = instruction.results > 0 ? instruction.operands[0].number : -1;
    for (size_t n = names_result ? 1 : 0; n < instruction.operands.size(); ++n)
        if (auto& operand = instruction.operands[n]; operand.kind == Operand::Virtual && operand.number != result)
            visit(operand);
    if (instruction.mask.kind == Operand::Virtual) visit(instruction.mask);
    if (instruction.tied.kind == Operand::Virtual) visit(instruction.tied);
}

/// Drops the instructions whose results nothing uses.
void remove_dead_code(Function& function);

/// Where each virtual register is defined and used. One that enters a loop is also used at its back
/// edge, since the next iteration needs it again.
class Liveness {
public:
    explicit Liveness(const Function& function);

    Position definition(uint32_t v) const { return facts_[v].definition; }
    Position last_use(uint32_t v) const { return facts_[v].last_use; }
    /// The first use after `now`, which must never decrease from call to call.
    Position next_use(uint32_t v, Position now);
    /// The number of uses, counting those in loops several times.
    uint64_t weight(uint32_t v) const { return facts_[v].weight; }
    /// The loop variable that `v` is the next value of, or `never`.
    uint32_t feeds(uint32_t v) const { return facts_[v].feeds; }
    /// The back edge of the loop whose `Loop` is at `start`.
    Position end_of_loop(Position start) const { return loop_ends_[start]; }

private:
    struct Facts {
        Position definition = 0;
        Position last_use = 0;
        uint64_t weight = 0;
        uint32_t feeds = never;
        uint32_t first_link = never;
        uint32_t last_link = never;
    };
    /// The uses of each register form a list, in order.
    struct Link {
        Position position;
        uint32_t next = never;
    };

    void add_use(uint32_t v, Position position);

    std::vector<Facts> facts_;
    std::vector<Link> links_;
    std::vector<Position> loop_ends_;
};

}  // namespace shd::jit::cpu
