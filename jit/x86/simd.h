#pragma once

#include "cpu/machine_builder.h"
#include "x86/opcodes.h"

namespace shd::jit::x86 {

/// Writes vector instructions on virtual registers, and hides how the instruction sets differ.
class Simd final : public MachineBuilder {
public:
    Simd(Function& function, const Registers& registers, Isa isa)
        : MachineBuilder(function, registers, lanes_of(isa)), isa_(isa) {}

    Isa isa() const { return isa_; }

    Operand apply(ir::Op op, Operand a, Operand b) override;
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
    Operand select(Operand mask, Operand yes, Operand no);
    void jump_if_none(Operand mask, Operand label) override;

    Operand indexed(Gp start, Gp index, uint32_t bytes) override;
    Operand load(Operand address) override { return define(Bank::Vector, {op::MoveUnaligned, {{{}, address}}}); }
    void store(Operand address, Operand value) override { emit(op::MoveUnaligned, address, value); }

    Operand load_elements(Operand address, uint32_t size) override;
    /// It saturates single bytes.
    void store_elements(Operand address, uint32_t size, std::span<const Operand> vectors);
    /// The same for bytes in lanes of 16 bits, and four of those vectors as the two that hold their words.
    Operand load_bytes_as_shorts(Operand address);
    void store_shorts_as_bytes(Operand address, std::span<const Operand> vectors);
    std::array<Operand, 2> pack_shorts(const std::array<Operand, 4>& bytes);

    std::array<Operand, 2> zip_words(Operand a, Operand b) override;
    void read_first_lane(Gp to, Operand value) override { emit(op::MoveLowWord, r32(to), value.sized(16)); }
    Operand broadcast(Operand address) override;
    /// A power of two of vectors, with an element in each lane. Needs AVX2, as do the next four.
    LoadedWindow load_window(Operand address, uint32_t size, uint32_t vectors);
    LoadedWindow load_quarters(Operand address, Operand order);
    /// By indices as `Steps` writes them.
    Operand pick(const LoadedWindow& window, Operand indices);
    /// Puts 16 bytes from `address` in one quarter or half of a vector; for the first there is no vector yet.
    Operand insert_sixteen(Operand vector, uint32_t position, Operand address);
    bool has_gather() const override { return !is_sse2(); }
    Operand gather(Gp base, Operand byte_offsets) override;
    /// SSE2's way to permute: lane by lane, by indices in memory. Overwrites eax and rcx.
    Operand pick_elements(Operand address, uint32_t size, Operand indices);
    Operand insert_short(Operand vector, uint32_t position, Gp value);

    /// Leaves the registers as compiled code expects them.
    void finish();

private:
    bool is_sse2() const { return isa_ == Isa::Sse2; }
    Operand two_input(Bank bank, Opcode opcode, Operand a, Operand b, Operand mode = {});
    Operand invert_mask(Operand mask);
    Operand shuffle_words(Operand a, std::array<uint32_t, 4> order);
    Operand shuffle_in_words(Operand word, const std::function<uint32_t(uint32_t byte)>& source);
    Operand join_words(const std::array<Operand, 4>& words);
    Operand load_triples(Operand address);
    void store_start(Operand address, Operand vector, uint32_t size);
    void store_packed(Operand address, uint32_t size, std::span<const Operand> vectors);
    Operand in_order(Operand packed, uint32_t words_together);
    std::array<Operand, 2> alternate_quarters(Operand a, Operand b);
    void store_triples(Operand address, Operand value);
    Operand permute(std::span<const Operand> vectors, Operand indices, bool sign_picks_half);

    Isa isa_;
};

}  // namespace shd::jit::x86
