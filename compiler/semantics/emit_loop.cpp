#include <algorithm>

#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

using namespace ir;

struct UnrollLimits {
    size_t iterations;
    size_t instructions;
    size_t iterations_that_may_leave;  ///< unless they read textures; unrolled, every one is computed
};

UnrollLimits limits_for(const Statement& loop) {
    return loop.unrolling == Statement::IfPossible ? UnrollLimits{1024, 32768, 1024} : UnrollLimits{64, 3072, 8};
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
    if (!has_own_count || loop.unrolling == Statement::Never || kept_rolled_.contains(&loop) ||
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
        for (const Words& words : state) use_budget(1 + words.size());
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
        const auto is_read = [](const Inst& inst) { return inst.kind == Kind::Texel || inst.op == Op::Neighbour; };
        const bool is_better_left =
            states.size() - 1 > limits_for(loop).iterations_that_may_leave &&
            !both(!flag(broke_), !flag(returned_)).constant() &&
            std::none_of(out_.program().insts.begin() + start.index, out_.program().insts.end(), is_read);
        if (is_better_left || (states.size() > 2 && projected_size > limits_for(loop).instructions)) {
            kept_rolled_.insert(&loop);
            start_again();
            return false;
        }
    }
    return !states.empty();
}

/// The statements up to the last that may leave the loop.
size_t Emitter::count_deciding(std::span<const Statement* const> body) {
    for (size_t count = body.size(); count > 0; --count) {
        Effects effects;
        effects_.add(effects, *body[count - 1]);
        if (effects.breaks || effects.returns) return count;
    }
    return 0;
}

/// A loop has one way out. It stands after every `break` and `return`, so that what follows them needs no guard.
void Emitter::run_rolled(const Statement& loop, const Effects& effects) {
    Variables::Rows rows;
    for (const auto& [id, variable] : effects.written) variables_.add_rows(rows, *variable);
    if (effects.breaks) variables_.add_rows(rows, broke_);
    if (effects.discards) variables_.add_rows(rows, discarded_);
    if (effects.returns) {
        variables_.add_rows(rows, returned_);
        variables_.add_rows(rows, *calls_.back()->result_variable);
    }
    use_budget(4 * rows.size());
    constexpr size_t most_listed_loops = 16;
    if (module_.loops.size() < most_listed_loops && std::ranges::count(module_.loops, loop.location) == 0)
        module_.loops.push_back(loop.location);

    for (Variables::Row& row : rows) row.packed = variables_.pack(row);
    out_.emit(Op::Loop);
    for (Variables::Row& row : rows)
        row.packed =
            out_.emit(Inst{Op::Carried, out_[row.packed].kind, static_cast<uint8_t>(row.size()), 0, {row.packed}});
    const size_t mark = variables_.mark();
    for (const Variables::Row& row : rows) variables_.unpack(row, row.packed);

    const Statement& body = *loop.body;
    std::span<const Statement* const> rest(&loop.body, loop.tests_last ? 0 : 1);
    if (body.kind == Statement::Block && !loop.tests_last) rest = body.statements;
    const auto deciding = rest.first(count_deciding(rest));
    rest = rest.subspan(deciding.size());

    for (const Variable* jump : {&broke_, &returned_, &repeats_}) set_flag(*jump, false);
    if (loop.tests_last) {
        assume_running();  // a lane that discarded has left at the test
        run_iteration(loop);
    }
    if_running([&] { variables_.set(repeats_, evaluate(*loop.value)); });
    const Term passes = flag(repeats_);
    variables_.forget(repeats_);
    bool reaches_rest = deciding.empty();
    if (!reaches_rest) if_running([&] { reaches_rest = run_all(deciding); }, passes);
    const Term repeats = both(both(passes, !discarded()), both(!flag(broke_), !flag(returned_)));
    std::vector<Value> at_exit;
    for (const Variables::Row& row : rows) at_exit.push_back(variables_.pack(row));
    out_.emit(Op::While, {repeats.value()});

    for (const Variable* jump : {&broke_, &returned_, &discarded_}) set_flag(*jump, false);
    if (reaches_rest) run_all(rest);
    for (const Variable* local : body.locals) variables_.forget(*local);
    set_flag(continued_, false);
    if (loop.step != nullptr) if_running([&] { evaluate(*loop.step); });
    for (const Variables::Row& row : rows) out_.emit(Op::Next, {row.packed, variables_.pack(row)});
    out_.emit(Op::EndLoop);

    variables_.undo(mark);
    for (size_t n = 0; n < rows.size(); ++n) variables_.unpack(rows[n], out_.emit(Op::Exit, {at_exit[n]}));
}

}  // namespace shd::semantics
