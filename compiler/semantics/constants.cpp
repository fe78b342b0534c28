#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

std::optional<Words> words_of(const Lanes& lanes, const ir::Program& program) {
    Words words;
    for (const ir::Lane lane : lanes) {
        const auto bits = program.constant_bits(lane.value);
        if (!bits) return std::nullopt;
        words.push_back(*bits);
    }
    return words;
}

std::optional<Words> evaluate_alone(const Node& node, Module& module, syntax::Diagnostics& diagnostics,
                                    Emitter::Outside outside) {
    if (node.kind == Node::Literal) return Words{node.number};
    // A function with an error in it has holes.
    if (!node.is_constant && diagnostics.error_count() > 0) throw syntax::Failure{};
    diagnostics.use_budget(node.location, 16);
    try {
        Emitter emitter(module, diagnostics, outside);
        const Lanes lanes = emitter.evaluate(node);
        return emitter.is_provisional() ? std::nullopt : words_of(lanes, emitter.out().program());
    } catch (const Emitter::NotConstant&) {
        return std::nullopt;
    }
}

}  // namespace

std::optional<Words> constant_value(const Node& node, Module& module, syntax::Diagnostics& diagnostics) {
    return evaluate_alone(node, module, diagnostics, Emitter::Outside::Constants);
}

std::optional<Words> default_value(const Node& node, Module& module, syntax::Diagnostics& diagnostics) {
    return evaluate_alone(node, module, diagnostics, Emitter::Outside::Defaults);
}

void evaluate_annotation(Annotation& annotation, std::span<const Node* const> parts, Module& module,
                         syntax::Diagnostics& diagnostics) {
    if (diagnostics.error_count() > 0) return;
    Emitter emitter(module, diagnostics, Emitter::Outside::Uniforms);
    Lanes floats;
    for (const Node* part : parts) {
        if (!part->type->is_numeric()) return;
        for (const ir::Lane lane : emitter.evaluate(*part))
            floats.push_back({convert(emitter.term(lane), part->type->base, Base::Float).value()});
    }
    if (const auto words = words_of(floats, emitter.out().program())) {
        for (const uint32_t word : *words) annotation.numbers.push_back(std::bit_cast<float>(word));
        return;
    }
    for (uint32_t n = 0; n < floats.size(); ++n) emitter.out().emit(ir::Op::Store, {floats[n].value}, n);
    annotation.formula = std::move(emitter.out()).finish();
}

}  // namespace shd::semantics
