#include "formula.h"

#include <algorithm>

#include "passes/passes.h"

namespace shd {

using ir::Op;

Formula::Formula(const semantics::Annotation& note, size_t count, syntax::Location at, syntax::Diagnostics& diagnostics)
    : constants_(note.numbers) {
    const ir::Program program = passes::remove_dead_code(passes::scalarise(note.formula, ir::Rules::exact()));
    const size_t given = constants_.size() + program.count_of(Op::Store);
    const bool reads_pixels = std::any_of(program.insts.begin(), program.insts.end(), [](const ir::Inst& inst) {
        return inst.kind == ir::Kind::Texel || inst.op == Op::Neighbour || inst.op == Op::Count ||
               (inst.op == Op::Load && inst.imm != ir::uniform_plane);
    });
    if ((given != 1 && given != count) || reads_pixels)
        diagnostics.stop(at, "'{}' must be {} number{}, made of constants and uniforms", note.name, count,
                         count > 1 ? "s or 1" : "");
    program_ = TableProgram(program);
}

Formula::Numbers Formula::evaluate(std::span<const uint32_t> uniforms, TableCache& cache) const {
    cache.update(program_, uniforms, 1);
    const std::vector<uint32_t>& words = cache.tables().words;
    Numbers numbers;
    for (size_t n = 0; n < numbers.size(); ++n)
        numbers[n] = words.empty() ? constants_[n % constants_.size()] : std::bit_cast<float>(words[n % words.size()]);
    return numbers;
}

}  // namespace shd
