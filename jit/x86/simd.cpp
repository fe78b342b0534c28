#include "x86/simd.h"

namespace shd::jit::x86 {

void Simd::emit(Opcode opcode, Operand a, Operand b, Operand c) {
    function_.code.push_back({.opcode = opcode, .operands = {a, b, c}, .origin = origin_});
}

/// The result goes in the first operand, and in those after it that are virtual but have no number.
Operand Simd::define(Bank bank, Instruction instruction) {
    const Operand result = numbered(Operand::Virtual, function_.virtuals.size());
    function_.virtuals.push_back({bank});
    instruction.operands[0] = result;
    for (Operand& operand : instruction.operands)
        if (operand.kind == Operand::Virtual && operand.number < 0) operand = result;
    instruction.defines = true;
    instruction.origin = origin_;
    function_.code.push_back(instruction);
    return result;
}

Operand Simd::resident(Bank bank, Operand home, bool is_invariant) {
    function_.virtuals.push_back({bank, home, is_invariant});
    return numbered(Operand::Virtual, function_.virtuals.size() - 1);
}

Operand Simd::add_to_pool(Bank bank, const std::vector<uint32_t>& words) {
    const auto [entry, is_new] = pooled_.try_emplace({bank, words});
    if (!is_new) return entry->second;
    entry->second = resident(bank, memory(Gp::Pool).plus(static_cast<uint32_t>(4 * function_.pool.size())), true);
    function_.pool.insert(function_.pool.end(), words.begin(), words.end());
    return entry->second;
}

Operand Simd::constant(uint32_t bits, Bank bank) { return add_to_pool(bank, std::vector(lanes(), bits)); }

Operand Simd::constants(const std::function<uint32_t(uint32_t)>& bits_of) {
    std::vector<uint32_t> words(lanes());
    for (uint32_t lane = 0; lane < lanes(); ++lane) words[lane] = bits_of(lane);
    return add_to_pool(Bank::Vector, words);
}

Operand Simd::lane_numbers() { return constants(std::identity{}); }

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
    return unary(Opcode::ShuffleWords, a, immediate(order[0] | order[1] << 2 | order[2] << 4 | order[3] << 6));
}

Operand Simd::multiply_integers(Operand a, Operand b) {
    if (!is_sse2()) return binary(Opcode::IMul, a, b);
    const Operand odd_a = shuffle_words(a, {1, 1, 3, 3});
    const Operand odd = shuffle_words(binary(Opcode::IMulEven, odd_a, shuffle_words(b, {1, 1, 3, 3})), {0, 2, 0, 2});
    const Operand even = shuffle_words(binary(Opcode::IMulEven, a, b), {0, 2, 0, 2});
    return binary(Opcode::ZipLowWords, even, odd);
}

Operand Simd::extract_byte(Operand word, uint32_t position) {
    constexpr uint32_t three_zeros = 0x80808000;
    return binary(Opcode::ShuffleBytes, word,
                  constants([&](uint32_t lane) { return three_zeros | (4 * (lane % 4) + position); }));
}

/// The packs saturate, and leave four of a, of c, of b and of d in each 16 bytes.
Operand Simd::pack_bytes(Operand a, Operand b, Operand c, Operand d) {
    const Operand ac = binary(Opcode::PackToShorts, a, c);
    const Operand packed = binary(Opcode::PackToBytes, ac, binary(Opcode::PackToShorts, b, d));
    if (!is_sse2())
        return binary(Opcode::ShuffleBytes, packed,
                      constants([](uint32_t lane) { return 0x0C040800 + lane % 4 * 0x01010101; }));
    const Operand pairs = binary(Opcode::ZipLowBytes, packed, shuffle_words(packed, {2, 3, 2, 3}));
    return binary(Opcode::ZipLowShorts, pairs, shuffle_words(pairs, {2, 3, 2, 3}));
}

/// The mask has 64 bits, which a spill would cut to 16, so it is made just before its use.
Operand Simd::look_up_bytes(Operand word, const std::array<Operand, 4>& table) {
    const Operand low = overwriting(Opcode::PermuteTwoBytes, word, table[0], table[1]);
    const Operand high = overwriting(Opcode::PermuteTwoBytes, word, table[2], table[3]);
    const Operand is_high = define(Bank::Mask, {Opcode::TopBitsOfBytes, {{{}, word}}});
    return define(Bank::Vector, {Opcode::BlendBytes, {{{}, low, high}}, is_high});
}

Operand Simd::combine_masks(Opcode opcode, Operand a, Operand b) {
    return mask_bank() == Bank::Mask ? define(Bank::Mask, {opcode, {{{}, a, b}}}) : binary(opcode, a, b);
}

Operand Simd::invert_mask(Operand mask) {
    if (mask_bank() == Bank::Mask) return define(Bank::Mask, {Opcode::MaskNot, {{{}, mask}}});
    return binary(Opcode::MaskXor, mask, constant(ir::true_bits));
}

Operand Simd::select(Operand mask, Operand yes, Operand no) {
    if (is_sse2()) return binary(Opcode::Xor, binary(Opcode::And, binary(Opcode::Xor, yes, no), mask), no);
    if (mask_bank() == Bank::Mask) return define(Bank::Vector, {Opcode::Blend, {{{}, no, yes.or_memory()}}, mask});
    return define(Bank::Vector, {Opcode::Blend, {{{}, no, yes.or_memory(), mask}}});
}

void Simd::jump_if_none(Operand mask, Operand label) {
    emit(Opcode::MaskTest, is_sse2() ? r32(Gp::Rax) : mask, mask);
    if (is_sse2()) emit(Opcode::Test, r32(Gp::Rax), r32(Gp::Rax));
    emit(Opcode::Jz, label);
}

void Simd::finish() {
    if (!is_sse2()) emit(Opcode::ZeroUpper);
}

}  // namespace shd::jit::x86
