// The part of `Simd` that moves elements between memory and lanes.
#include "x86/simd.h"

namespace shd::jit::x86 {

namespace {

constexpr uint32_t quarter_bytes = 16;

}  // namespace

/// For `ShuffleBytes`, which does the same within each 16 bytes.
Operand Simd::byte_order(const std::function<uint32_t(uint32_t)>& source_in_quarter) {
    return constants([&](uint32_t lane) {
        uint32_t word = 0;
        for (uint32_t n = 0; n < 4; ++n) word |= source_in_quarter((4 * lane + n) % quarter_bytes) << 8 * n;
        return word;
    });
}

Operand Simd::load_elements(Operand address, uint32_t size) {
    if (size == 4) return load(address);
    if (size == 3) return load_triples(address);
    address = address.sized(static_cast<uint8_t>(size * lanes()));
    if (!is_sse2()) return unary(size == 1 ? op::WidenBytes : op::WidenShorts, address);
    const Operand shorts = size == 2 ? unary(op::MoveLowPair, address)
                                     : binary(op::ZipLowBytes, unary(op::MoveLowWord, address), constant(0));
    return binary(op::ZipLowShorts, shorts, constant(0));
}

/// Three quarters of a vector are two halves that overlap.
Operand Simd::load_triples(Operand address) {
    if (is_sse2()) {
        const auto word_at = [&](uint32_t offset) { return unary(op::MoveLowWord, address.plus(offset).sized(4)); };
        const std::array words{word_at(0), word_at(3), word_at(6), binary(op::Shr, word_at(8), immediate(8))};
        return binary(op::And, join_words(words), constant(0xFFFFFF));
    }
    const Operand half = address.sized(static_cast<uint8_t>(bytes() / 2));
    const Operand halves =
        two_input(Bank::Vector, op::InsertHalf, unary(op::BroadcastHalf, half), half.plus(lanes()), immediate(1));
    const Operand order =
        constants([&](uint32_t lane) { return lane - lane / 4 + (lane < lanes() / 2 ? 0 : lanes() / 4); });
    const Operand quarters = binary(op::Permute, order, halves);
    return binary(op::ShuffleBytes, quarters,
                  byte_order([](uint32_t n) { return n % 4 == 3 ? zero_byte : n - n / 4; }));
}

void Simd::store_elements(Operand address, uint32_t size, Operand value) {
    if (size == 4) return store(address, value);
    if (is_sse2()) return store_on_sse2(address, size, value);
    if (isa_ == Isa::Avx512 && size < 3) {
        const auto narrow = static_cast<uint8_t>(size * lanes());
        return emit(size == 1 ? op::NarrowToBytes : op::NarrowToShorts, address.sized(narrow), value);
    }
    const Operand in_quarters =
        binary(op::ShuffleBytes, value, byte_order([&](uint32_t n) { return n / size * 4 + n % size; }));
    const Operand order = constants([&](uint32_t lane) {
        const uint32_t word = size == 3 && lane >= lanes() / 2 ? lane - lanes() / 4 : lane;
        return word / size * 4 + word % size;
    });
    const Operand packed = binary(op::Permute, order, in_quarters);
    const auto first_bytes = static_cast<uint8_t>(std::min(size, 2U) * lanes());
    if (first_bytes < quarter_bytes) emit(op::MoveLowPair, address, packed.sized(quarter_bytes));
    else store(address, packed.sized(first_bytes));
    if (size == 3) emit(op::StoreHalf, address.plus(lanes()), packed, immediate(1));
}

void Simd::store_on_sse2(Operand address, uint32_t size, Operand value) {
    if (size == 1) {
        const Operand shorts = binary(op::PackToShorts, value, value);
        emit(op::MoveLowWord, address, binary(op::PackToBytes, shorts, shorts));
    } else if (size == 2) {  // the pack saturates as signed
        const Operand as_signed = binary(op::Sar, binary(op::Shl, value, immediate(16)), immediate(16));
        emit(op::MoveLowPair, address, binary(op::PackToShorts, as_signed, as_signed));
    } else {
        const Operand next = shuffle_words(value, {1, 2, 3, 3});
        const auto word = [&](uint32_t n) {
            const Operand low = binary(op::Shr, value, immediate(8 * n));
            const Operand both = binary(op::Or, low, binary(op::Shl, next, immediate(24 - 8 * n)));
            return shuffle_words(both, {n, n, n, n});
        };
        for (uint32_t n = 0; n < 3; ++n) emit(op::MoveLowWord, address.plus(4 * n), word(n));
    }
}

std::vector<Operand> Simd::interleave(std::span<const Operand> values) {
    if (values.size() == 1) return {values[0]};
    if (values.size() == 4) {
        const std::vector<Operand> even = interleave(std::array{values[0], values[2]});
        const std::vector<Operand> odd = interleave(std::array{values[1], values[3]});
        std::vector<Operand> all = interleave(std::array{even[0], odd[0]});
        for (const Operand later : interleave(std::array{even[1], odd[1]})) all.push_back(later);
        return all;
    }
    if (isa_ == Isa::Avx512) {
        const auto from = [&](uint32_t first) {
            const Operand order = constants([&](uint32_t lane) { return first + lane / 2 + lane % 2 * lanes(); });
            return overwriting(op::PermuteTwo, values[0], order, values[1]);
        };
        return {from(0), from(lanes() / 2)};
    }
    const Operand low = binary(op::ZipLowWords, values[0], values[1]);
    const Operand high = binary(op::ZipHighWords, values[0], values[1]);
    if (is_sse2()) return {low, high};
    return {two_input(Bank::Vector, op::PickHalves, low, high, immediate(0x20)),
            two_input(Bank::Vector, op::PickHalves, low, high, immediate(0x31))};
}

Operand Simd::broadcast(Operand address) {
    if (is_sse2()) return shuffle_words(unary(op::MoveLowWord, address.sized(4)), {0, 0, 0, 0});
    return unary(op::Broadcast, address.sized(4));
}

Operand Simd::permute(Operand address, uint32_t size, uint32_t vectors, Operand indices) {
    const auto readable = [&](Operand at) { return size == 4 ? at : load_elements(at, size); };
    if (vectors == 1 && size == 1) {
        const Operand everywhere = unary(op::BroadcastQuarter, address.sized(static_cast<uint8_t>(lanes())));
        return binary(op::ShuffleBytes, everywhere, indices);
    }
    if (vectors == 1) return binary(op::Permute, indices, readable(address));
    const uint32_t half = vectors / 2;
    const Operand middle = address.plus(half * size * lanes());
    if (half == 1 && isa_ == Isa::Avx512) {
        const Operand first = load_elements(address, size);
        return overwriting(op::PermuteTwo, first, indices, readable(middle));
    }
    const Operand within =
        size == 1 && half == 1 ? binary(op::And, indices, constant(upper_bytes_zero | (lanes() - 1))) : indices;
    const Operand lower = permute(address, size, half, within);
    const Operand upper = permute(middle, size, half, within);
    const Operand bit = constant(half * lanes());
    return select(compare(op::IEq, binary(op::And, indices, bit), bit), upper, lower);
}

Operand Simd::pick_elements(Operand address, uint32_t size, Operand indices) {
    emit(op::Lea, r64(rcx), address);
    const auto element = [&](uint32_t lane) {
        emit(op::Movzx, r32(rax), indices.plus(4 * lane).sized(1));
        return memory(rcx, rax, static_cast<uint8_t>(std::countr_zero(size))).sized(static_cast<uint8_t>(size));
    };
    if (size == 4) {
        std::array<Operand, 4> words;
        for (uint32_t lane = 0; lane < 4; ++lane) words[lane] = unary(op::MoveLowWord, element(lane));
        return join_words(words);
    }
    Operand picked;
    for (uint32_t lane = 0; lane < 4; ++lane) {
        emit(op::Movzx, r32(rax), element(lane));
        picked = lane == 0 ? unary(op::MoveLowWord, r32(rax)) : insert_short(picked, 2 * lane, rax);
    }
    return picked;
}

Operand Simd::insert_short(Operand vector, uint32_t position, Gp value) {
    return two_input(Bank::Vector, op::InsertShort, vector, r32(value), immediate(position));
}

Operand Simd::join_words(const std::array<Operand, 4>& words) {
    const Operand front = binary(op::ZipLowWords, words[0], words[1]);
    return binary(op::ZipLowPairs, front, binary(op::ZipLowWords, words[2], words[3]));
}

/// The instruction destroys its mask and merges into its result, so each gather gets fresh ones.
Operand Simd::gather(Gp base, Operand byte_offsets) {
    const Operand itself{.kind = Operand::Virtual, .number = -1};
    const Operand every_lane = define(mask_bank(), {op::MaskFill, {itself, itself, itself}});
    Instruction instruction{op::Gather, {{{}, byte_offsets.offsets_from(base)}}};
    (mask_bank() == Bank::Mask ? instruction.mask : instruction.operands[2]) = every_lane;
    instruction.tied = define(Bank::Vector, {op::Xor, {itself, itself, itself}});
    return define(Bank::Vector, instruction);
}

}  // namespace shd::jit::x86
