// SIMD within a lane: a filter that treats all four bytes of a pixel alike runs on two pairs of 16-bit numbers. That
// halves the arithmetic, and needs no conversion to floats.
#include <algorithm>
#include <cmath>

#include "ir/term.h"
#include "passes/passes.h"
#include "passes/sums.h"

namespace shd::passes {
namespace {

using namespace ir;

constexpr size_t least_taps = 3;
constexpr size_t most_taps = 32;
/// So that a weighted sum of bytes fits in 16 signed bits.
constexpr double largest_total_weight = 128;
constexpr double finest_unit = 1.0 / 256;

/// `unit` times a sum, with whole weights, of the same byte of several words.
struct Filter {
    std::map<int32_t, std::vector<Value>, std::greater<>> words_by_weight;
    uint32_t byte = 0;
    double unit = 1;
};

std::optional<Filter> as_filter(const Program& program, const Sum& sum) {
    Filter filter;
    double total = 0;
    for (const auto& [value, factor] : sum.terms) {
        if (program[value].op != Op::ToFloat || program[program[value].args[0]].op != Op::Byte) return std::nullopt;
        while (filter.unit >= finest_unit && std::fmod(factor, filter.unit) != 0) filter.unit /= 2;
        total += std::fabs(factor);
    }
    if (filter.unit < finest_unit || total > largest_total_weight * filter.unit || sum.terms.size() > most_taps)
        return std::nullopt;
    for (const auto& [value, factor] : sum.terms) {
        const Inst& tap = program[program[value].args[0]];
        const uint32_t byte = program[tap.args[1]].imm;
        if (!filter.words_by_weight.empty() && byte != filter.byte) return std::nullopt;
        filter.byte = byte;
        filter.words_by_weight[static_cast<int32_t>(factor / filter.unit)].push_back(tap.args[0]);
    }
    for (auto& [weight, words] : filter.words_by_weight) std::sort(words.begin(), words.end());
    return filter;
}

Term times(Term pair, int32_t factor) {
    return factor == 1 ? pair : apply(Op::Mul16, {pair, (static_cast<uint32_t>(factor) & 0xFFFF) * 0x10001});
}

/// Takes `part` of each word as a pair.
Term sum_of_pairs(Rewriter& out, const Filter& filter, Term (*part)(Term)) {
    std::optional<Term> total;
    for (const auto& [weight, words] : filter.words_by_weight) {
        Term alike = part({out, out.renamed(words[0])});
        for (size_t n = 1; n < words.size(); ++n) alike = apply(Op::Add16, {alike, part({out, out.renamed(words[n])})});
        total = total ? apply(weight < 0 ? Op::Sub16 : Op::Add16, {*total, times(alike, std::abs(weight))})
                      : times(alike, weight);
    }
    return *total;
}

/// The other bytes of the words emit the same pairs, and value numbering shares them.
Term emit(Rewriter& out, const Filter& filter) {
    Term pair = sum_of_pairs(out, filter, [](Term word) { return apply(Op::OddBytes, {word}); });
    // The even bytes need no masks: they are what is left of the whole.
    if (filter.byte % 2 == 0)
        pair = apply(Op::Sub16, {sum_of_pairs(out, filter, [](Term word) { return word; }), times(pair, 256)});
    return to_float(apply(Op::IDot16, {pair, filter.byte < 2 ? 1 : 0x10000})) * static_cast<float>(filter.unit);
}

}  // namespace

std::optional<Program> pair_bytes(const Program& in) {
    if (std::count_if(in.insts.begin(), in.insts.end(), [](const Inst& inst) { return inst.op == Op::Byte; }) <
        ptrdiff_t{2 * least_taps})
        return std::nullopt;
    const Sums sums = find_sums(in, [&](Value, const Sum& sum) { return as_filter(in, sum).has_value(); });
    ValueMap<bool> is_result(in);
    bool has_results = false;
    for (const Value v : in.values())
        for (const Value arg : in[v].operands())
            if (!sums[v] && sums[arg] && sums[arg]->terms.size() >= least_taps) has_results = is_result[arg] = true;
    if (!has_results) return std::nullopt;

    Rewriter out(in, Rules::all());
    for (const Value v : in.values()) {
        if (!is_result[v]) out.copy(v);
        else out.replace(v, (emit(out, *as_filter(in, *sums[v])) + static_cast<float>(sums[v]->constant)).value());
    }
    Program paired = remove_dead_code(out.program());
    return paired.size() < in.size() ? std::optional(std::move(paired)) : std::nullopt;
}

}  // namespace shd::passes
