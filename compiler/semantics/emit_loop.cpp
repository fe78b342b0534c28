#include <algorithm>

#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

using namespace ir;

struct UnrollLimits {
    size_t iterations;
    size_t instructions;
};

UnrollLimits limits_for(const Statement& loop) {
    return loop.unrolling == Statement::IfPossible ? UnrollLimits{1024, 32768} : UnrollLimits{64, 4096};
}

bool overlap(const Effects::Variables& a, const Effects::Variables& b) {
    return std::any_of(a.begin(), a.end(), [&](const auto& entry) { return b.contains(entry.first); });
}

}  // namespace

void Emitter::run_loop(const Statement& loop) {
    const syntax::NestingGuard guard(depth_, diagnostics_, loop.location, "calls and loops");
    Effects control;
    effects_.add(control, loop.value);
    effects_.add(control, loop.step);
    Effects effects;
    effects_.add(effects, *loop.body);

    const bool has_own_count = !control.calls && !loop.tests_last && !overlap(control.read, effects.written);
    if (!has_own_count || loop.unrolling == Statement::Never || too_large_to_unroll_.contains(&loop) ||
        !unroll(loop, control)) {
        effects.written.insert(control.written.begin(), control.written.end());
        effects.discards |= control.discards;
        run_rolled(loop, effects);
    }
    set_flag(broke_, false);
}

void Emitter::run_iteration(const Statement& loop) {
    run(*loop.body);
    set_flag(continued_, false);
}

/// Runs only the test and the step. Gives what they have written after each test, or nothing if they
/// are not constant or go on too long.
std::vector<Emitter::LoopState> Emitter::count_iterations(const Statement& loop, const Effects& control) {
    std::vector<LoopState> states;
    while (states.size() <= limits_for(loop).iterations) {
        const auto repeats = term(evaluate(*loop.value)[0]).constant();
        if (!repeats) break;
        LoopState& state = states.emplace_back();
        for (const auto& [id, counter] : control.written) {
            Words& words = state.emplace_back();
            for (const Lane lane : read(whole(*counter))) {
                if (out_[lane.value].op != Op::Const) return {};
                words.push_back(out_[lane.value].imm);
            }
        }
        if (*repeats == 0) return states;
        if (loop.step != nullptr) evaluate(*loop.step);
    }
    return {};
}

bool Emitter::unroll(const Statement& loop, const Effects& control) {
    const Value start = out_.position();
    const size_t mark = variables_.mark();
    const auto start_again = [&] {
        variables_.undo(mark);
        out_.roll_back(start);
    };
    const std::vector<LoopState> states = count_iterations(loop, control);
    start_again();

    // Setting the counters under each guard keeps them constant there, whatever lanes have left.
    for (size_t n = 0; n < states.size(); ++n) {
        if_running([&] {
            auto words = states[n].begin();
            for (const auto& [id, counter] : control.written) {
                for (uint32_t i = 0; i < words->size(); ++i)
                    variables_.set(*counter, i,
                                   {out_.constant(kind_of(counter->type->components[i].type->base), (*words)[i])});
                ++words;
            }
            if (n + 1 < states.size()) run_iteration(loop);
        });
        const size_t projected_size = (out_.position().index - start.index) * (states.size() - 1) / (n + 1);
        if (states.size() > 2 && projected_size > limits_for(loop).instructions) {
            too_large_to_unroll_.insert(&loop);
            start_again();
            return false;
        }
    }
    return !states.empty();
}

void Emitter::run_rolled(const Statement& loop, const Effects& effects) {
    Variables::Rows rows;
    for (const auto& [id, variable] : effects.written) variables_.add_rows(rows, *variable);
    if (effects.breaks) variables_.add_rows(rows, broke_);
    if (effects.discards) variables_.add_rows(rows, discarded_);
    if (effects.returns) {
        variables_.add_rows(rows, returned_);
        variables_.add_rows(rows, *calls_.back()->result_variable);
    }
    spend(loop.location, rows.size());

    for (Variables::Row& row : rows) row.packed = variables_.pack(row);
    out_.emit(Op::Loop);
    for (Variables::Row& row : rows)
        row.packed =
            out_.emit(Inst{Op::Carried, out_[row.packed].kind, static_cast<uint8_t>(row.size()), 0, {row.packed}});
    const size_t mark = variables_.mark();
    for (const Variables::Row& row : rows) variables_.unpack(row, row.packed);

    if (loop.tests_last) {
        assume_running();  // a lane that jumped has left at the test
        run_iteration(loop);
    }
    set_flag(repeats_, false);
    if_running([&] { variables_.set(repeats_, evaluate(*loop.value)); });
    const Term repeats = both(flag(repeats_), !discarded());
    variables_.forget(repeats_);
    std::vector<Value> at_exit;
    for (const Variables::Row& row : rows) at_exit.push_back(variables_.pack(row));
    out_.emit(Op::While, {repeats.value()});

    assume_running();
    if (!loop.tests_last) run_iteration(loop);
    if (loop.step != nullptr) if_running([&] { evaluate(*loop.step); });
    for (const Variables::Row& row : rows) out_.emit(Op::Next, {row.packed, variables_.pack(row)});
    out_.emit(Op::EndLoop);

    variables_.undo(mark);
    for (size_t n = 0; n < rows.size(); ++n) variables_.unpack(rows[n], out_.emit(Op::Exit, {at_exit[n]}));
}

}  // namespace shd::semantics
