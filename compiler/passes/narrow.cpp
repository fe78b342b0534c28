// Fixed point for kernels that only weigh bytes by constants, as a YUV matrix and small filters do. Every value then
// fits 16 bits, so a back end can give each vector twice the pixels. It is all or nothing: a value that stayed wide
// would have to be unpacked, which costs what the narrow ones save.
#include <algorithm>
#include <cmath>

#include "ir/analysis.h"
#include "ir/term.h"
#include "passes/passes.h"
#include "passes/sums.h"

namespace shd::passes {
namespace {

using namespace ir;

/// With fewer, a kernel waits for memory whatever its arithmetic.
constexpr size_t least_narrow_terms = 3;
constexpr size_t most_narrow_terms = 32;
/// In codes, as for a sum of floats that is multiplied out.
constexpr double largest_error = 0.03;
constexpr int most_exact_bits = 8;
/// Of the fraction, which leaves room for a sum to overshoot on both sides.
constexpr int rounded_bits = 6;

/// Bytes that have the same weight. Their sum is multiplied by `factor`, and with `shift`, the upper half is kept of a
/// product that is so many bits larger.
struct Product {
    std::vector<Value> bytes;
    int32_t factor = 0;
    std::optional<int> shift{};
};

/// A sum in units of 2^-bits. What is added to it takes off `bias` codes, so that it has no more than 16 signed bits.
struct Fixed {
    std::vector<Product> products{};
    int bits = 0;
    int32_t addend = 0;
    int32_t bias = 0;
    bool is_exact = false;
};

Value byte_behind(const Program& in, Value term) {
    const Value integer = in[term].op == Op::ToFloat ? in[term].args[0] : term;
    const Inst& inst = in[integer];
    const bool is_byte =
        inst.op == Op::Byte ? in[inst.args[0]].loads_pixels() : inst.op == Op::Load && inst.memory().bytes() == 1;
    return is_byte ? integer : Value{};
}

/// The fewest bits in which every weight, and the constant, is whole.
std::optional<int> exact_bits(const Sum& sum) {
    for (int bits = 0; bits <= most_exact_bits; ++bits) {
        const auto is_whole = [&](double number) { return std::fmod(std::ldexp(number, bits), 1) == 0; };
        if (is_whole(sum.constant) && std::ranges::all_of(sum.terms, is_whole, [](auto term) { return term.second; }))
            return bits;
    }
    return std::nullopt;
}

std::optional<Fixed> as_fixed(const Program& in, const Sum& sum) {
    const std::optional<int> exact = exact_bits(sum);
    Fixed fixed{.bits = exact.value_or(rounded_bits), .is_exact = exact.has_value()};
    const double code = std::ldexp(1, fixed.bits);
    std::map<double, std::vector<Value>, std::greater<>> by_weight;
    std::array span{sum.constant - 1, sum.constant + 1};
    for (const auto& [term, weight] : sum.terms) {
        if (weight != 0) by_weight[weight].push_back(byte_behind(in, term));
        span[weight > 0 ? 1 : 0] += 255 * weight;
    }
    const double reach = std::max(-span[0], span[1]);  // which must fit too, once the bias is back
    if (by_weight.empty() || reach > INT16_MAX) return std::nullopt;
    if (reach * code > INT16_MAX) fixed.bias = 2 * static_cast<int32_t>((span[0] + span[1]) / 4);
    if (std::max(fixed.bias - span[0], span[1] - fixed.bias) * code > INT16_MAX) return std::nullopt;

    std::array error{0.0, 0.0};  // in units: its least and its most
    for (auto& [weight, bytes] : by_weight) {
        const auto largest = static_cast<uint32_t>(255 * bytes.size());
        const int shift = 16 - std::bit_width(largest);
        const double wanted = weight * code * (exact ? 1 : std::ldexp(1, 16 - shift));
        if (std::fabs(wanted) > UINT16_MAX) return std::nullopt;
        const auto factor = static_cast<int32_t>(std::lround(wanted));
        fixed.products.push_back({std::move(bytes), factor, exact ? std::nullopt : std::optional(shift)});
        const double drift = std::ldexp((factor - wanted) * largest, shift - 16);
        error[drift > 0 ? 1 : 0] += drift;
        if (!exact) error[weight > 0 ? 0 : 1] -= std::copysign(1, weight);  // for the lower half, which is dropped
    }
    const double offset = (sum.constant - fixed.bias + (exact ? 0 : 0.5)) * code;
    // A total that is less than a unit too low still reaches the code that it should.
    if (!exact) error[0] += 1;
    fixed.addend = static_cast<int32_t>(std::lround(offset - (error[0] + error[1]) / 2));
    const double moved = fixed.addend - offset;
    return std::max(error[1] + moved, -error[0] - moved) <= largest_error * code ? std::optional(fixed) : std::nullopt;
}

class Narrower {
public:
    explicit Narrower(const Program& in) : in_(in) {}

    std::optional<Program> run() && {
        for (const Value v : in_.values()) {
            if (!in_[v].has(SideEffect)) out_.copy(v);
            else if (!store(in_[v])) return std::nullopt;
        }
        return terms_ >= least_narrow_terms ? std::optional(std::move(out_).finish()) : std::nullopt;
    }

private:
    bool store(const Inst& inst) {
        const Inst& stored = in_[inst.args[0]];
        const bool packs = stored.op == Op::PackBytes;
        Inst bytes{packs ? Op::PackBytes : Op::Saturate, Kind::Int};
        for (size_t n = 0; n < bytes.arity(); ++n)
            if (!(bytes.args[n] = narrowed((packs ? stored : inst).args[n]))) return false;
        out_.emit(Op::Store, {out_.emit(bytes)}, inst.imm);
        return true;
    }

    /// `v` times `scale`, without the clamps for which saturation stands in.
    std::optional<Sum> unclamped(Value v, double scale) const {
        const Inst& inst = in_[v];
        const Value a = inst.args[0];
        const Value b = inst.args[1];
        if (sums_[v] || byte_behind(in_, v)) {
            Sum sum = sums_[v].value_or(Sum{{{v, 1}}});
            for (auto& [term, weight] : sum.terms) weight *= scale;
            sum.constant *= scale;
            return sum;
        }
        if (inst.arity() != 2) return std::nullopt;
        const bool is_first = inst.op != Op::FDiv && in_[a].op == Op::Const;
        const std::optional<double> number = in_.constant_float(is_first ? a : b);
        const Value rest = is_first ? b : a;
        if (number && ((inst.op == Op::FMin && *number * scale >= 254.9) || (inst.op == Op::FMax && *number <= 0)))
            return unclamped(rest, scale);
        return inst.op == Op::FDiv && number >= 1 && scale == 1 ? unclamped(rest, 1 / *number) : std::nullopt;
    }

    /// An integer of 16 bits that saturates to the same byte.
    Value narrowed(Value code) {
        if (const std::optional<uint32_t> bits = in_.constant_bits(code))
            return out_.constant(std::clamp(static_cast<int32_t>(*bits), 0, 255));
        const std::optional<Sum> sum = unclamped(in_[code].op == Op::RoundToInt ? in_[code].args[0] : code, 1);
        const std::optional<Fixed> fixed = sum ? as_fixed(in_, *sum) : std::nullopt;
        if (!fixed) return {};
        if (sum->terms.size() > 1) terms_ += sum->terms.size();
        return apply(Op::Widen16, {rounded(*fixed)}).value();
    }

    static Term plus(Term a, int32_t number) { return number == 0 ? a : apply(Op::Add16, {a, number & 0xFFFF}); }
    static Term times(Term a, int32_t number) { return number == 1 ? a : apply(Op::Mul16, {a, number}); }

    Term magnitude_of(const Product& product) {
        Term sum(out_, out_.renamed(product.bytes[0]));
        for (const Value byte : std::span(product.bytes).subspan(1))
            sum = apply(Op::Add16, {sum, {out_, out_.renamed(byte)}});
        const int32_t factor = std::abs(product.factor);
        return product.shift ? apply(Op::MulHigh16, {times(sum, 1 << *product.shift), factor}) : times(sum, factor);
    }

    Term rounded(const Fixed& fixed) {
        std::optional<Term> sum;
        for (const Product& product : fixed.products) {
            const Term term = magnitude_of(product);
            sum = product.factor < 0 ? apply(Op::Sub16, {sum.value_or(0), term})
                  : sum              ? apply(Op::Add16, {*sum, term})
                                     : term;
        }
        Term total = plus(sum.value(), fixed.addend);
        if (fixed.bits == 0) return total;
        if (fixed.is_exact) {  // ties go to the even code, as they do in floats
            const Term is_odd = apply(Op::Sar16, {total, fixed.bits}) & 1;
            total = apply(Op::Add16, {plus(total, (1 << (fixed.bits - 1)) - 1), is_odd});
        }
        return plus(apply(Op::Sar16, {total, fixed.bits}), fixed.bias);
    }

    const Program& in_;
    Sums sums_ = find_sums(in_, [this](Value, const Sum& sum) {
        const auto is_small = [](double number) { return std::fabs(number) <= UINT16_MAX; };
        return sum.terms.size() <= most_narrow_terms && is_small(sum.constant) &&
               std::ranges::all_of(sum.terms,
                                   [&](auto term) { return byte_behind(in_, term.first) && is_small(term.second); });
    });
    Rewriter out_{in_, Rules::exact()};
    size_t terms_ = 0;
};

}  // namespace

std::optional<Program> narrow_sums(const Program& in, HalfLanes half_lanes) {
    const auto is_wide = [&](const Inst& inst) {
        if (!inst.has(SideEffect))
            return inst.loads_pixels() && inst.memory().bytes() != 1 && half_lanes != HalfLanes::FromWords;
        return inst.op != Op::Store || !(inst.makes_bytes() || in[inst.args[0]].makes_bytes());
    };
    if (half_lanes == HalfLanes::None || !is_straight(in) || std::ranges::any_of(in.insts, is_wide))
        return std::nullopt;
    const Program unguarded = drop_idle_tests(in);
    return Narrower(unguarded).run();
}

}  // namespace shd::passes
