#pragma once

#include "arm64/opcodes.h"
#include "cpu/machine_builder.h"

namespace shd::jit::arm64 {

/// Writes NEON instructions on virtual registers.
///
/// Many of them widen or narrow as they compute. So an operation looks at how its operands were made, and takes the
/// bytes from before a widening, or does a shift itself. What is then unused goes as dead code.
class Neon final : public MachineBuilder {
public:
    Neon(Function& function, const Registers& registers) : MachineBuilder(function, registers, vector_bytes / 4) {}

    Operand unary(Opcode opcode, Operand a) { return define(Bank::Vector, {opcode, {{{}, a}}}); }
    Operand binary(Opcode opcode, Operand a, Operand b) { return define(Bank::Vector, {opcode, {{{}, a, b}}}); }
    /// An instruction whose result takes the place of its first input.
    Operand overwriting(Opcode opcode, Operand a, Operand b, Operand c = {});
    Operand apply(ir::Op op, Operand a, Operand b) override;
    void jump_if_none(Operand mask, Operand label) override;
    void read_first_lane(Gp to, Operand value) override { emit(op::ReadLane, r64(to), value, immediate(0)); }

    Operand add16(Operand a, Operand b);
    /// The same, for a sum and a term that nothing else uses.
    Operand accumulate16(Operand sum, Operand term);
    Operand subtract16(Operand a, Operand b);
    Operand multiply16(Operand a, Operand b);
    Operand multiply_high16(Operand a, Operand b);
    Operand dot16(Operand a, Operand b);

    /// Each byte of `indices` picks one of `table`, or 0.
    Operand look_up(Operand table, Operand indices);
    Operand shuffle(Operand a, Operand b, uint32_t picks);
    Operand extract_byte(Operand word, uint32_t position);
    Operand pack_bytes(const std::array<Operand, 4>& words);

    /// One half of a vector's elements, in twice their size.
    Operand widen(Operand vector, uint32_t size, bool is_upper);
    /// The elements of some vectors, from a size that has a sign to a smaller that has none, as few vectors as hold
    /// them. It saturates.
    std::vector<Operand> narrow(std::span<const Operand> vectors, uint32_t from, uint32_t to);

    std::array<Operand, 2> zip_words(Operand a, Operand b) override {
        return {binary(op::ZipWords, a, b), binary(op::ZipWordsUpper, a, b)};
    }

    Operand indexed(Gp start, Gp index, uint32_t bytes) override;
    Operand load(Operand address) override { return unary(op::Move, address); }
    void store(Operand address, Operand value) override { emit(op::Move, address, value); }
    Operand broadcast(Operand address) override { return unary(op::Broadcast, address); }
    Operand load_elements(Operand address, uint32_t size) override { return load_parts(address, size, 1, 4)[0]; }
    Operand gather(Gp base, Operand byte_offsets) override;

    /// The first 4, 8, 12 or 16 bytes of a vector.
    Operand load_start(Operand address, uint32_t bytes);
    void store_start(Operand address, Operand vector, uint32_t bytes);
    /// Consecutive elements, for so many vectors with lanes of so many bytes.
    Parts load_parts(Operand address, uint32_t size, uint32_t parts, uint32_t lane_bytes);
    /// Sixteen elements of three or four bytes, with a vector for each byte. It gives the first of those.
    Operand load_split(Operand address, uint32_t size);
    /// Elements from two to four vectors in turn, as far as their first 4, 8 or 16 bytes go.
    void store_interleaved(Operand address, std::span<const Operand> vectors, uint32_t size, uint32_t bytes);
    /// As `look_up`, in a table of up to 64 bytes in memory. With `found`, an index past it keeps that byte.
    Operand look_up_in_memory(Operand address, uint32_t bytes, Operand indices, Operand found = {});

private:
    struct Half {
        Operand bytes;
        bool is_upper;
        uint32_t shift;
    };

    /// What lanes of 16 bits were widened from.
    std::optional<Half> source_of(Operand shorts) const;
    std::optional<Half> bytes_of(Operand shorts) const;
    /// The number that a constant has in each 16 bits.
    std::optional<uint32_t> short_of(Operand value) const;
    /// Takes the form of an instruction that widens its second operand, or both, where they were bytes.
    Operand widening(Opcode of_shorts, Opcode of_mixed, Opcode of_bytes, Operand a, Operand b);
    Operand shift_left16(Operand a, uint32_t count);
    Operand narrow_pair(Opcode opcode, Operand lower, Operand upper);
    void make_in(Operand place, Operand value);

    /// Bytes that are shifted for one product serve the next. Only straight code has such.
    std::map<std::pair<int32_t, uint32_t>, Operand> shifted_bytes_;
};

}  // namespace shd::jit::arm64
