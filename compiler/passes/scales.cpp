// Reassociation by rate. A scale that needs no pixel, such as the reciprocal of a resampler's total, goes into the
// weights of the sum that it scales. Those are tables, so it then costs nothing. Sums with other weights are left
// alone, since they are often exact as they stand.
#include <limits>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// An infinite scale, as from a parameter of 0, would make NaN of each term that is 0, and so of the sum.
Term finite(Term scale) {
    constexpr float huge = 0x1p96F;
    const Term limited = min(huge, max(-huge, scale));
    return select(equal(abs(scale), std::numeric_limits<float>::infinity()), limited, scale);
}

class ScaleFolder {
public:
    explicit ScaleFolder(const Program& in) : in_(in) {}

    std::optional<Program> run() && {
        bool has_folds = false;
        for (const Value v : in_.values()) {
            if (rates_[v] == PerPixel) weight_rates_[v] = weight_rate_of(v);
            has_folds |= folds(v);
        }
        if (!has_folds) return std::nullopt;

        // A scale is often computed after the weights that it goes into.
        for (const Value v : in_.values())
            if (is_early_[v]) out_.copy(v);
        for (Value v{in_.size()}; v.index-- > 0;)
            if (weight_rates_[v] != PerFrame) hand_down(v);
        for (const Value v : in_.values())
            if (!is_early_[v]) out_.replace(v, rewritten(v));
        return std::move(out_).finish();
    }

private:
    /// Of a product: the operand that is the scale or the weight, and the other.
    std::pair<Value, Value> factors_of(Value v) const {
        const auto [a, b, unused, also_unused] = in_[v].args;
        return is_early_[a] && in_[v].op == Op::FMul ? std::pair(a, b) : std::pair(b, a);
    }

    Rate rate_within(Value term) const { return uses_[term] == 1 ? weight_rates_[term] : PerFrame; }

    /// Whether it is a product or a quotient whose scale its other operand can take in.
    bool folds(Value v) const {
        if ((in_[v].op != Op::FMul && in_[v].op != Op::FDiv) || rates_[v] != PerPixel || is_truncated_[v]) return false;
        const auto [scale, sum] = factors_of(v);
        return is_early_[scale] && rate_within(sum) != PerFrame && (rate_within(sum) | rates_[scale]) != PerPixel;
    }

    /// That of the tables which weigh all its terms; `PerFrame` if it is no such sum.
    Rate weight_rate_of(Value v) const {
        const Inst& inst = in_[v];
        const auto [a, b, c, unused] = inst.args;
        if (folds(v)) return weight_rates_[factors_of(v).second];
        if (inst.op == Op::FMul) return is_early_[factors_of(v).first] ? rates_[factors_of(v).first] : PerFrame;
        if (inst.op == Op::Select && in_.constant_bits(c) == 0U) return rate_within(b);
        if ((inst.op != Op::FAdd && inst.op != Op::FSub) || rate_within(a) != rate_within(b)) return PerFrame;
        return rate_within(a);
    }

    Term times_own_scale(Value v, Value factor) {
        const Term term(out_, out_.renamed(factor));
        if (in_[v].op == Op::FDiv) return scales_[v].value_or(1.0F) / term;
        return scales_[v] ? term * *scales_[v] : term;
    }

    void hand_down(Value v) {
        const auto [a, b, c, unused] = in_[v].args;
        if (folds(v)) scales_[factors_of(v).second] = finite(times_own_scale(v, factors_of(v).first));
        else if (in_[v].op == Op::Select) scales_[b] = scales_[v];
        else if (in_[v].op != Op::FMul) scales_[a] = scales_[b] = scales_[v];
    }

    Value rewritten(Value v) {
        if (!folds(v) && !(in_[v].op == Op::FMul && scales_[v])) return out_.emit(out_.translate(v));
        const auto [weight, term] = factors_of(v);
        return folds(v) ? out_.renamed(term) : (Term(out_, out_.renamed(term)) * times_own_scale(v, weight)).value();
    }

    const Program& in_;
    ValueMap<Rate> rates_ = find_rates(in_, Regions(in_));
    ValueMap<uint32_t> uses_ = count_uses(in_);
    ValueMap<bool> is_truncated_ = find_truncated(in_);
    ValueMap<bool> is_early_ = find_early(in_, rates_);
    ValueMap<Rate> weight_rates_{in_};
    ValueMap<std::optional<Term>> scales_{in_};
    Rewriter out_{in_, Rules::exact()};
};

}  // namespace

std::optional<Program> fold_scales(const Program& in) { return ScaleFolder(in).run(); }

}  // namespace shd::passes
