// Fixed point for resampling along a row: two taps of bytes are one word, and one dot product weighs both. The weights
// become 16-bit multiples of a unit, which is computed ahead for each column and so suits weights of any size. Running
// totals are rounded, not the weights, so a flat area keeps its value and the error follows the contrast.
#include <utility>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

constexpr size_t least_paired_taps = 4;
/// The error grows with their number.
constexpr size_t most_paired_taps = 16;
/// Units in the largest weight, with room for rounding.
constexpr float largest_weight = 32000;

struct Tap {
    Value product;
    Value load;
    Value weight;
};

/// A sum of taps of one row, while it is being emitted.
struct Resampler {
    std::vector<Tap> taps;
    std::vector<Term> weights{};
    Term unit{};
    std::optional<Term> total{};
};

class TapPairer {
public:
    explicit TapPairer(const Program& in) : in_(in) {}

    std::optional<Program> run() && {
        find_resamplers();
        if (resamplers_.empty()) return std::nullopt;
        for (const Value v : in_.values())
            if (is_early_[v]) out_.copy(v);
        for (Resampler& resampler : resamplers_) quantise(resampler);
        for (const Value v : in_.values()) {
            if (is_early_[v]) continue;
            out_.copy(v);
            if (!resampler_of_[v]) continue;
            Resampler& resampler = resamplers_[*resampler_of_[v]];
            if (in_[v].op == Op::FMul) add_tap(resampler, v);
            else out_.replace(v, (to_float(resampler.total.value()) * resampler.unit).value());
        }
        return std::move(out_).finish();
    }

private:
    Term old(Value v) { return {out_, out_.renamed(v)}; }

    std::optional<Tap> as_tap(Value v) const {
        for (size_t n = 0; n < 2 && in_[v].op == Op::FMul; ++n) {
            const Value weight = in_[v].args[n];
            const Inst& sample = in_[in_[v].args[1 - n]];
            if (!is_early_[weight] || rates_[weight] != PerColumn || sample.op != Op::ToFloat) continue;
            const Inst& load = in_[sample.args[0]];
            if (load.op == Op::Load && load.memory().bytes() == 1) return Tap{v, sample.args[0], weight};
        }
        return std::nullopt;
    }

    /// In the order of the program. Empty unless all its terms are taps of one row.
    std::vector<Tap> taps_of(Value sum) const {
        std::vector<Tap> taps;
        for (std::vector terms{in_[sum].args[0], in_[sum].args[1]}; !terms.empty();) {
            const Value v = terms.back();
            terms.pop_back();
            const std::optional<Tap> tap = as_tap(v);
            if (uses_[v] != 1 || (!tap && in_[v].op != Op::FAdd) || taps.size() + terms.size() >= most_paired_taps)
                return {};
            if (tap) taps.push_back(*tap);
            else terms.insert(terms.end(), {in_[v].args[0], in_[v].args[1]});
        }
        const auto row_of = [&](const Tap& tap) { return std::pair(in_[tap.load].imm, in_[tap.load].args[1]); };
        std::ranges::sort(taps, {}, &Tap::product);
        return std::ranges::count(taps, row_of(taps[0]), row_of) == std::ssize(taps) ? taps : std::vector<Tap>();
    }

    /// From each store back through clamps and conversions, so that nothing in this program magnifies the error.
    void find_resamplers() {
        ValueMap<bool> is_only_stored(in_);
        for (Value v{in_.size()}; v.index-- > 0;) {
            const Inst& inst = in_[v];
            const bool passes_on = inst.op == Op::AsInt || inst.op == Op::RoundToInt || inst.op == Op::FMin ||
                                   inst.op == Op::FMax || inst.op == Op::Select;
            if (inst.is_store() || (is_only_stored[v] && passes_on))
                for (const Value arg : inst.operands()) is_only_stored[arg] = uses_[arg] == 1;
            std::vector<Tap> taps = is_only_stored[v] && inst.op == Op::FAdd ? taps_of(v) : std::vector<Tap>();
            if (taps.size() < least_paired_taps) continue;
            resampler_of_[v] = resamplers_.size();
            for (const Tap& tap : taps) resampler_of_[tap.product] = resamplers_.size();
            resamplers_.push_back({std::move(taps)});
        }
    }

    /// The total is a whole number of units, unless it is less than one.
    void quantise(Resampler& resampler) {
        Term largest = 1e-30F;
        std::vector<Term> totals;
        for (const Tap& tap : resampler.taps) {
            largest = max(abs(old(tap.weight)), largest);
            totals.push_back(totals.empty() ? old(tap.weight) : totals.back() + old(tap.weight));
        }
        const Term finest = largest * (1 / largest_weight);
        const Term units = floor(abs(totals.back()) / finest);
        const Term even_share = abs(totals.back()) / units;
        resampler.unit = select(units < 1.0F, finest, even_share);
        Term before = 0;
        for (const Term total : totals) {
            const Term rounded = round_to_int(total / resampler.unit);
            resampler.weights.push_back(rounded - std::exchange(before, rounded));
        }
    }

    void add_tap(Resampler& resampler, Value product) {
        const auto n =
            static_cast<size_t>(std::ranges::find(resampler.taps, product, &Tap::product) - resampler.taps.begin());
        if (n % 2 == 0 && n + 1 < resampler.taps.size()) return;
        Term samples = old(resampler.taps[n].load);
        Term weights = resampler.weights[n - n % 2] & 0xFFFF;
        if (n % 2 == 1) {
            samples = old(resampler.taps[n - 1].load) | (samples << 16);
            weights = weights | (resampler.weights[n] << 16);
        }
        const Term dot = apply(Op::IDot16, {samples, weights});
        resampler.total = resampler.total ? *resampler.total + dot : dot;
    }

    const Program& in_;
    ValueMap<Rate> rates_ = find_rates(in_, Regions(in_));
    ValueMap<uint32_t> uses_ = count_uses(in_);
    ValueMap<bool> is_early_ = find_early(in_, rates_);
    ValueMap<std::optional<size_t>> resampler_of_{in_};  ///< for its products and its sum
    std::vector<Resampler> resamplers_;
    Rewriter out_{in_, Rules::exact()};
};

}  // namespace

std::optional<Program> pair_taps(const Program& in) { return TapPairer(in).run(); }

}  // namespace shd::passes
