// Two ways to divide less. Divisions by constants sink through sums as fractions do, so that a load's 1/255 meets a
// store's 255; turning each into a multiplication first would round, and nothing would cancel. What is left becomes a
// reciprocal where that is computed less often.
#include <cmath>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// Keeps per-pixel values as numerator / constant for as long as the arithmetic allows. Working on
/// numerators keeps exact what users expect to be exact: 1 - 255/255 becomes (255 - 255) / 255.
class DivisionSinker {
public:
    /// `denominators` has those of loop variables, or 0. What this run learns of more is added to it.
    DivisionSinker(const Program& in, ValueMap<float>& denominators)
        : in_(in),
          rates_(find_rates(in, Regions(in))),
          truncated_(find_truncated(in)),
          denominators_(denominators),
          fractions_(in),
          is_loaded_(in),
          out_(in, Rules::all()) {}

    /// None if it has learnt something, with which another run would do better.
    std::optional<Program> run(bool may_learn) && {
        bool has_learnt = false;
        for (const Value v : in_.values()) {
            const Inst& inst = in_[v];
            is_loaded_[v] = inst.loads_pixels() || (inst.op == Op::Carried && rates_[v] == PerPixel) ||
                            std::ranges::any_of(inst.operands(), [&](Value arg) { return is_loaded_[arg]; });
            if (inst.op == Op::Loop) open_loop(v);
            else if (inst.op == Op::Next) has_learnt |= close_variable(inst.args[0], inst.args[1]) && may_learn;
            else if (inst.op != Op::Carried) rewrite(v);
        }
        return has_learnt ? std::nullopt : std::optional(std::move(out_).finish());
    }

private:
    struct Fraction {
        Term numerator;
        float denominator = 1;
    };

    /// Room for the product of two 8-bit samples, and far from overflow.
    static constexpr float largest_denominator = 65535;
    static constexpr float largest_scaled_constant = 0x1p64F;

    void rewrite(Value v) {
        if (const std::optional<Fraction> fraction = rates_[v] == PerPixel ? as_fraction(v) : std::nullopt)
            define(v, *fraction);
        else out_.copy(v);
    }

    /// Users choose between the two forms, and the other is dead code.
    void define(Value v, Fraction fraction) {
        out_.replace(v, quotient(fraction, truncated_[v]).value());
        if (!truncated_[v] && fraction.denominator != 1) fractions_[v] = fraction;
    }

    Term numerator_over(float denominator, Value v) {
        const Fraction own = fraction_of(v);
        return own.denominator == denominator ? own.numerator : Term(out_, out_.renamed(v)) * denominator;
    }

    void open_loop(Value loop) {
        std::vector<std::pair<Value, Inst>> variables;
        for (Value v{loop.index + 1}; in_[v].op == Op::Carried; ++v) {
            Inst& carried = variables.emplace_back(v, out_.translate(v)).second;
            if (denominators_[v] != 0) carried.args[0] = numerator_over(denominators_[v], in_[v].args[0]).value();
        }
        out_.copy(loop);
        for (const auto& [v, carried] : variables) out_.replace(v, out_.emit(carried));
        for (const auto& [v, carried] : variables)
            if (denominators_[v] != 0) define(v, {{out_, out_.renamed(v)}, denominators_[v]});
    }

    /// Its first value must not overflow when it becomes a numerator.
    bool starts_small(Value variable) const {
        Value first = variable;
        while (in_[first].op == Op::Carried) first = in_[first].args[0];
        const std::optional<float> number = in_.constant_float(first);
        return fractions_[first] || (number && std::fabs(*number) <= largest_scaled_constant);
    }

    /// Returns whether the variable has proved to be a sum of fractions.
    bool close_variable(Value variable, Value next) {
        float& denominator = denominators_[variable];
        if (denominator != 0) {
            apply(Op::Next, {fractions_[variable]->numerator, numerator_over(denominator, next)});
            return false;
        }
        out_.emit(Op::Next, {out_.renamed(variable), out_.renamed(next)});
        if (truncated_[variable] || !starts_small(variable)) return false;
        Value term = next;
        while (!fractions_[term] && in_[term].op == Op::FAdd)
            term = in_[term].args[in_[term].args[0] == variable || fractions_[in_[term].args[1]] ? 1 : 0];
        if (fractions_[term]) denominator = fractions_[term]->denominator;
        return denominator != 0;
    }

    Term quotient(Fraction f, bool exact) {
        if (f.denominator == 1) return f.numerator;
        // A product is rounded already, so it loses nothing by being fused into a later sum.
        const bool is_product = out_[f.numerator.value()].op == Op::FMul;
        return is_product && !exact ? f.numerator * (1 / f.denominator) : f.numerator / f.denominator;
    }

    Fraction fraction_of(Value old) { return fractions_[old].value_or(Fraction{{out_, out_.renamed(old)}}); }

    /// The numerators of two values over one denominator, if that leaves fewer operations for each pixel.
    std::optional<std::pair<Fraction, Fraction>> over_common_denominator(Value a, Value b) {
        if (!fractions_[a] && !fractions_[b]) return std::nullopt;
        const float denominator = std::max(fraction_of(a).denominator, fraction_of(b).denominator);
        const auto expanded = [&](Value v) -> std::optional<Fraction> {
            const Fraction f = fraction_of(v);
            if (f.denominator == denominator) return f;
            if (fractions_[v] && std::fmod(denominator, f.denominator) == 0)
                return Fraction{f.numerator * (denominator / f.denominator), denominator};
            const float magnitude = std::fabs(in_.constant_float(v).value_or(0));
            if (rates_[v] == PerPixel || (magnitude > largest_scaled_constant && std::isfinite(magnitude)))
                return std::nullopt;
            return Fraction{f.numerator * denominator, denominator};
        };
        const auto left = expanded(a);
        const auto right = expanded(b);
        return left && right ? std::optional(std::pair(*left, *right)) : std::nullopt;
    }

    std::optional<Fraction> as_fraction(Value v) {
        const Inst& inst = in_[v];
        const Value a = inst.args[0];
        const Value b = inst.args[1];
        switch (inst.op) {
        case Op::FDiv: return divided(a, b);
        case Op::FMul: return multiplied(a, b);
        case Op::Exit:  // of its numerator
        case Op::FNeg:
        case Op::FAbs:
            if (!fractions_[a]) return std::nullopt;
            return Fraction{apply(inst.op, {fractions_[a]->numerator}), fractions_[a]->denominator};
        case Op::FSqrt: {
            const float root = std::sqrt(fraction_of(a).denominator);
            if (!fractions_[a] || root != std::trunc(root)) return std::nullopt;
            return Fraction{sqrt(fractions_[a]->numerator), root};
        }
        case Op::FAdd:
        case Op::FSub:
        case Op::FMin:
        case Op::FMax:
        case Op::FEq:
        case Op::FNe:
        case Op::FLt:
        case Op::FLe: {
            const auto pair = over_common_denominator(a, b);
            if (!pair) return std::nullopt;
            const Term result = apply(inst.op, {pair->first.numerator, pair->second.numerator});
            return Fraction{result, inst.kind == Kind::Bool ? 1 : pair->first.denominator};
        }
        case Op::Select: {
            const auto pair = over_common_denominator(b, inst.args[2]);
            if (!pair) return std::nullopt;
            return Fraction{select({out_, out_.renamed(a)}, pair->first.numerator, pair->second.numerator),
                            pair->first.denominator};
        }
        default: return std::nullopt;
        }
    }

    std::optional<Fraction> divided(Value a, Value b) {
        const Fraction dividend = fraction_of(a);
        const float divisor = in_.constant_float(b).value_or(0);
        if (!fractions_[a] && is_loaded_[a] && divisor > 1 && divisor <= largest_denominator &&
            divisor == std::trunc(divisor))
            return Fraction{dividend.numerator, divisor};
        if (!fractions_[a]) return std::nullopt;
        if (fraction_of(b).denominator == dividend.denominator)
            return Fraction{dividend.numerator / fraction_of(b).numerator};
        return Fraction{dividend.numerator / Term(out_, out_.renamed(b)), dividend.denominator};
    }

    std::optional<Fraction> multiplied(Value a, Value b) {
        if (!fractions_[a] && !fractions_[b]) return std::nullopt;
        const Fraction left = fraction_of(a);
        const Fraction right = fraction_of(b);
        if (const auto factor = in_.constant_float(b)) {
            if (std::fabs(*factor) > largest_scaled_constant) return std::nullopt;
            if (const float reduced = *factor / left.denominator; double{reduced} * left.denominator == *factor)
                return Fraction{left.numerator * reduced};
            if (*factor > 0 && std::fmod(left.denominator, *factor) == 0 && *factor == std::trunc(*factor))
                return Fraction{left.numerator, left.denominator / *factor};
        }
        const float denominator = left.denominator * right.denominator;
        if (denominator > largest_denominator) return std::nullopt;
        return Fraction{left.numerator * right.numerator, denominator};
    }

    const Program& in_;
    ValueMap<Rate> rates_;
    ValueMap<bool> truncated_;
    ValueMap<float>& denominators_;
    ValueMap<std::optional<Fraction>> fractions_;
    ValueMap<bool> is_loaded_;  ///< it may come from a picture; other divisors have nothing to cancel against
    Rewriter out_;
};

}  // namespace

/// Each run gets through one more level of loops.
Program sink_divisions(const Program& in) {
    constexpr int most_runs = 3;
    ValueMap<float> denominators(in);
    for (int run = 1;; ++run)
        if (std::optional<Program> sunk = DivisionSinker(in, denominators).run(run < most_runs))
            return std::move(*sunk);
}

std::optional<Program> use_reciprocals(const Program& in) {
    const ValueMap<Rate> rates = find_rates(in, Regions(in));
    const ValueMap<bool> truncated = find_truncated(in);
    const auto pays = [&](Value v) {
        return in[v].op == Op::FDiv && rates[v] == PerPixel && rates[in[v].args[1]] != PerPixel && !truncated[v];
    };
    bool has_any = false;
    for (const Value v : in.values()) has_any |= pays(v);
    if (!has_any) return std::nullopt;

    Rewriter out(in, Rules::all());
    for (const Value v : in.values()) {
        if (!pays(v)) {
            out.copy(v);
            continue;
        }
        const Inst inst = out.translate(v);
        const Term reciprocal = 1.0F / Term(out, inst.args[1]);
        out.replace(v, (Term(out, inst.args[0]) * reciprocal).value());
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
