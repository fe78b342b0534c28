// Reassociation of products by rate: in `pixel * weight / count`, the quotient of the last two is computed ahead, and
// what is left can fuse with a sum.
#include <cmath>

#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// Beyond this a constant could overflow, or vanish, with the other factor though not with the pixel's value.
constexpr float largest_constant = 0x1p32F;

/// A pixel's value, times or over one that needs no pixel.
struct Scaling {
    Value scaled;
    Value factor;
    Rate rate = PerFrame;  ///< of all its factors together
    bool merges = false;   ///< `scaled` is a product whose factor this one joins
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
        Scaling own{inst.args[place], inst.args[1 - place], rates[inst.args[1 - place]]};
        const float size = std::fabs(in.constant_float(own.factor).value_or(1));
        if (rates[own.scaled] != PerPixel || own.rate == PerPixel || size > largest_constant ||
            size < 1 / largest_constant)
            continue;
        const std::optional<Scaling>& inner = scalings[own.scaled];
        own.merges = inner && uses[own.scaled] == 1 && regions.parent[own.scaled] == regions.parent[v] &&
                     (inner->rate | own.rate) != PerPixel;
        if (own.merges) own.rate = own.rate | inner->rate;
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
