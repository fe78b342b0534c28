#include "compile/formula.h"

#include <algorithm>

#include "passes/passes.h"

namespace shd {

using ir::Op;

Formula::Formula(const semantics::Annotation& note, size_t count, syntax::Location at, syntax::Diagnostics& diagnostics)
    : constants(note.numbers), program(passes::remove_dead_code(passes::scalarise(note.formula, ir::Rules::exact()))) {
    const size_t given = constants.size() + program.count_of(Op::Store);
    const bool reads_pixels = std::any_of(program.insts.begin(), program.insts.end(), [](const ir::Inst& inst) {
        return inst.kind == ir::Kind::Texel || inst.op == Op::Neighbour || inst.op == Op::Count || inst.loads_pixels();
    });
    if ((given != 1 && given != count) || reads_pixels)
        diagnostics.stop(at, "'{}' must be {} number{}, made of constants and uniforms", note.name, count,
                         count > 1 ? "s or 1" : "");
}

Formula::Numbers Formula::numbers(std::span<const uint32_t> stored) const {
    Numbers all;
    for (size_t n = 0; n < all.size(); ++n)
        all[n] = stored.empty() ? constants[n % constants.size()] : std::bit_cast<float>(stored[n % stored.size()]);
    return all;
}

}  // namespace shd
