// Reassociation of affine forms: matrices and scales in a row are multiplied out to one. It is kept to sums that are
// stored as codes, where the error has a known unit and can be bounded.
#include <algorithm>
#include <cmath>
#include <map>

#include "ir/analysis.h"
#include "ir/range.h"
#include "ir/term.h"
#include "passes/passes.h"
#include "passes/sums.h"

namespace shd::passes {
namespace {

using namespace ir;

constexpr size_t most_terms = 6;
/// In a sum that is about to be rounded to a code: what may be lost, and the largest term whose own rounding is as
/// small.
constexpr double negligible = 1.0 / 1024;
constexpr double largest_term = 0x1p18;

class Reassociator {
public:
    explicit Reassociator(const Program& in) : in_(in), ranges_(find_ranges(in)), out_(in, Rules::all()) {
        const ValueMap<Rate> rates = find_rates(in, Regions(in));
        sums_ = find_sums(in, [&](Value v, const Sum& sum) {
            return rates[v] == PerPixel && ranges_[v].is_finite() && is_moderate(sum);
        });
    }

    std::optional<Program> run() && {
        const ValueMap<bool> is_seen_exactly = find_exact_uses();
        // Additions cost an instruction each; a multiplication mostly fuses with one.
        double saved = 0;
        std::map<Value, Sum> results;
        for (const Value v : in_.values()) {
            if (is_seen_exactly[v]) continue;
            if (sums_[v]) saved += in_[v].op == Op::FMul || in_[v].op == Op::FDiv ? 0.5 : 1;
            for (const Value arg : in_[v].operands())
                if (!sums_[v] && sums_[arg] && !is_seen_exactly[arg]) results[arg] = tidied(*sums_[arg]);
        }
        for (const auto& [v, sum] : results) saved -= static_cast<double>(sum.terms.size());
        if (saved < 2) return std::nullopt;
        for (const Value v : in_.values()) {
            if (const auto result = results.find(v); result != results.end())
                out_.replace(v, emit(result->second).value());
            else out_.copy(v);
        }
        return std::move(out_).finish();
    }

private:
    double magnitude(Value v) const { return std::max(-ranges_[v].low, ranges_[v].high); }

    bool is_moderate(const Sum& sum) const {
        const auto is_small = [&](const auto& term) {
            return std::fabs(term.second) * magnitude(term.first) <= largest_term;
        };
        return sum.terms.size() <= most_terms && std::fabs(sum.constant) <= largest_term &&
               std::all_of(sum.terms.begin(), sum.terms.end(), is_small);
    }

    /// All but the values that only make their way, through sums and clamps, to being stored as codes.
    ValueMap<bool> find_exact_uses() const {
        ValueMap<bool> exact(in_);
        for (Value v{in_.size()}; v.index-- > 0;) {
            const Inst& inst = in_[v];
            const bool stores_codes = inst.has(SideEffect) && inst.op != Op::Count;
            const bool passes_on = sums_[v] || inst.op == Op::RoundToInt || inst.op == Op::PackBytes ||
                                   inst.op == Op::Or || inst.op == Op::Shl || inst.op == Op::IMin ||
                                   inst.op == Op::IMax || inst.op == Op::FMin || inst.op == Op::FMax;
            if (!stores_codes && (exact[v] || !passes_on))
                for (const Value arg : inst.operands()) exact[arg] = true;
        }
        return exact;
    }

    /// A matrix and its inverse leave factors that are all but 0 or 1.
    Sum tidied(Sum sum) const {
        const auto snap = [](double& factor, double size) {
            if (std::fabs(factor - std::round(factor)) * size < negligible) factor = std::round(factor);
        };
        for (auto& [value, factor] : sum.terms) snap(factor, magnitude(value));
        snap(sum.constant, 1);
        std::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
        return sum;
    }

    Term emit(const Sum& sum) {
        Term total(out_, out_.constant(static_cast<float>(sum.constant)));
        for (const auto& [value, factor] : sum.terms) {
            const Term term(out_, out_.renamed(value));
            total = (term.kind() == Kind::Int ? to_float(term) : term) * static_cast<float>(factor) + total;
        }
        return total;
    }

    const Program& in_;
    ValueMap<Range> ranges_;
    Sums sums_;
    Rewriter out_;
};

}  // namespace

std::optional<Program> reassociate_sums(const Program& in) { return Reassociator(in).run(); }

}  // namespace shd::passes
