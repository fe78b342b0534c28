// Chooses between a saturating pack and a byte shuffle by counting instructions. A byte that only moves is then never
// unpacked.
#include <algorithm>

#include "ir/range.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// In instructions, on most processors.
constexpr int pack_cost = 4;
constexpr int shuffle_cost = 3;
constexpr int clamp_cost = 2;

class ByteShuffler {
public:
    explicit ByteShuffler(const Program& in) : in_(in), ranges_(find_ranges(in)), out_(in, Rules::exact()) {}

    Program run() && {
        for (const Value v : in_.values()) {
            if (in_[v].op == Op::PackBytes) out_.replace(v, assemble(in_[v]));
            else if (in_[v].makes_bytes()) store_byte(in_[v]);
            else out_.copy(v);
        }
        return std::move(out_).finish();
    }

private:
    /// An integer that saturates to the same byte as an operand does.
    struct Code {
        Value value;
        bool fits = false;
    };

    /// Whether `inst` keeps one operand from passing a constant where saturation would; if so, that operand.
    Value clamped_by(const Inst& inst) const {
        const bool caps = inst.op == Op::FMin || inst.op == Op::IMin;
        if (!caps && inst.op != Op::FMax && inst.op != Op::IMax) return {};
        for (size_t n = 0; n < 2; ++n) {
            const Range& limit = ranges_[inst.args[n]];
            const Range& free = ranges_[inst.args[1 - n]];
            const bool is_idle = !limit.maybe_nan && (caps ? limit.low >= 255 : limit.high <= 0);
            // A NaN converts to the lowest integer, as does an overflow at either end.
            const bool keeps_nan = caps && n == 1 && free.maybe_nan;
            if (is_idle && !keeps_nan && free.high < exact_limit) return inst.args[1 - n];
        }
        return {};
    }

    Value unclamped(Value v) const {
        while (const Value free = clamped_by(in_[v])) v = free;
        return v;
    }

    Code bare_code(Value operand) {
        const Value code = unclamped(operand);
        if (in_[code].op != Op::RoundToInt) return {out_.renamed(code), ranges_[code].within(0, 255)};
        const Value real = unclamped(in_[code].args[0]);
        const bool is_whole = in_[real].op == Op::ToFloat && ranges_[real].within(-exact_limit, exact_limit);
        return {is_whole ? out_.renamed(in_[real].args[0]) : out_.emit(Op::RoundToInt, {out_.renamed(real)}),
                ranges_[real].within(-0.49, 255.49)};
    }

    void store_byte(const Inst& store) {
        const Value given = out_.renamed(store.args[0]);
        const Value bare = bare_code(store.args[0]).value;
        out_.emit(Op::Store, {bare == given ? given : out_.emit(Op::Saturate, {bare})}, store.imm);
    }

    /// The position of `v` in `list`, to which it is added if need be.
    static uint32_t place_in(std::vector<Value>& list, Value v) {
        if (std::find(list.begin(), list.end(), v) == list.end()) list.push_back(v);
        return static_cast<uint32_t>(std::find(list.begin(), list.end(), v) - list.begin());
    }

    /// Saturates halves of pairs where they are, if three of the codes are such.
    void pack_halves(std::array<Code, 4>& codes) {
        std::vector<Value> pairs;
        std::vector<std::pair<Code*, int32_t>> bytes;
        for (Code& code : codes) {
            const Inst& inst = out_[code.value];
            const uint32_t half = inst.op == Op::IDot16 ? out_.program().constant_bits(inst.args[1]).value_or(0) : 0;
            if (half == 1U || half == 0x10000U)
                bytes.emplace_back(&code, place_in(pairs, inst.args[0]) + (half == 1U ? 0 : 2));
        }
        if (pairs.size() != 2 || bytes.size() < 3) return;
        const Term packed(out_, out_.emit(Op::Pack16, {pairs[0], pairs[1]}));
        for (const auto& [code, byte] : bytes) *code = {apply(Op::Byte, {packed, byte}).value(), true};
    }

    Value assemble(const Inst& pack) {
        std::array<Code, 4> codes;
        uint32_t constant_bytes = 0;
        for (uint32_t n = 0; n < 4; ++n) {
            codes[n] = bare_code(pack.args[n]);
            const auto bits = out_.program().constant_bits(codes[n].value);
            constant_bytes |= static_cast<uint32_t>(std::clamp(static_cast<int32_t>(bits.value_or(0)), 0, 255))
                              << 8 * n;
        }
        pack_halves(codes);

        std::vector<Value> words;
        uint32_t picks = 0;
        int gain = pack_cost - shuffle_cost;
        for (uint32_t n = 0; n < 4; ++n) {
            const Inst code = out_[codes[n].value];
            Lane byte{codes[n].value};
            if (code.op == Op::Const) {
                byte = {out_.constant(Kind::Int, constant_bytes), static_cast<uint8_t>(n)};
            } else if (code.op == Op::Byte) {
                byte = {code.args[0], static_cast<uint8_t>(out_[code.args[1]].imm & 3)};
                ++gain;
            } else if (!codes[n].fits) {
                const bool was_clamped = ranges_[pack.args[n]].within(0, 255);
                byte.value = was_clamped ? out_.renamed(pack.args[n]) : clamp({out_, byte.value}, 0, 255).value();
                if (std::find(words.begin(), words.end(), byte.value) == words.end()) gain -= clamp_cost;
            }
            picks |= (4 * place_in(words, byte.value) + byte.index) << 8 * n;
        }
        if (words.size() > 2 || gain <= 0)
            return out_.emit(Op::PackBytes, {codes[0].value, codes[1].value, codes[2].value, codes[3].value});
        if (picks == 0x03020100) return words[0];
        return out_.emit(Op::ShuffleBytes, {words.front(), words.back(), out_.constant(Kind::Int, picks)});
    }

    const Program& in_;
    ValueMap<Range> ranges_;
    Rewriter out_;
};

}  // namespace

std::optional<Program> shuffle_bytes(const Program& in) {
    return std::ranges::any_of(in.insts, &Inst::makes_bytes) ? std::optional(ByteShuffler(in).run()) : std::nullopt;
}

}  // namespace shd::passes
