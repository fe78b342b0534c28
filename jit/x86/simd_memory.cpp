// The part of `Simd` that moves elements between memory and lanes.
#include "x86/simd.h"

namespace shd::jit::x86 {

namespace {

constexpr uint32_t quarter_bytes = 16;

}  // namespace

Operand Simd::indexed(Gp start, Gp index, uint32_t bytes) {
    if (bytes <= 8 && std::has_single_bit(bytes))
        return memory(start, index, static_cast<uint8_t>(std::countr_zero(bytes)));
    emit(Opcode::Multiply, r64(rcx), r64(index), immediate(bytes));
    return memory(start, rcx);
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

void Simd::store_elements(Operand address, uint32_t size, std::span<const Operand> vectors) {
    const size_t together = std::min<size_t>(4 / size, vectors.size());
    for (size_t n = 0; n < vectors.size(); n += together) {
        const Operand at = address.plus(static_cast<uint32_t>(n) * size * lanes());
        if (size == 4) store(at, vectors[n]);
        else if (size == 3) store_triples(at, vectors[n]);
        else store_packed(at, size, vectors.subspan(n, together));
    }
}

void Simd::store_start(Operand address, Operand vector, uint32_t size) {
    if (size >= quarter_bytes) store(address, vector.sized(static_cast<uint8_t>(size)));
    else emit(size == 4 ? op::MoveLowWord : op::MoveLowPair, address, vector.sized(quarter_bytes));
}

void Simd::store_packed(Operand address, uint32_t size, std::span<const Operand> vectors) {
    const auto to_shorts = [&](Operand a, Operand b) {
        if (size == 1) return binary(op::PackToShorts, a, b);
        if (!is_sse2()) return binary(op::PackToUnsignedShorts, a, b);
        const auto as_signed = [&](Operand v) {
            return binary(op::Sar, binary(op::Shl, v, immediate(16)), immediate(16));
        };
        const Operand first = as_signed(a);
        return binary(op::PackToShorts, first, a == b ? first : as_signed(b));
    };
    Operand packed = to_shorts(vectors[0], vectors[vectors.size() > 1 ? 1 : 0]);
    if (size == 1)
        packed = binary(op::PackToBytes, packed, vectors.size() > 2 ? to_shorts(vectors[2], vectors[3]) : packed);
    store_start(address, in_order(packed, size), static_cast<uint32_t>(vectors.size()) * size * lanes());
}

/// A pack works within each 16 bytes, where it leaves so many words of each vector.
Operand Simd::in_order(Operand packed, uint32_t words_together) {
    const uint32_t words = lanes() / 4 * words_together;
    const auto source = [&](uint32_t n) {
        return n % words / words_together * 4 + n / words * words_together + n % words_together;
    };
    return is_sse2() ? packed : binary(op::Permute, constants(source), packed);
}

Operand Simd::load_bytes_as_shorts(Operand address) {
    address = address.sized(static_cast<uint8_t>(bytes() / 2));
    return is_sse2() ? binary(op::ZipLowBytes, unary(op::MoveLowPair, address), constant(0))
                     : unary(op::WidenBytesToShorts, address);
}

void Simd::store_shorts_as_bytes(Operand address, std::span<const Operand> vectors) {
    for (uint32_t n = 0; n < vectors.size(); n += 2) {
        const bool is_alone = n + 1 == vectors.size();
        const Operand packed = binary(op::PackToBytes, vectors[n], vectors[is_alone ? n : n + 1]);
        store_start(address.plus(n / 2 * bytes()), in_order(packed, 2), is_alone ? bytes() / 2 : bytes());
    }
}

std::array<Operand, 2> Simd::pack_shorts(const std::array<Operand, 4>& bytes) {
    const Operand even = binary(op::PackToBytes, bytes[0], bytes[2]);
    const Operand odd = binary(op::PackToBytes, bytes[1], bytes[3]);
    const Operand lower = binary(op::ZipLowBytes, even, odd);
    const Operand upper = binary(op::ZipHighBytes, even, odd);
    const Operand front = binary(op::ZipLowShorts, lower, upper);
    return alternate_quarters(front, binary(op::ZipHighShorts, lower, upper));
}

/// Takes 16 bytes from each in turn.
std::array<Operand, 2> Simd::alternate_quarters(Operand a, Operand b) {
    if (is_sse2()) return {a, b};
    const auto half = [&](uint32_t which) {
        if (isa_ == Isa::Avx2) return two_input(Bank::Vector, op::PickHalves, a, b, immediate(0x20 + 0x11 * which));
        const Operand order =
            constants([&](uint32_t n) { return 8 * which + n / 8 * 4 + n % 4 + n / 4 % 2 * lanes(); });
        return overwriting(op::PermuteTwo, a, order, b);
    };
    return {half(0), half(1)};
}

/// Three quarters of a vector go as two halves that overlap.
void Simd::store_triples(Operand address, Operand value) {
    if (is_sse2()) {
        const Operand next = shuffle_words(value, {1, 2, 3, 3});
        const auto word = [&](uint32_t n) {
            const Operand low = binary(op::Shr, value, immediate(8 * n));
            const Operand both = binary(op::Or, low, binary(op::Shl, next, immediate(24 - 8 * n)));
            return shuffle_words(both, {n, n, n, n});
        };
        for (uint32_t n = 0; n < 3; ++n) emit(op::MoveLowWord, address.plus(4 * n), word(n));
        return;
    }
    const Operand in_quarters =
        binary(op::ShuffleBytes, value, byte_order([](uint32_t n) { return n / 3 * 4 + n % 3; }));
    const Operand order = constants([&](uint32_t lane) {
        const uint32_t word = lane >= lanes() / 2 ? lane - lanes() / 4 : lane;
        return word / 3 * 4 + word % 3;
    });
    const Operand packed = binary(op::Permute, order, in_quarters);
    store_start(address, packed, bytes() / 2);
    emit(op::StoreHalf, address.plus(lanes()), packed, immediate(1));
}

std::array<Operand, 2> Simd::zip_words(Operand a, Operand b) {
    if (isa_ == Isa::Avx512) {
        const auto from = [&](uint32_t first) {
            const Operand order = constants([&](uint32_t lane) { return first + lane / 2 + lane % 2 * lanes(); });
            return overwriting(op::PermuteTwo, a, order, b);
        };
        return {from(0), from(lanes() / 2)};
    }
    const Operand low = binary(op::ZipLowWords, a, b);
    return alternate_quarters(low, binary(op::ZipHighWords, a, b));
}

Operand Simd::broadcast(Operand address) {
    if (is_sse2()) return shuffle_words(unary(op::MoveLowWord, address.sized(4)), {0, 0, 0, 0});
    return unary(op::Broadcast, address.sized(4));
}

Operand Simd::insert_sixteen(Operand vector, uint32_t position, Operand address) {
    address = address.sized(quarter_bytes);
    if (position == 0) return unary(isa_ == Isa::Avx512 ? op::BroadcastQuarter : op::BroadcastHalf, address);
    return two_input(Bank::Vector, isa_ == Isa::Avx512 ? op::InsertQuarter : op::InsertHalf, vector, address,
                     immediate(position));
}

LoadedWindow Simd::load_window(Operand address, uint32_t size, uint32_t vectors) {
    if (size == 1 && vectors * lanes() <= quarter_bytes) {
        const bool is_short = vectors * lanes() < quarter_bytes;
        return {.vectors = {is_short ? unary(op::BroadcastQuarter, address.sized(8)) : insert_sixteen({}, 0, address)},
                .is_shuffled = true};
    }
    LoadedWindow window{.size = size};
    for (uint32_t n = 0; n < vectors; ++n)
        window.vectors.push_back(load_elements(address.plus(n * size * lanes()), size));
    return window;
}

LoadedWindow Simd::load_quarters(Operand address, Operand order) {
    return {.vectors = {binary(op::Permute, order, address)}, .is_shuffled = true};
}

Operand Simd::pick(const LoadedWindow& window, Operand indices) {
    return window.is_shuffled ? binary(op::ShuffleBytes, window.vectors[0], indices)
                              : permute(window.vectors, indices, window.size > 1);
}

/// A permute ignores the upper bits of an index, so each half of a window can take the same.
Operand Simd::permute(std::span<const Operand> vectors, Operand indices, bool sign_picks_half) {
    if (vectors.size() == 1) return binary(op::Permute, indices, vectors[0]);
    if (vectors.size() == 2 && isa_ == Isa::Avx512)
        return overwriting(op::PickFromTwo, indices, vectors[0], vectors[1]);
    const size_t half = vectors.size() / 2;
    const Operand lower = permute(vectors.first(half), indices, false);
    const Operand upper = permute(vectors.last(half), indices, false);
    const Operand sign =
        sign_picks_half ? indices : binary(op::Shl, indices, immediate(31 - std::countr_zero(half * lanes())));
    return select(mask_bank() == Bank::Mask ? compare(op::IGt, constant(0), sign) : sign, upper, lower);
}

Operand Simd::pick_elements(Operand address, uint32_t size, Operand indices) {
    emit(Opcode::Address, r64(rcx), address);
    const auto element = [&](uint32_t lane) {
        emit(Opcode::ZeroExtend, r32(rax), indices.plus(4 * lane).sized(1));
        return memory(rcx, rax, static_cast<uint8_t>(std::countr_zero(size))).sized(static_cast<uint8_t>(size));
    };
    if (size == 4) {
        std::array<Operand, 4> words;
        for (uint32_t lane = 0; lane < 4; ++lane) words[lane] = unary(op::MoveLowWord, element(lane));
        return join_words(words);
    }
    Operand picked;
    for (uint32_t lane = 0; lane < 4; ++lane) {
        emit(Opcode::ZeroExtend, r32(rax), element(lane));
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
