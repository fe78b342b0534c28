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

/// Values that are cut to a whole number. There the last bit of a quotient shows: floor(21 / 7.0)
/// must be 3. Such a quotient is really divided, and all its users see that one result.
ValueMap<bool> find_truncated(const Program& program) {
    ValueMap<bool> truncated(program);
    for (const Inst& inst : program.insts)
        if (inst.op == Op::Floor || inst.op == Op::Ceil || inst.op == Op::Trunc || inst.op == Op::TruncToInt)
            truncated[inst.args[0]] = true;
    return truncated;
}

/// Keeps per-pixel values as numerator / constant for as long as the arithmetic allows. Working on
/// numerators keeps exact what users expect to be exact: 1 - 255/255 becomes (255 - 255) / 255.
class DivisionSinker {
public:
    explicit DivisionSinker(const Program& in)
        : in_(in),
          rates_(find_rates(in, Regions(in))),
          truncated_(find_truncated(in)),
          fractions_(in),
          out_(in, Rules::all()) {}

    Program run() && {
        for (const Value v : in_.values()) {
            const std::optional<Fraction> fraction = rates_[v] == PerPixel ? as_fraction(v) : std::nullopt;
            if (!fraction) {
                out_.copy(v);
                continue;
            }
            // Users choose between the two forms, and the other is dead code.
            out_.replace(v, quotient(*fraction, truncated_[v]).value());
            if (!truncated_[v] && fraction->denominator != 1) fractions_[v] = fraction;
        }
        return std::move(out_).finish();
    }

private:
    struct Fraction {
        Term numerator;
        float denominator = 1;
    };

    /// Room for the product of two 8-bit samples, and far from overflow.
    static constexpr float largest_denominator = 65535;
    static constexpr float largest_scaled_constant = 0x1p64F;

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
        if (!fractions_[a] && divisor > 1 && divisor <= largest_denominator && divisor == std::trunc(divisor))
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
            if (std::fmod(*factor, left.denominator) == 0)
                return Fraction{left.numerator * (*factor / left.denominator)};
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
    ValueMap<std::optional<Fraction>> fractions_;
    Rewriter out_;
};

}  // namespace

Program sink_divisions(const Program& in) { return DivisionSinker(in).run(); }

Program use_reciprocals(const Program& in) {
    const ValueMap<Rate> rates = find_rates(in, Regions(in));
    const ValueMap<bool> truncated = find_truncated(in);
    Rewriter out(in, Rules::all());
    for (const Value v : in.values()) {
        const Inst inst = out.translate(v);
        const bool pays = inst.op == Op::FDiv && rates[v] == PerPixel && rates[in[v].args[1]] != PerPixel;
        if (!pays || truncated[v]) {
            out.copy(v);
            continue;
        }
        const Term reciprocal = 1.0F / Term(out, inst.args[1]);
        out.replace(v, (Term(out, inst.args[0]) * reciprocal).value());
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
