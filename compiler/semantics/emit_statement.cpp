#include <utility>

#include "semantics/emitter.h"

namespace shd::semantics {

using ir::Op;
using ir::Term;

/// Unlike &, this sees through a single constant, which is what tells that no jump is under way.
Term Emitter::both(Term a, Term b) {
    if (b.constant()) std::swap(a, b);
    return !a.constant() ? a & b : a.constant() == 0U ? a : b;
}

Term Emitter::is_running() {
    Term running(out_, out_.constant(true));
    for (const Variable* jump : {&broke_, &continued_, &returned_, &discarded_}) running = both(running, !flag(*jump));
    return running;
}

void Emitter::assume_running() {
    for (const Variable* jump : {&broke_, &continued_, &returned_, &discarded_}) set_flag(*jump, false);
}

Emitter::Branch Emitter::open_branch(Term condition) {
    out_.emit(Op::If, {condition.value()});
    return {condition.value(), variables_.mark()};
}

void Emitter::open_else(Branch& branch) {
    branch.then_rows = variables_.leave_arm(branch.mark);
    out_.emit(Op::Else);
}

void Emitter::close_branch(Branch& branch) {
    const Variables::Rows last = variables_.leave_arm(branch.mark);
    out_.emit(Op::EndIf);
    if (branch.then_rows) variables_.merge(branch.condition, *branch.then_rows, last);
    else variables_.merge(branch.condition, last, {});
    use_budget();
}

void Emitter::run(const Statement& statement) {
    const syntax::RecursionGuard recursion(diagnostics_, here_ = statement.location);
    switch (statement.kind) {
    case Statement::Block: run_all(statement.statements); break;
    case Statement::Declare: initialise(*statement.variable); break;
    case Statement::Evaluate: evaluate(*statement.value); break;
    case Statement::If: run_if(statement); break;
    case Statement::Loop: run_loop(statement); break;
    case Statement::Switch: run_switch(statement); break;
    case Statement::Break: set_flag(broke_, true); break;
    case Statement::Continue: set_flag(continued_, true); break;
    case Statement::Discard: set_flag(discarded_, true); break;
    case Statement::Return:
        if (statement.value != nullptr) variables_.set(*calls_.back()->result_variable, evaluate(*statement.value));
        set_flag(returned_, true);
        break;
    }
    for (const Variable* local : statement.locals) variables_.forget(*local);
    use_budget();
}

/// Each stretch after a possible jump gets a guard of its own, beside the last one and not inside it.
/// Returns whether the last statement can be reached.
bool Emitter::run_all(std::span<const Statement* const> statements) {
    while (!statements.empty() && is_running().constant() != 0U) {
        if_running([&] {
            do {
                run(*statements.front());
                statements = statements.subspan(1);
            } while (!statements.empty() && is_running().constant() == ir::true_bits);
        });
    }
    return statements.empty();
}

void Emitter::run_if(const Statement& statement) {
    std::vector<Branch> open;
    for (const Statement::Arm& arm : statement.arms) {
        if (!open.empty() && !open.back().then_rows) open_else(open.back());
        const Term test = arm.test != nullptr ? term(evaluate(*arm.test)[0]) : Term(out_, out_.constant(true));
        if (test.constant() == 0U) continue;
        if (!test.constant()) open.push_back(open_branch(test));
        run(*arm.body);
        if (test.constant()) break;
    }
    for (; !open.empty(); open.pop_back()) close_branch(open.back());
}

/// Only a label without statements falls through, so each body has a condition of its own.
void Emitter::run_switch(const Statement& statement) {
    const Term selector = term(evaluate(*statement.value)[0]);
    const Term always(out_, out_.constant(true));
    const auto misses = [&](const Statement::Arm& arm) { return not_equal(selector, arm.test->number); };
    Term misses_all = always;
    for (const Statement::Arm& arm : statement.arms)
        if (arm.test != nullptr) misses_all = both(misses_all, misses(arm));
    use_budget(statement.arms.size());

    // Where a case runs on into the next, a lane stays in the switch from its label until it breaks.
    const bool runs_on = std::ranges::any_of(statement.arms, [](const Statement::Arm& arm) {
        return arm.body->falls_through && !arm.body->statements.empty();
    });
    Term skips = always;
    for (const Statement::Arm& arm : statement.arms) {
        skips = both(skips, arm.test != nullptr ? misses(arm) : !misses_all);
        if (arm.body->statements.empty()) continue;
        if_running(
            [&] {
                run(*arm.body);
                if (!runs_on) set_flag(broke_, false);
            },
            !(runs_on ? skips : std::exchange(skips, always)));
    }
    if (runs_on) set_flag(broke_, false);
}

}  // namespace shd::semantics
