#include <algorithm>
#include <cmath>
#include <map>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"
#include "passes/range.h"

namespace shd::passes {
namespace {

using namespace ir;

constexpr size_t most_terms = 6;
/// In a sum that is about to be rounded to a code: what may be lost, and the largest term whose own rounding is as
/// small.
constexpr double negligible = 1.0 / 1024;
constexpr double largest_term = 0x1p18;

/// A constant, plus multiples of values.
struct Sum {
    std::map<Value, double> terms;
    double constant = 0;

    Sum& add(const Sum& other, double factor) {
        for (const auto& [value, multiple] : other.terms) terms[value] += multiple * factor;
        constant += other.constant * factor;
        return *this;
    }
};

class Refolder {
public:
    explicit Refolder(const Program& in) : in_(in), ranges_(in), sums_(in), out_(in, Rules::all()) {
        const ValueMap<Rate> rates = find_rates(in, Regions(in));
        for (const Value v : in.values()) {
            std::array<Range, 4> operands;
            for (size_t n = 0; n < operands.size() && n < in[v].arity(); ++n) operands[n] = ranges_[in[v].args[n]];
            ranges_[v] = range_of(in[v], operands);
            if (rates[v] == PerPixel && ranges_[v].is_finite()) sums_[v] = expand(in[v]);
        }
    }

    std::optional<Program> run() && {
        const ValueMap<bool> is_seen_exactly = find_exact_uses();
        // Additions cost an instruction each; a multiplication mostly fuses with one.
        double saved = 0;
        std::map<Value, Sum> results;
        for (const Value v : in_.values()) {
            if (is_seen_exactly[v]) continue;
            if (sums_[v]) saved += in_[v].op == Op::FAdd || in_[v].op == Op::FSub ? 1 : 0.5;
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

    Sum sum_of(Value v) const {
        if (const auto number = in_.constant_float(v)) return {{}, *number};
        return sums_[v] ? *sums_[v] : Sum{{{v, 1}}};
    }

    std::optional<Sum> expand(const Inst& inst) const {
        const Value a = inst.args[0];
        const Value b = inst.args[1];
        Sum sum;
        if (inst.op == Op::FAdd || inst.op == Op::FSub) sum = sum_of(a).add(sum_of(b), inst.op == Op::FAdd ? 1 : -1);
        else if (inst.op == Op::FNeg) sum.add(sum_of(a), -1);
        else if (const auto number = inst.op == Op::FMul || inst.op == Op::FDiv ? in_.constant_float(b) : std::nullopt)
            sum.add(sum_of(a), inst.op == Op::FMul ? *number : 1.0 / *number);
        else return std::nullopt;
        const auto is_moderate = [&](const auto& term) {
            return std::fabs(term.second) * magnitude(term.first) <= largest_term;
        };
        if (sum.terms.size() > most_terms || !std::all_of(sum.terms.begin(), sum.terms.end(), is_moderate))
            return std::nullopt;
        return sum;
    }

    /// All but the values that only make their way, through sums and clamps, to being stored as codes.
    ValueMap<bool> find_exact_uses() const {
        ValueMap<bool> exact(in_);
        for (Value v{in_.size()}; v.index-- > 0;) {
            const Inst& inst = in_[v];
            const bool stores_codes = inst.has(Effect) && inst.op != Op::Count;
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
        for (const auto& [value, factor] : sum.terms)
            total = Term(out_, out_.renamed(value)) * static_cast<float>(factor) + total;
        return total;
    }

    const Program& in_;
    ValueMap<Range> ranges_;
    ValueMap<std::optional<Sum>> sums_;
    Rewriter out_;
};

}  // namespace

std::optional<Program> refold_sums(const Program& in) { return Refolder(in).run(); }

}  // namespace shd::passes
