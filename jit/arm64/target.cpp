#include "arm64/target.h"

#include "arm64/assembler.h"
#include "arm64/selection.h"

namespace shd::jit::arm64 {

NeonTarget::NeonTarget() {
    static constexpr std::array pointers{x(10), x(11), x(12), x(13), x(14), x(19), x(20), x(21),
                                         x(22), x(23), x(24), x(25), x(26), x(27), x(28)};
    lanes = arm64::vector_bytes / 4;
    // The first four are where the arguments arrive.
    registers = {.vectors = first_of_list,
                 .spare = {vector_count - 1, 0},
                 .move = {op::Move, op::Move},
                 .context = x(0),
                 .step = x(1),
                 .position = x(2),
                 .end = x(3),
                 .record = x(4),
                 .fuel = x(5),
                 .temporary = x(6),
                 .offset = x(7),
                 .address = x(8),
                 .element = x(9),
                 .pointers = pointers};
    has_fused_multiply_add = has_gather = shuffles_bytes = splits_words = true;
    lookup_costs = {.byte = 12};
}

/// Every AArch64 processor that runs Linux has NEON.
bool NeonTarget::is_available() const {
#ifdef __aarch64__
    return true;
#else
    return false;
#endif
}

void NeonTarget::select(Selection& selection) const { select_instructions(selection, registers); }
std::vector<std::byte> NeonTarget::encode(const Function& function) const { return assemble(function); }

std::string NeonTarget::list(const Function& function, const ir::Program& origins) const {
    return arm64::list(function, origins);
}

}  // namespace shd::jit::arm64
