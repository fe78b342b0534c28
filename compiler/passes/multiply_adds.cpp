// Contraction of a product and a sum. It is a pass and not the back end's choice, so that the interpreter rounds as the
// kernel does.
#include "ir/analysis.h"
#include "passes/passes.h"

namespace shd::passes {

using namespace ir;

Program fuse_multiply_adds(const Program& in) {
    const Regions regions(in);
    const ValueMap<Rate> rates = find_rates(in, regions);
    const ValueMap<uint32_t> uses = count_uses(in);
    Rewriter out(in, Rules::exact());
    for (const Value v : in.values()) {
        const Inst& sum = in[v];
        // A product with another user stays, or the two would disagree: frac(x * y) could go negative.
        // So does one that is computed less often than the sum.
        const auto can_fuse = [&](Value product) {
            return in[product].op == Op::FMul && uses[product] == 1 && rates[product] == PerPixel &&
                   regions.parent[product] == regions.parent[v];
        };
        const auto fuse = [&](Op op, Value product, Value addend) {
            const Inst factors = out.translate(product);
            out.replace(v, out.emit(op, {factors.args[0], factors.args[1], out.renamed(addend)}));
        };
        const bool adds = sum.op == Op::FAdd;
        const bool is_sum = adds || sum.op == Op::FSub;
        if (is_sum && can_fuse(sum.args[1])) fuse(adds ? Op::FMulAdd : Op::FNegMulAdd, sum.args[1], sum.args[0]);
        else if (is_sum && can_fuse(sum.args[0])) fuse(adds ? Op::FMulAdd : Op::FMulSub, sum.args[0], sum.args[1]);
        else out.copy(v);
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
