// Reassociation of products by rate: in `pixel * weight / 9`, the quotient of the last two is computed ahead, and what
// is left can fuse with a sum. Only constants are merged, and moderate ones: two unknown factors could overflow
// together where the pixel's value times each would not.
#include <cmath>

#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

constexpr double largest_constant = 0x1p20;

/// A pixel's value, times or over one that needs no pixel.
struct Scaling {
    Value scaled;
    Value factor;
    // Of all its factors together: whether one is no constant, and how far the others are from 1.
    bool has_unknown = false;
    double size = 1;
    bool merges = false;  ///< `scaled` is a product whose factor this one joins
};

ValueMap<std::optional<Scaling>> find_scalings(const Program& in) {
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    const ValueMap<uint32_t> uses = count_uses(in);
    const ValueMap<bool> is_truncated = find_truncated(in);
    ValueMap<std::optional<Scaling>> scalings(in);
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        if ((inst.op != Op::FMul && inst.op != Op::FDiv) || is_truncated[v]) continue;
        const size_t place = inst.op == Op::FMul && rates[inst.args[0]] != PerPixel ? 1 : 0;
        Scaling own{inst.args[place], inst.args[1 - place]};
        if (rates[own.scaled] != PerPixel || rates[own.factor] == PerPixel) continue;
        const double size = std::fabs(in.constant_float(own.factor).value_or(1));
        own.has_unknown = in[own.factor].op != Op::Const;
        own.size = std::max(size, 1 / size);
        const std::optional<Scaling>& inner = scalings[own.scaled];
        own.merges = inner && uses[own.scaled] == 1 && regions.parent[own.scaled] == regions.parent[v] &&
                     !(inner->has_unknown && own.has_unknown) && inner->size * own.size <= largest_constant;
        if (own.merges) {
            own.has_unknown |= inner->has_unknown;
            own.size *= inner->size;
        }
        scalings[v] = own;
    }
    return scalings;
}

}  // namespace

std::optional<Program> merge_factors(const Program& in) {
    const ValueMap<std::optional<Scaling>> scalings = find_scalings(in);
    const auto merges = [&](Value v) { return scalings[v] && scalings[v]->merges; };
    bool has_any = false;
    for (const Value v : in.values()) has_any |= merges(v);
    if (!has_any) return std::nullopt;

    Rewriter out(in, Rules::exact());
    ValueMap<std::array<Value, 2>> products(in);  // the new operands: the pixel's value, and all the factors
    for (const Value v : in.values()) {
        if (scalings[v]) products[v] = {out.renamed(scalings[v]->scaled), out.renamed(scalings[v]->factor)};
        if (!merges(v)) {
            if (scalings[v] && in[v].op == Op::FDiv)
                products[v][1] = out.emit(Op::FDiv, {out.constant(1.0F), products[v][1]});
            out.copy(v);
            continue;
        }
        const auto [scaled, earlier] = products[scalings[v]->scaled];
        products[v] = {scaled, out.emit(in[v].op, {earlier, products[v][1]})};
        out.replace(v, out.emit(Op::FMul, {scaled, products[v][1]}));
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
