#include "compile/pass_code.h"

#include "ir/analysis.h"

namespace shd {

PassCode::PassCode(ir::Program scalar, size_t uniform_count, passes::Level level)
    : scalar_(std::move(scalar)), level_(level) {
    using namespace ir;
    if (level == passes::Level::None) return;
    const Regions regions(scalar_);
    const ValueMap<Rate> rates = find_rates(scalar_, regions);
    std::vector<Value> conditions;
    for (const Value v : scalar_.values()) {
        const Op op = scalar_[v].op;
        const bool chooses = op == Op::If || op == Op::While || (op == Op::Select && rates[v] != PerFrame);
        if (chooses && rates[scalar_[v].args[0]] == PerFrame) conditions.push_back(scalar_[v].args[0]);
    }
    has_choices_ = !conditions.empty();
    if (!has_choices_) return;
    marked_ = passes::mark_counted_loops(scalar_);
    const ValueMap<bool> needed = find_needed(scalar_, regions, conditions);
    bool indexes_uniforms = false;
    for (const Value v : scalar_.values()) {
        if (needed[v] && scalar_[v].op == Op::Uniform) deciding_words_.push_back(scalar_[v].imm);
        indexes_uniforms |= needed[v] && scalar_[v].op == Op::Load && scalar_[v].imm == uniform_plane;
    }
    for (uint32_t n = 0; indexes_uniforms && n < uniform_count; ++n) deciding_words_.push_back(n);
}

std::shared_ptr<const ir::Program> PassCode::specialise(std::span<const std::optional<uint32_t>> uniforms) const {
    const ir::Program program = passes::for_uniforms(marked_, uniforms);
    return specialised_.find_or_make(program.insts,
                                     [&] { return std::make_shared<ir::Program>(optimise_scalar(program, level_)); });
}

}  // namespace shd
