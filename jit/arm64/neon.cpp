#include "arm64/neon.h"

#include <stdexcept>
#include <string>
#include <utility>

namespace shd::jit::arm64 {
namespace {

Operand in_list(size_t n) { return numbered(Operand::Vector, first_of_list + n); }
Operand sized(Operand operand, uint32_t bytes) { return operand.sized(static_cast<uint8_t>(bytes)); }

bool narrows(Opcode opcode) {
    constexpr std::array narrowing{op::WordsToShorts, op::ShortsToBytes, op::UnsignedToBytes, op::ShiftToBytes};
    return std::ranges::any_of(narrowing,
                               [&](Opcode each) { return opcode == each || opcode == for_half(each, true); });
}

}  // namespace

Operand Neon::overwriting(Opcode opcode, Operand a, Operand b, Operand c) {
    return define(Bank::Vector, {.opcode = opcode, .operands = {{{}, b, c}}, .tied = a});
}

Operand Neon::apply(ir::Op op, Operand a, Operand b) {
    switch (op) {
    case ir::Op::IAdd: return binary(op::IAdd, a, b);
    case ir::Op::ISub: return binary(op::ISub, a, b);
    case ir::Op::And: return binary(op::And, a, b);
    case ir::Op::Shl: return binary(op::Shl, a, b);
    case ir::Op::IEq: return binary(op::IEq, a, b);
    case ir::Op::Or:
    case ir::Op::BOr: return binary(op::Or, a, b);
    case ir::Op::BNot: return unary(op::Not, a);
    default: throw std::logic_error("the JIT met " + std::string(info(op).name));
    }
}

void Neon::jump_if_none(Operand mask, Operand label) {
    const Operand any = r64(registers().temporary);
    emit(op::ReadPair, any, binary(op::MaxOfPairs, mask, mask), immediate(0));
    emit(Opcode::Compare, any, immediate(0));
    emit(Opcode::JumpIfZero, label);
}

// ---- Lanes of 16 bits

std::optional<Neon::Half> Neon::source_of(Operand shorts) const {
    const Instruction made = definition_of(shorts);
    if (made.opcode != op::WidenBytes && made.opcode != op::WidenBytesUpper) return std::nullopt;
    return Half{made.operands[1], made.opcode == op::WidenBytesUpper, static_cast<uint32_t>(made.operands[2].number)};
}

std::optional<Neon::Half> Neon::bytes_of(Operand shorts) const {
    const std::optional<Half> source = source_of(shorts);
    return source && source->shift == 0 ? source : std::nullopt;
}

std::optional<uint32_t> Neon::short_of(Operand value) const {
    const std::optional<uint32_t> word = word_of(value);
    return word && *word >> 16 == (*word & 0xFFFF) ? std::optional(*word & 0xFFFF) : std::nullopt;
}

Operand Neon::widening(Opcode of_shorts, Opcode of_mixed, Opcode of_bytes, Operand a, Operand b) {
    const std::optional<Half> first = bytes_of(a);
    const std::optional<Half> second = bytes_of(b);
    if (!second) return binary(of_shorts, a, b);
    const bool widens_both = first && first->is_upper == second->is_upper;
    return binary(for_half(widens_both ? of_bytes : of_mixed, second->is_upper), widens_both ? first->bytes : a,
                  second->bytes);
}

Operand Neon::add16(Operand a, Operand b) {
    if (!bytes_of(b)) std::swap(a, b);
    return widening(op::Add16, op::PlusBytes, op::SumOfBytes, a, b);
}

/// The product of a byte with each byte of the factor adds itself, the lower one shifted.
Operand Neon::accumulate16(Operand sum, Operand term) {
    const Instruction made = definition_of(term);
    if (made.opcode != op::MulHighDoubled16) return add16(sum, term);
    const auto [bytes, is_upper, shift] = source_of(made.operands[1]).value();
    const uint32_t factor = short_of(made.operands[2]).value();
    if (factor % 256 != 0) {
        const Operand fraction =
            binary(for_half(op::ProductOfBytes, is_upper), bytes, constant(factor % 256 * 0x01010101));
        sum = overwriting(op::PlusShifted16, sum, fraction, immediate(8));
    }
    return overwriting(for_half(op::PlusProductOfBytes, is_upper), sum, bytes, constant(factor / 256 * 0x01010101));
}

Operand Neon::subtract16(Operand a, Operand b) {
    return widening(op::Sub16, op::MinusBytes, op::DifferenceOfBytes, a, b);
}

Operand Neon::shift_left16(Operand a, uint32_t count) {
    const std::optional<Half> half = bytes_of(a);
    if (!half || count > 7) return binary(op::Shl16, a, immediate(count));
    const auto [entry, is_new] = shifted_bytes_.try_emplace({a.number, count});
    if (is_new) entry->second = binary(for_half(op::WidenBytes, half->is_upper), half->bytes, immediate(count));
    return entry->second;
}

Operand Neon::multiply16(Operand a, Operand b) {
    if (short_of(a)) std::swap(a, b);
    const uint32_t factor = short_of(b).value_or(0);
    if (std::has_single_bit(factor)) return shift_left16(a, std::countr_zero(factor));
    const std::optional<Half> half = bytes_of(a);
    if (!half || factor == 0 || factor > 255) return binary(op::Mul16, a, b);
    return binary(for_half(op::ProductOfBytes, half->is_upper), half->bytes, constant(factor * 0x01010101));
}

Operand Neon::multiply_high16(Operand a, Operand b) {
    if (short_of(a)) std::swap(a, b);
    const std::optional<uint32_t> factor = short_of(b);
    const Instruction made = definition_of(a);
    if (factor && made.opcode == op::Shl16 && made.operands[2].number == 8 && bytes_of(made.operands[1])) {
        // The only high product is signed and doubled. So it takes half the value, and a large factor less 65536.
        const Operand product = binary(op::MulHighDoubled16, shift_left16(made.operands[1], 7), b);
        return *factor <= INT16_MAX ? product : binary(op::Add16, product, a);
    }
    const Operand lower = binary(op::ProductOfShorts, a, b);
    return binary(op::OddShorts, lower, binary(op::ProductOfShortsUpper, a, b));
}

Operand Neon::dot16(Operand a, Operand b) {
    if (word_of(a)) std::swap(a, b);
    if (word_of(b) == 1U) return binary(op::Sar, binary(op::Shl, a, immediate(16)), immediate(16));
    if (word_of(b) == 0x10000U) return binary(op::Sar, a, immediate(16));
    const Operand lower = binary(op::SignedProductOfShorts, a, b);
    return binary(op::AddPairs, lower, binary(op::SignedProductOfShortsUpper, a, b));
}

// ---- Bytes

Operand Neon::look_up(Operand table, Operand indices) {
    return define(Bank::Vector, {op::LookUp, {{{}, table, indices, immediate(1)}}});
}

Operand Neon::shuffle(Operand a, Operand b, uint32_t picks) {
    const auto pick = [&](uint32_t n) { return picks >> 8 * (n % 4) & 7; };
    const auto order = [&](auto takes) {
        return byte_order([&](uint32_t n) { return takes(pick(n)) ? n / 4 * 4 + pick(n) % 4 : zero_byte; });
    };
    if (a == b) return look_up(a, order([](uint32_t) { return true; }));
    if ((picks & 0x03030303) == 0x03020100)
        return overwriting(op::InsertIf, a, b, constant((picks >> 2 & 0x01010101) * 255));
    const auto stays = [&](uint32_t word) {
        return std::ranges::all_of(std::array{0U, 1U, 2U, 3U},
                                   [&](uint32_t n) { return pick(n) / 4 != word || pick(n) % 4 == n; });
    };
    const uint32_t first = stays(1) ? 1 : 0;
    const std::array words{a, b};
    const Operand start = stays(first) ? words[first] : look_up(a, order([](uint32_t from) { return from < 4; }));
    const Operand rest = order([&](uint32_t from) { return from / 4 != first; });
    return define(Bank::Vector,
                  {.opcode = op::LookUpMore, .operands = {{{}, words[1 - first], rest, immediate(1)}}, .tied = start});
}

Operand Neon::extract_byte(Operand word, uint32_t position) {
    if (position == 0) return binary(op::And, word, constant(255));
    if (position == 3) return binary(op::Shr, word, immediate(24));
    return look_up(word, byte_order([&](uint32_t n) { return n % 4 == 0 ? n + position : zero_byte; }));
}

Operand Neon::pack_bytes(const std::array<Operand, 4>& words) {
    const Operand by_channel = narrow(words, 4, 1)[0];
    return look_up(by_channel, byte_order([](uint32_t n) { return n % 4 * 4 + n / 4; }));
}

Operand Neon::widen(Operand vector, uint32_t size, bool is_upper) {
    return binary(for_half(size == 1 ? op::WidenBytes : op::WidenShorts, is_upper), vector, immediate(0));
}

/// There may be no upper half.
Operand Neon::narrow_pair(Opcode opcode, Operand lower, Operand upper) {
    const bool is_alone = upper.kind == Operand::None;
    if (opcode == op::ShortsToBytes && !is_alone) {
        const std::optional<Half> first = bytes_of(lower);
        const std::optional<Half> second = bytes_of(upper);
        if (first && second && first->bytes == second->bytes && !first->is_upper && second->is_upper)
            return first->bytes;
    }
    const auto into_half = [&](Operand wide, Operand rest) {
        const Instruction made = definition_of(wide);
        const bool shifts = opcode == op::ShortsToBytes && made.opcode == op::Sar16 && made.operands[2].number <= 8;
        return define(Bank::Vector,
                      {.opcode = for_half(shifts ? op::ShiftToBytes : opcode, rest.kind != Operand::None),
                       .operands = {{{}, shifts ? made.operands[1] : wide, shifts ? made.operands[2] : Operand{}}},
                       .tied = rest});
    };
    const Operand started = into_half(lower, {});
    return is_alone ? started : into_half(upper, started);
}

std::vector<Operand> Neon::narrow(std::span<const Operand> vectors, uint32_t from, uint32_t to) {
    std::vector<Operand> wide(vectors.begin(), vectors.end());
    const std::optional<uint32_t> same = from == 4 ? word_of(wide[0]) : short_of(wide[0]);
    if (to == 1 && same && *same <= 255 && std::ranges::count(wide, wide[0]) == std::ssize(wide))
        return std::vector((wide.size() + from - 1) / from, constant(*same * 0x01010101));
    for (uint32_t size = from; size > to; size /= 2) {
        const Opcode opcode = size == 4 ? op::WordsToShorts : from == 4 ? op::UnsignedToBytes : op::ShortsToBytes;
        wide.resize(wide.size() + wide.size() % 2);
        for (size_t n = 0; n < wide.size(); n += 2) wide[n / 2] = narrow_pair(opcode, wide[n], wide[n + 1]);
        wide.resize(wide.size() / 2);
    }
    return wide;
}

// ---- Memory

/// An address has an index or a displacement, and not both.
Operand Neon::indexed(Gp start, Gp index, uint32_t bytes) {
    const Gp sum = registers().offset;
    const auto shift = static_cast<uint8_t>(std::countr_zero(bytes));
    if (!std::has_single_bit(bytes)) {
        emit(Opcode::Multiply, r64(sum), r64(index), immediate(bytes >> shift));
        index = sum;
    }
    emit(Opcode::Address, r64(sum), memory(start, index, shift));
    return memory(sum);
}

Operand Neon::gather(Gp base, Operand byte_offsets) {
    const Gp offset = registers().element;
    Operand words;
    for (uint32_t lane = 0; lane < lanes(); ++lane) {
        emit(op::ReadLane, r64(offset), byte_offsets, immediate(lane));
        const Operand address = memory(base, offset);
        words = lane == 0 ? load_start(address, 4) : overwriting(op::LoadLane, words, address, immediate(lane));
    }
    return words;
}

Operand Neon::load_start(Operand address, uint32_t bytes) {
    const Operand start = load(sized(address, std::bit_floor(bytes)));
    return bytes == 12 ? overwriting(op::LoadLane, start, address.plus(8), immediate(2)) : start;
}

void Neon::store_start(Operand address, Operand vector, uint32_t bytes) {
    store(sized(address, std::bit_floor(bytes)), vector);
    if (bytes == 12) emit(op::StoreLane, address.plus(8), vector, immediate(2));
}

Parts Neon::load_parts(Operand address, uint32_t size, uint32_t parts, uint32_t lane_bytes) {
    if (size == 3) {
        const Operand order = byte_order([](uint32_t n) { return n % 4 == 3 ? zero_byte : n - n / 4; });
        return {parts, [&](uint32_t n) { return look_up(load_start(address.plus(12 * n), 12), order); }};
    }
    const uint32_t bytes = parts * vector_bytes / lane_bytes * size;
    std::vector<Operand> vectors;
    for (uint32_t at = 0; at < bytes; at += vector_bytes)
        vectors.push_back(load_start(address.plus(at), std::min(bytes, vector_bytes)));
    for (; size < lane_bytes; size *= 2) {
        const std::vector<Operand> halves = std::exchange(vectors, {});
        for (uint32_t n = 0; n * lane_bytes < 2 * size * parts; ++n)
            vectors.push_back(widen(halves[n / 2], size, n % 2 == 1));
    }
    return {parts, [&](uint32_t n) { return vectors[n]; }};
}

Operand Neon::load_split(Operand address, uint32_t size) {
    return define(Bank::Vector,
                  {size == 3 ? op::LoadThreeWays : op::LoadFourWays, {{{}, address, {}, immediate(size)}}},
                  static_cast<uint8_t>(size));
}

/// What was narrowed is narrowed again, straight into its place.
void Neon::make_in(Operand place, Operand value) {
    const Instruction made = definition_of(value);
    if (!narrows(made.opcode)) return emit(op::Move, place, value);
    if (made.tied.kind != Operand::None) make_in(place, made.tied);
    emit(made.opcode, place, made.operands[1], made.operands[2]);
}

void Neon::store_interleaved(Operand address, std::span<const Operand> vectors, uint32_t size, uint32_t bytes) {
    const auto count = static_cast<uint32_t>(vectors.size());
    if (bytes == 4) {  // which is less than the shortest register
        const auto zip = [&](Operand a, Operand b) { return binary(op::ZipBytes, a, b); };
        const Operand even = count == 4 ? zip(vectors[0], vectors[2]) : vectors[0];
        return store_start(address, zip(even, count == 4 ? zip(vectors[1], vectors[3]) : vectors[1]), count * bytes);
    }
    for (uint32_t n = 0; n < count; ++n) {
        const auto same = static_cast<size_t>(std::ranges::find(vectors, vectors[n]) - vectors.begin());
        if (same < n) emit(op::Move, in_list(n), in_list(same));
        else make_in(in_list(n), vectors[n]);
    }
    constexpr std::array opcodes{op::StoreTwoWays, op::StoreThreeWays, op::StoreFourWays};
    emit(opcodes[count - 2], address, sized(in_list(0), bytes), immediate(size), immediate(count));
}

Operand Neon::look_up_in_memory(Operand address, uint32_t bytes, Operand indices, Operand found) {
    const uint32_t whole = bytes / vector_bytes;
    const uint32_t rest = bytes % vector_bytes;
    emit(op::LoadList, in_list(0), address, {}, immediate(whole));
    if (rest > 0) emit(op::Move, in_list(whole), sized(address.plus(bytes - rest), rest));
    return define(Bank::Vector, {.opcode = found.kind == Operand::None ? op::LookUp : op::LookUpMore,
                                 .operands = {{{}, in_list(0), indices, immediate(whole + (rest > 0 ? 1 : 0))}},
                                 .tied = found});
}

}  // namespace shd::jit::arm64
