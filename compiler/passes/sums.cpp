// Affine forms, found in one forward sweep. Their factors are doubles, so that a matrix and its inverse come out as all
// but 0 and 1.
#include "passes/sums.h"

namespace shd::passes {
namespace {

using namespace ir;

std::optional<Sum> expand(const Program& program, const Sums& sums, const Inst& inst) {
    const auto add = [&](Sum sum, Value v, double factor) {
        if (const auto number = program.constant_float(v)) {
            sum.constant += *number * factor;
        } else if (sums[v]) {
            for (const auto& [value, multiple] : sums[v]->terms) sum.terms[value] += multiple * factor;
            sum.constant += sums[v]->constant * factor;
        } else {
            sum.terms[v] += factor;
        }
        return sum;
    };
    const Value a = inst.args[0];
    const Value b = inst.args[1];
    switch (inst.op) {
    case Op::FAdd: return add(add({}, a, 1), b, 1);
    case Op::FSub: return add(add({}, a, 1), b, -1);
    case Op::FNeg: return add({}, a, -1);
    case Op::FMul:
    case Op::FDiv:
        if (const auto number = program.constant_float(b))
            return add({}, a, inst.op == Op::FMul ? *number : 1.0 / *number);
        return std::nullopt;
    case Op::ToFloat:
        if (const auto offset = program[a].op == Op::IAdd ? program.constant_bits(program[a].args[1]) : std::nullopt)
            return Sum{{{program[a].args[0], 1}}, static_cast<double>(static_cast<int32_t>(*offset))};
        return std::nullopt;
    default: return std::nullopt;
    }
}

}  // namespace

Sums find_sums(const Program& program, const std::function<bool(Value, const Sum&)>& is_wanted) {
    Sums sums(program);
    for (const Value v : program.values())
        if (std::optional<Sum> sum = expand(program, sums, program[v]); sum && is_wanted(v, *sum))
            sums[v] = std::move(sum);
    return sums;
}

}  // namespace shd::passes
