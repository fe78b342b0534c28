// Scalarisation: each component becomes a value of its own. A back end's lanes are then pixels, so swizzles cost
// nothing and a float3 wastes no lane.
#include "passes/passes.h"

namespace shd::passes {

using namespace ir;

Program scalarise(const Program& in, Rules rules) {
    Builder out(rules);
    for (const uint32_t size : in.array_sizes) out.add_array(size);
    ValueMap<std::array<Value, max_width>> scalars(in);
    const auto scalar_of = [&](Value v, unsigned lane) { return scalars[v][in[v].width == 1 ? 0 : lane]; };

    for (const Value v : in.values()) {
        const Inst& vector = in[v];
        for (unsigned lane = 0; lane < vector.width; ++lane) {
            if (vector.op == Op::Compose) {
                scalars[v][lane] = scalar_of(vector.args[lane], vector.composed(lane).index);
                continue;
            }
            Inst inst = vector;
            inst.width = 1;
            for (Value& arg : inst.operands()) arg = scalar_of(arg, lane);
            scalars[v][lane] = out.emit(inst);
        }
    }
    return std::move(out).finish();
}

}  // namespace shd::passes
