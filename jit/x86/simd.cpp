#include "x86/simd.h"

#include <stdexcept>
#include <string>

namespace shd::jit::x86 {

Operand Simd::apply(ir::Op op, Operand a, Operand b) {
    switch (op) {
    case ir::Op::IAdd: return binary(op::IAdd, a, b);
    case ir::Op::ISub: return binary(op::ISub, a, b);
    case ir::Op::And: return binary(op::And, a, b);
    case ir::Op::Or: return binary(op::Or, a, b);
    case ir::Op::Shl: return binary(op::Shl, a, b);
    case ir::Op::IEq: return compare(op::IEq, a, b);
    case ir::Op::BOr: return combine_masks(op::MaskOr, a, b);
    case ir::Op::BNot: return invert_mask(a);
    default: throw std::logic_error("the JIT met " + std::string(info(op).name));
    }
}

Operand Simd::unary(Opcode opcode, Operand a, Operand mode) {
    return define(Bank::Vector, {opcode, {{{}, a.or_memory(), mode}}});
}

Operand Simd::two_input(Bank bank, Opcode opcode, Operand a, Operand b, Operand mode) {
    if (is_sse2()) return define(bank, {.opcode = opcode, .operands = {{{}, b.or_memory(), mode}}, .tied = a});
    return define(bank, {opcode, {{{}, a, b.or_memory(), mode}}});
}

Operand Simd::binary(Opcode opcode, Operand a, Operand b) { return two_input(Bank::Vector, opcode, a, b); }

Operand Simd::compare(Opcode opcode, Operand a, Operand b, Operand predicate) {
    return two_input(mask_bank(), opcode, a, b, predicate);
}

Operand Simd::overwriting(Opcode opcode, Operand a, Operand b, Operand c) {
    return define(Bank::Vector, {.opcode = opcode, .operands = {{{}, b, c.or_memory()}}, .tied = a});
}

Operand Simd::shuffle_words(Operand a, std::array<uint32_t, 4> order) {
    return unary(op::ShuffleWords, a, immediate(order[0] | order[1] << 2 | order[2] << 4 | order[3] << 6));
}

Operand Simd::multiply_integers(Operand a, Operand b) {
    if (!is_sse2()) return binary(op::IMul, a, b);
    const Operand odd_a = shuffle_words(a, {1, 1, 3, 3});
    const Operand odd = shuffle_words(binary(op::IMulEven, odd_a, shuffle_words(b, {1, 1, 3, 3})), {0, 2, 0, 2});
    const Operand even = shuffle_words(binary(op::IMulEven, a, b), {0, 2, 0, 2});
    return binary(op::ZipLowWords, even, odd);
}

/// SSE2 shifts all lanes by the count in the low 64 bits, so it shifts four times and takes a lane of each.
Operand Simd::shift_each(Opcode by_one_count, Opcode by_lane, Operand a, Operand counts) {
    if (!is_sse2()) return binary(by_lane, a, counts);
    const auto two_lanes = [&](Opcode zip) {
        const Operand wide = binary(zip, counts, constant(0));
        const Operand first = binary(by_one_count, a, wide);
        return binary(zip, first, binary(by_one_count, a, shuffle_words(wide, {2, 3, 2, 3})));
    };
    const Operand front = two_lanes(op::ZipLowWords);
    constexpr uint32_t first_and_last_of_each = 0b11001100;
    return two_input(Bank::Vector, op::PickWords, front, two_lanes(op::ZipHighWords),
                     immediate(first_and_last_of_each));
}

Operand Simd::shuffle_in_words(Operand word, const std::function<uint32_t(uint32_t)>& source) {
    return binary(op::ShuffleBytes, word, byte_order([&](uint32_t n) { return n / 4 * 4 + source(n % 4); }));
}

Operand Simd::extract_byte(Operand word, uint32_t position) {
    return shuffle_in_words(word, [&](uint32_t n) { return n == 0 ? position : zero_byte; });
}

Operand Simd::shuffle(Operand a, Operand b, uint32_t picks) {
    const auto pick = [&](uint32_t n) { return picks >> 8 * n & 7; };
    if (a == b) return shuffle_in_words(a, [&](uint32_t n) { return pick(n) % 4; });
    if (has_byte_permutes(isa_)) {
        const uint32_t in_first_lane = (picks & 0x03030303) | (picks & 0x04040404) << 4;
        return overwriting(op::PermuteTwoBytes, a,
                           constants([&](uint32_t lane) { return in_first_lane + lane * 0x04040404; }), b);
    }
    const auto share_of = [&](Operand word, uint32_t which) {
        return shuffle_in_words(word, [&](uint32_t n) { return pick(n) / 4 == which ? pick(n) % 4 : zero_byte; });
    };
    const Operand from_a = share_of(a, 0);
    return binary(op::Or, from_a, share_of(b, 1));
}

Operand Simd::pack_pairs(Operand a, Operand b) {
    const Operand packed = binary(op::PackToBytes, a, b);
    if (is_sse2()) return binary(op::ZipLowBytes, packed, shuffle_words(packed, {2, 3, 2, 3}));
    return binary(op::ShuffleBytes, packed, byte_order([](uint32_t n) { return n / 2 + n % 2 * 8; }));
}

/// The packs saturate, and leave four of a, of c, of b and of d in each 16 bytes.
Operand Simd::pack_bytes(Operand a, Operand b, Operand c, Operand d) {
    const Operand ac = binary(op::PackToShorts, a, c);
    const Operand packed = binary(op::PackToBytes, ac, binary(op::PackToShorts, b, d));
    if (!is_sse2())
        return binary(op::ShuffleBytes, packed,
                      constants([](uint32_t lane) { return 0x0C040800 + lane % 4 * 0x01010101; }));
    const Operand pairs = binary(op::ZipLowBytes, packed, shuffle_words(packed, {2, 3, 2, 3}));
    return binary(op::ZipLowShorts, pairs, shuffle_words(pairs, {2, 3, 2, 3}));
}

/// The mask has 64 bits, which a spill would cut to 16, so it is made just before its use.
Operand Simd::look_up_in_quarters(Operand word, std::span<const Operand> quarters) {
    const Operand low = overwriting(op::LookUpBytes, word, quarters[0], quarters[1]);
    const Operand high = overwriting(op::LookUpBytes, word, quarters[2], quarters[3]);
    const Operand is_high = define(Bank::Mask, {op::TopBitsOfBytes, {{{}, word}}});
    return define(Bank::Vector, {op::BlendBytes, {{{}, low, high}}, is_high});
}

/// A shuffle gives 0 for a negative byte, so counting down takes in the rows up to a byte's own, and no others.
Operand Simd::look_up_in_rows(Operand word, std::span<const Operand> rows) {
    const auto from_half = [&](Operand bytes, std::span<const Operand> half) {
        Operand found = binary(op::ShuffleBytes, half[0], bytes);
        for (const Operand& row : half.subspan(1)) {
            bytes = binary(op::SubBytesSaturating, bytes, constant(0x10101010));
            found = binary(op::Xor, found, binary(op::ShuffleBytes, row, bytes));
        }
        return found;
    };
    const Operand low = from_half(word, rows.first(8));
    return binary(op::Xor, low, from_half(binary(op::Xor, word, constant(0x80808080)), rows.last(8)));
}

Operand Simd::combine_masks(Opcode opcode, Operand a, Operand b) {
    return mask_bank() == Bank::Mask ? define(Bank::Mask, {opcode, {{{}, a, b}}}) : binary(opcode, a, b);
}

Operand Simd::invert_mask(Operand mask) {
    if (mask_bank() == Bank::Mask) return define(Bank::Mask, {op::MaskNot, {{{}, mask}}});
    return binary(op::MaskXor, mask, constant(ir::true_bits));
}

Operand Simd::select(Operand mask, Operand yes, Operand no) {
    if (is_sse2()) return binary(op::Xor, binary(op::And, binary(op::Xor, yes, no), mask), no);
    if (mask_bank() == Bank::Mask) return define(Bank::Vector, {op::Blend, {{{}, no, yes.or_memory()}}, mask});
    return define(Bank::Vector, {op::Blend, {{{}, no, yes.or_memory(), mask}}});
}

void Simd::jump_if_none(Operand mask, Operand label) {
    emit(op::MaskTest, is_sse2() ? r32(rax) : mask, mask);
    if (is_sse2()) emit(op::Test, r32(rax), r32(rax));
    emit(Opcode::JumpIfZero, label);
}

void Simd::finish() {
    if (!is_sse2()) emit(op::ZeroUpper);
}

}  // namespace shd::jit::x86
