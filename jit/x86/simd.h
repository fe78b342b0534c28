#pragma once

#include <functional>
#include <map>

#include "cpu/abi.h"
#include "x86/opcodes.h"

namespace shd::jit::x86 {

/// The registers of one value: one for each part of a step, or one for them all.
class Parts {
public:
    Parts() = default;
    Parts(Operand shared) : count_(1), parts_{shared} {}  // NOLINT(google-explicit-constructor)
    template <class Make> Parts(uint32_t count, Make make) : count_(count) {
        for (uint32_t n = 0; n < count; ++n) parts_[n] = make(n);
    }

    void add(Operand part) { parts_[count_++] = part; }
    Operand operator[](uint32_t part) const { return parts_[count_ == 1 ? 0 : part]; }
    uint32_t size() const { return count_; }

private:
    uint32_t count_ = 0;
    std::array<Operand, most_parts> parts_{};
};

/// Some vectors of a row, from which each lane picks an element.
struct Window {
    std::vector<Operand> vectors{};
    uint32_t size = 0;         ///< of an element
    bool is_shuffled = false;  ///< each 16 bytes hold all that their lanes need, and indices count bytes
};

/// Writes vector instructions on virtual registers, and hides how the instruction sets differ.
class Simd {
public:
    Simd(Function& function, Isa isa) : function_(function), isa_(isa) {}

    Isa isa() const { return isa_; }
    uint32_t lanes() const { return lanes_of(isa_); }
    uint32_t bytes() const { return vector_bytes(isa_); }
    Bank mask_bank() const { return isa_ == Isa::Avx512 ? Bank::Mask : Bank::Vector; }

    /// The instructions that follow are listed as part of `origin`.
    void attribute_to(ir::Value origin) { origin_ = origin; }
    void emit(Opcode opcode, Operand a = {}, Operand b = {}, Operand c = {});
    Operand define(Bank bank, Instruction instruction);
    Operand new_label() { return numbered(Operand::Label, function_.label_count++); }

    /// A value that stays in memory, and is loaded whenever that is needed.
    Operand resident(Bank bank, Operand home, bool is_invariant);
    Operand constant(uint32_t bits, Bank bank = Bank::Vector);
    Operand constants(const std::function<uint32_t(uint32_t lane)>& bits_of);
    Operand lane_numbers();

    Operand unary(Opcode opcode, Operand a, Operand mode = {});
    Operand binary(Opcode opcode, Operand a, Operand b);
    Operand compare(Opcode opcode, Operand a, Operand b, Operand predicate = {});
    /// An instruction of three inputs whose result takes the place of the first.
    Operand overwriting(Opcode opcode, Operand a, Operand b, Operand c);
    Operand multiply_integers(Operand a, Operand b);
    Operand shift_each(Opcode by_one_count, Opcode by_lane, Operand a, Operand counts);
    Operand extract_byte(Operand word, uint32_t position);
    Operand pack_bytes(Operand a, Operand b, Operand c, Operand d);
    Operand pack_pairs(Operand a, Operand b);
    /// Needs AVX2, as do both ways to look bytes up.
    Operand shuffle(Operand a, Operand b, uint32_t picks);
    Operand look_up_in_quarters(Operand word, std::span<const Operand> quarters);
    /// Each of the 16 vectors repeats a row of the table, xored with the row before in its half.
    Operand look_up_in_rows(Operand word, std::span<const Operand> rows);

    Operand combine_masks(Opcode opcode, Operand a, Operand b);
    Operand invert_mask(Operand mask);
    Operand select(Operand mask, Operand yes, Operand no);
    /// Overwrites eax.
    void jump_if_none(Operand mask, Operand label);

    Operand load(Operand address) { return define(Bank::Vector, {op::MoveUnaligned, {{{}, address}}}); }
    void store(Operand address, Operand value) { emit(op::MoveUnaligned, address, value); }

    /// An element of 1 to 4 bytes for each lane. These touch no other byte, and a store saturates single bytes.
    Operand load_elements(Operand address, uint32_t size);
    void store_elements(Operand address, uint32_t size, std::span<const Operand> vectors);
    /// The same for bytes in lanes of 16 bits, and four of those vectors as the two that hold their words.
    Operand load_bytes_as_shorts(Operand address);
    void store_shorts_as_bytes(Operand address, std::span<const Operand> vectors);
    std::array<Operand, 2> pack_shorts(const std::array<Operand, 4>& bytes);

    /// Reorders one, two or four vectors as they lie in memory when their lanes alternate.
    std::vector<Operand> interleave(std::span<const Operand> values);
    void read_first_lane(Gp to, Operand value) { emit(op::MoveLowWord, r32(to), value.sized(16)); }
    Operand broadcast(Operand address);
    /// A power of two of vectors, with an element in each lane. Needs AVX2, as do the next four.
    Window load_window(Operand address, uint32_t size, uint32_t vectors);
    Window load_quarters(Operand address, Operand order);
    /// By indices as `Steps` writes them.
    Operand pick(const Window& window, Operand indices);
    /// Puts 16 bytes from `address` in one quarter or half of a vector; for the first there is no vector yet.
    Operand insert_sixteen(Operand vector, uint32_t position, Operand address);
    Operand gather(Gp base, Operand byte_offsets);
    /// SSE2's way to permute: lane by lane, by indices in memory. Overwrites eax and rcx.
    Operand pick_elements(Operand address, uint32_t size, Operand indices);
    Operand insert_short(Operand vector, uint32_t position, Gp value);

    /// Leaves the registers as compiled code expects them.
    void finish();

private:
    bool is_sse2() const { return isa_ == Isa::Sse2; }
    Operand two_input(Bank bank, Opcode opcode, Operand a, Operand b, Operand mode = {});
    Operand shuffle_words(Operand a, std::array<uint32_t, 4> order);
    Operand shuffle_in_words(Operand word, const std::function<uint32_t(uint32_t byte)>& source);
    Operand byte_order(const std::function<uint32_t(uint32_t byte)>& source_in_quarter);
    Operand join_words(const std::array<Operand, 4>& words);
    Operand load_triples(Operand address);
    void store_start(Operand address, Operand vector, uint32_t size);
    void store_packed(Operand address, uint32_t size, std::span<const Operand> vectors);
    Operand in_order(Operand packed, uint32_t words_together);
    std::array<Operand, 2> alternate_quarters(Operand a, Operand b);
    void store_triples(Operand address, Operand value);
    Operand permute(std::span<const Operand> vectors, Operand indices, bool sign_picks_half);
    Operand add_to_pool(Bank bank, const std::vector<uint32_t>& words);

    Function& function_;
    Isa isa_;
    ir::Value origin_;
    std::map<std::pair<Bank, std::vector<uint32_t>>, Operand> pooled_;
};

}  // namespace shd::jit::x86
