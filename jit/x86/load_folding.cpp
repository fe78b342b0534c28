// A peephole pass over virtual registers. A folded load takes no register and no slot of the processor's front end,
// which is what limits a loop over taps.
#include "x86/load_folding.h"

#include <algorithm>

#include "cpu/liveness.h"

namespace shd::jit::x86 {
namespace {

constexpr size_t most_waiting = 16;

/// Whether an instruction that defines no vector may change what lies at `address`, or where that is.
bool disturbs(const Instruction& instruction, const Operand& address) {
    if (instruction.opcode == op::Prefetch) return false;
    const Operand& written = instruction.operands[0];
    const bool is_arithmetic = instruction.opcode == Opcode::Copy || instruction.opcode == Opcode::SignExtend ||
                               instruction.opcode == Opcode::Add || instruction.opcode == Opcode::Multiply;
    const Gp changed{static_cast<uint8_t>(written.number)};
    return !is_arithmetic || written.kind != Operand::General || changed == address.base || changed == address.index;
}

bool commutes(Opcode opcode) {
    return opcode == op::FAdd || opcode == op::FMul || opcode == op::MulAdd231 || opcode == op::MulSub231 ||
           opcode == op::NegMulAdd231;
}

}  // namespace

void fold_loads(Function& function) {
    std::vector<uint32_t> uses(function.virtuals.size());
    for (const Instruction& instruction : function.code)
        for_each_use(instruction, [&](const Operand& use) { ++uses[use.number]; });

    std::vector<Instruction*> waiting;
    const auto load_of = [&](const Operand& operand) {
        return std::ranges::find_if(waiting, [&](const Instruction* load) {
            return operand.kind == Operand::Virtual && operand.bytes == 0 && load->operands[0].number == operand.number;
        });
    };
    for (Instruction& instruction : function.code) {
        auto& operands = instruction.operands;
        if (instruction.results == 0) {
            std::erase_if(waiting, [&](const Instruction* load) { return disturbs(instruction, load->operands[1]); });
            continue;
        }
        if (commutes(instruction.opcode) && load_of(operands[1]) != waiting.end() &&
            load_of(operands[2]) == waiting.end() && operands[2].kind == Operand::Virtual)
            std::swap(operands[1].number, operands[2].number);
        for (Operand& operand : operands)
            if (const auto load = load_of(operand); operand.may_be_memory && load != waiting.end()) {
                operand = (*load)->operands[1];
                (*load)->operands[1] = {};
                waiting.erase(load);
            }
        if (instruction.opcode != op::MoveUnaligned || uses[operands[0].number] != 1) continue;
        if (waiting.size() == most_waiting) waiting.erase(waiting.begin());
        waiting.push_back(&instruction);
    }
    std::erase_if(function.code, [](const Instruction& instruction) {
        return instruction.opcode == op::MoveUnaligned && instruction.operands[1].kind == Operand::None;
    });
}

}  // namespace shd::jit::x86
