#include "semantics/effects.h"

namespace shd::semantics {

void EffectFinder::add(Effects& effects, const Node* root) {
    for (std::vector unvisited{root}; !unvisited.empty();) {
        const Node* node = unvisited.back();
        unvisited.pop_back();
        if (node == nullptr) continue;
        diagnostics_.use_budget(node->location);
        unvisited.insert(unvisited.end(), node->operands.begin(), node->operands.end());
        if (node->kind == Node::Name) effects.read.emplace(node->variable->id, node->variable);
        if (node->kind == Node::Assign || node->kind == Node::AssignAfter || node->kind == Node::Reference)
            effects.written.emplace(node->operands[0]->variable->id, node->operands[0]->variable);
        effects.calls |= node->kind == Node::Call || node->kind == Node::Texture || node->kind == Node::Clip;
        effects.discards |= node->kind == Node::Clip;
        if (node->kind != Node::Call) continue;
        const Effects& callee = of(*node->function);
        diagnostics_.use_budget(node->location, callee.written.size());
        effects.written.insert(callee.written.begin(), callee.written.end());
        effects.discards |= callee.discards;
    }
}

void EffectFinder::add(Effects& effects, const Statement& statement) {
    const syntax::RecursionGuard recursion(diagnostics_, statement.location);
    const bool broke_before = effects.breaks;
    for (const Node* node : {statement.value, statement.step}) add(effects, node);
    if (statement.variable != nullptr) add(effects, statement.variable->initialiser);
    if (statement.body != nullptr) add(effects, *statement.body);
    for (const Statement* inner : statement.statements) add(effects, *inner);
    for (const Statement::Arm& arm : statement.arms) {
        add(effects, arm.test);
        add(effects, *arm.body);
    }
    const bool catches_break = statement.kind == Statement::Loop || statement.kind == Statement::Switch;
    effects.breaks = catches_break ? broke_before : effects.breaks || statement.kind == Statement::Break;
    effects.returns |= statement.kind == Statement::Return;
    effects.discards |= statement.kind == Statement::Discard;
}

const Effects& EffectFinder::of(const Function& function) {
    // Recursion stops here; the emitter reports it.
    const auto [entry, is_new] = functions_.try_emplace(&function);
    Effects& effects = entry->second;
    if (!is_new || function.body == nullptr) return effects;
    Effects all;
    add(all, *function.body);
    std::erase_if(all.written, [](const auto& written) { return written.second->storage == Variable::Local; });
    return effects = all;
}

}  // namespace shd::semantics
