#pragma once

#include <array>
#include <span>
#include <vector>

#include "ir/program.h"

/// Machine code before it is encoded. Instruction selection writes it with virtual registers, each defined once,
/// and the allocator replaces them with real ones.
namespace shd::jit::cpu {

/// Those of an instruction set follow these.
enum class Opcode : uint8_t {
    Label,

    // Work on general registers. The first operand is also the first input, and one operand may be memory.
    Copy,
    ZeroExtend,  ///< from one or two bytes of memory
    SignExtend,  ///< from four
    Address,
    Add,
    Subtract,
    Multiply,  ///< with a third operand, which is a constant, the first is only the result
    Compare,
    Jump,
    JumpIfZero,  ///< this and the next two go by the last Compare or Subtract, without signs
    JumpIfBelow,
    JumpUnlessBelow,
    Call,
    Return,
    Push,
    Pop,

    // The rest tell the allocator how control flows, and make no code of their own.
    Entry,     ///< runs once, before all steps
    Fork,      ///< follows a jump to the matching Join
    Join,      ///< precedes the label of that jump
    Loop,      ///< precedes the loop's Carry instructions
    Carry,     ///< defines a loop variable from its first value
    Head,      ///< is the label that the back edge jumps to
    Leave,     ///< follows the jump out of the loop
    Next,      ///< names a loop variable and its next value
    BackEdge,  ///< precedes the jump to Head; what follows it starts from the state at Leave
};

constexpr uint8_t common_opcodes = static_cast<uint8_t>(Opcode::BackEdge) + 1;
constexpr Opcode opcode_of_target(uint8_t number) { return static_cast<Opcode>(common_opcodes + number); }

/// A general register, by its number. They have fixed jobs, so they are not allocated.
enum class Gp : uint8_t { Pool = 254, None };

/// Where there are no mask registers, masks live in vector registers too.
enum class Bank : uint8_t { Vector, Mask };

/// The registers of an instruction set, and the jobs of the general ones.
struct Registers {
    uint32_t vectors = 0;
    uint32_t masks = 0;
    std::array<uint32_t, 2> spare{};  ///< by bank: kept for moves from memory to memory
    std::array<Opcode, 2> move{};

    Gp context = Gp::None;
    Gp step = Gp::None;
    Gp position = Gp::None;
    Gp end = Gp::None;
    Gp record = Gp::None;
    Gp fuel = Gp::None;
    /// Their values last only within the code of one IR instruction.
    Gp temporary = Gp::None;
    Gp offset = Gp::None;
    Gp address = Gp::None;
    Gp element = Gp::None;
    /// These hold the first few pointers to rows, unless counted loops need the last two.
    std::span<const Gp> pointers{};

    Gp stretch() const { return pointers[pointers.size() - 2]; }
    Gp entry() const { return pointers.back(); }
};

struct Operand {
    enum Kind : uint8_t { None, Virtual, Vector, Mask, General, Memory, Slot, Immediate, Label };

    Kind kind = None;
    uint8_t bytes = 0;  ///< of a register or of memory; 0 is as wide as the instruction implies
    bool may_be_memory = false;
    Gp base = Gp::None;  ///< on a vector register, makes it the offsets of a gather
    Gp index = Gp::None;
    uint8_t shift = 0;
    int32_t number = 0;  ///< the register, displacement, value or label; for a slot, whose it is

    bool operator==(const Operand&) const = default;

    Operand sized(uint8_t size) const { return {kind, size, may_be_memory, base, index, shift, number}; }
    Operand or_memory() const { return {kind, bytes, true, base, index, shift, number}; }
    Operand offsets_from(Gp start) const { return {kind, bytes, false, start, index, shift, number}; }
    Operand plus(uint32_t offset) const {
        return {kind, bytes, may_be_memory, base, index, shift, number + static_cast<int32_t>(offset)};
    }
};

inline Operand numbered(Operand::Kind kind, size_t n) { return {.kind = kind, .number = static_cast<int32_t>(n)}; }
inline Operand immediate(uint32_t value) { return numbered(Operand::Immediate, value); }
inline Operand r64(Gp gp) { return numbered(Operand::General, static_cast<size_t>(gp)).sized(8); }
inline Operand r32(Gp gp) { return r64(gp).sized(4); }
inline Operand memory(Gp base, Gp index = Gp::None, uint8_t shift = 0) {
    return {.kind = Operand::Memory, .base = base, .index = index, .shift = shift};
}

struct Instruction {
    Opcode opcode = Opcode::Label;
    std::array<Operand, 4> operands{};
    Operand mask{};  ///< of the lanes that it works on
    Operand tied{};  ///< what the result's register must hold beforehand
    /// The first operand is the result, and so is any repetition of it. Further results have the numbers after its.
    uint8_t results = 0;
    ir::Value origin{};  ///< for listings
};

struct VirtualRegister {
    Bank bank = Bank::Vector;
    Operand home{};             ///< where it can always be read, if no instruction defines it
    bool is_invariant = false;  ///< its home holds the same value at every step
};

struct Function {
    std::vector<Instruction> code{};
    std::vector<VirtualRegister> virtuals{};
    std::vector<uint32_t> pool{};  ///< constants, a vector at a time
    uint32_t label_count = 0;
};

}  // namespace shd::jit::cpu
