// Machine IR allows any address, and memory or a constant as an operand. What AArch64 has no encoding for is first made
// in one of two registers that nothing else uses.
#include "arm64/assembler.h"

#include <asmjit/arm/a64assembler.h>

#include <stdexcept>
#include <utility>

#include "cpu/encoder.h"

namespace shd::jit::arm64 {
namespace {

namespace aj = asmjit::a64;

/// How a vector register is cut into elements. `S` and `D` name one element, which the next operand numbers.
enum class Arrangement : uint8_t { None, B8, B16, H4, H8, S4, S, D };

struct Encoding {
    asmjit::InstId id;
    std::array<Arrangement, 3> arrangements;
};

constexpr Encoding encodings[] = {
#define VECTOR(id, name, result, first, second) \
    {aj::Inst::kId##name##_v, {Arrangement::result, Arrangement::first, Arrangement::second}},
#include "arm64/opcodes.def"
#undef VECTOR
};

constexpr Gp address_register = x(16);
constexpr Gp value_register = x(17);
constexpr int32_t immediate_limit = 1 << 12;
/// A conditional branch reaches a megabyte, and no instruction of ours takes 64 bytes.
constexpr size_t most_near_instructions = (1 << 20) / 64;

aj::Gp general(Gp gp, uint32_t bytes = 8) {
    const auto id = static_cast<uint32_t>(gp);
    return bytes == 8 ? aj::Gp(aj::x(id)) : aj::Gp(aj::w(id));
}

aj::Gp general(const Operand& operand) { return general(static_cast<Gp>(operand.number), operand.bytes); }

asmjit::Operand vector(uint32_t id, Arrangement arrangement, uint32_t lane = 0) {
    switch (arrangement) {
    case Arrangement::B8: return aj::v(id).b8();
    case Arrangement::B16: return aj::v(id).b16();
    case Arrangement::H4: return aj::v(id).h4();
    case Arrangement::H8: return aj::v(id).h8();
    case Arrangement::S4: return aj::v(id).s4();
    case Arrangement::S: return aj::v(id).s(lane);
    case Arrangement::D: return aj::v(id).d(lane);
    default: throw std::logic_error("a vector has no arrangement");
    }
}

class NeonEncoder final : public Encoder {
public:
    explicit NeonEncoder(const Function& function) : Encoder(function, asmjit::Arch::kAArch64, vector_bytes / 4) {}

private:
    asmjit::BaseAssembler& assembler() override { return out_; }

    /// The constants come first, where `adr` reaches them however long the code is.
    void begin() override {
        const asmjit::Label start = out_.newLabel();
        out_.adr(general(constants_register), constants_);
        out_.b(start);
        embed_constants();
        out_.bind(start);
    }

    void encode(const Instruction& instruction) override {
        const auto& [a, b, c, d] = instruction.operands;
        const Opcode opcode = instruction.opcode;
        if (opcode < opcode_of_target(0)) encode_general(opcode, a, b, c);
        else if (opcode == op::Move && a.kind == Operand::Memory) move_vector(aj::Inst::kIdStr_v, b, a);
        else if (opcode == op::Move && b.kind == Operand::Memory) move_vector(aj::Inst::kIdLdr_v, a, b);
        else encode_vector(encodings[static_cast<size_t>(opcode) - common_opcodes], instruction.operands);
    }

    // ---- Addresses

    static aj::Gp base_of(const Operand& at) { return general(at.base == Gp::Pool ? constants_register : at.base); }

    /// Our displacements are never negative.
    void add_displacement(const aj::Gp& to, aj::Gp from, int32_t displacement) {
        const int32_t low = displacement % immediate_limit;
        constexpr int32_t longest_step = (immediate_limit - 1) * immediate_limit;
        for (int32_t high = displacement - low; high > 0; high -= longest_step)
            out_.add(to, std::exchange(from, to), std::min(high, longest_step));
        if (low > 0 || to != from) out_.add(to, from, low);
    }

    void compute_address(const aj::Gp& to, const Operand& at) {
        if (at.index == Gp::None) return add_displacement(to, base_of(at), at.number);
        out_.add(to, base_of(at), general(at.index), aj::lsl(at.shift));
        add_displacement(to, to, at.number);
    }

    /// For an instruction that takes nothing but a register.
    aj::Mem bare_address(const Operand& at) {
        if (at.index == Gp::None && at.number == 0) return aj::ptr(base_of(at));
        compute_address(general(address_register), at);
        return aj::ptr(general(address_register));
    }

    aj::Mem address(const Operand& at, uint32_t bytes) {
        const auto size = static_cast<int32_t>(bytes);
        if (at.index != Gp::None && at.number == 0 && at.shift == 0) return aj::ptr(base_of(at), general(at.index));
        if (at.number % size != 0 || at.number / size >= immediate_limit) return bare_address(at);
        if (at.index == Gp::None) return aj::ptr(base_of(at), at.number);
        return bare_address(memory(at.base, at.index, at.shift)).cloneAdjusted(at.number);
    }

    // ---- General registers

    void load(const aj::Gp& to, const Operand& at) {
        const uint32_t bytes = at.bytes != 0 ? at.bytes : to.size();
        const asmjit::InstId id = bytes == 1 ? aj::Inst::kIdLdrb : bytes == 2 ? aj::Inst::kIdLdrh : aj::Inst::kIdLdr;
        out_.emit(id, to, address(at, bytes));
    }

    void store(const Operand& at, const aj::Gp& from, uint32_t bytes) {
        const asmjit::InstId id = bytes == 1 ? aj::Inst::kIdStrb : bytes == 2 ? aj::Inst::kIdStrh : aj::Inst::kIdStr;
        out_.emit(id, from, address(at, bytes));
    }

    void copy(const aj::Gp& to, const Operand& from) {
        if (from.kind == Operand::Memory) load(to, from);
        else if (from.kind == Operand::General) out_.mov(to, general(from));
        else out_.mov(to, from.number);
    }

    aj::Gp in_register(const Operand& operand, uint32_t bytes) {
        if (operand.kind == Operand::General) return general(operand);
        copy(general(value_register, bytes), operand);
        return general(value_register, bytes);
    }

    /// `Compare` has no result.
    void arithmetic(asmjit::InstId id, const Operand& a, const Operand& b) {
        const uint32_t bytes = a.bytes != 0 ? a.bytes : b.bytes;
        const aj::Gp first = in_register(a, bytes);
        const bool is_small = b.kind == Operand::Immediate && b.number < immediate_limit;
        const asmjit::Operand second = is_small ? asmjit::Operand(asmjit::Imm(b.number)) : in_register(b, bytes);
        if (id == aj::Inst::kIdCmp) {
            out_.emit(id, first, second);
            return;
        }
        out_.emit(id, first, first, second);
        if (a.kind == Operand::Memory) store(a, first, bytes);
    }

    void multiply(const Operand& a, const Operand& b, const Operand& c) {
        const bool has_factor = c.kind != Operand::None;
        const aj::Gp first = general(has_factor ? b : a);
        if (has_factor && c.number == 3) out_.add(general(a), first, first, aj::lsl(1));
        else out_.mul(general(a), first, in_register(has_factor ? c : b, a.bytes));
    }

    void jump_if(aj::CondCode condition, const Operand& target) {
        if (function_.code.size() <= most_near_instructions) {
            out_.b(condition, label(target));
            return;
        }
        const asmjit::Label past = out_.newLabel();
        out_.b(aj::negateCond(condition), past);
        out_.b(label(target));
        out_.bind(past);
    }

    void encode_general(Opcode opcode, const Operand& a, const Operand& b, const Operand& c) {
        constexpr int32_t stack_alignment = 16;
        const bool moves_stack = a == r64(stack_pointer);
        switch (opcode) {
        case Opcode::Copy:
        case Opcode::ZeroExtend: {
            const uint32_t bytes = a.bytes != 0 ? a.bytes : b.bytes;
            return a.kind == Operand::Memory ? store(a, in_register(b, bytes), bytes) : copy(general(a), b);
        }
        case Opcode::SignExtend: out_.ldrsw(general(a), address(b, 4)); return;
        case Opcode::Address: return compute_address(general(a), b);
        case Opcode::Add: return arithmetic(aj::Inst::kIdAdd, a, b);
        case Opcode::Subtract: return arithmetic(moves_stack ? aj::Inst::kIdSub : aj::Inst::kIdSubs, a, b);
        case Opcode::Multiply: return multiply(a, b, c);
        case Opcode::Compare: return arithmetic(aj::Inst::kIdCmp, a, b);
        case Opcode::Jump: out_.b(label(a)); return;
        case Opcode::JumpIfZero: return jump_if(aj::CondCode::kEQ, a);
        case Opcode::JumpIfBelow: return jump_if(aj::CondCode::kLO, a);
        case Opcode::JumpUnlessBelow: return jump_if(aj::CondCode::kHS, a);
        case Opcode::Call:
            if (a.kind == Operand::Label) out_.bl(label(a));
            else out_.blr(general(a));
            return;
        case Opcode::Return: out_.ret(general(link_register)); return;
        case Opcode::Push: out_.str(general(a), aj::ptr_pre(aj::sp, -stack_alignment)); return;
        case Opcode::Pop: out_.ldr(general(a), aj::ptr_post(aj::sp, stack_alignment)); return;
        default: throw std::logic_error("an instruction has no encoding");
        }
    }

    // ---- Vectors

    void move_vector(asmjit::InstId id, const Operand& value, const Operand& at) {
        const uint32_t bytes = at.bytes != 0 ? at.bytes : vector_bytes;
        const aj::Vec whole = aj::v(value.number);
        out_.emit(id, bytes == 4 ? aj::Vec(whole.s()) : bytes == 8 ? aj::Vec(whole.d()) : whole, address(at, bytes));
    }

    /// A fourth operand is the length of a list, which is the table of a look-up and otherwise the only vector. Memory
    /// goes last.
    void encode_vector(const Encoding& encoding, const std::array<Operand, 4>& operands) {
        const auto& [a, b, c, length] = operands;
        const int32_t list_length = std::max(length.number, 1);
        const int32_t lane = c.number;
        const bool has_memory = a.kind == Operand::Memory || b.kind == Operand::Memory;
        std::array<asmjit::Operand, 6> out;
        size_t count = 0;
        const auto add_vectors = [&](const Operand& first, Arrangement arrangement, bool is_list) {
            for (int32_t n = 0; n < (is_list ? list_length : 1); ++n)
                out[count++] = vector(first.number + n, arrangement, lane);
        };
        if (has_memory) {
            const Arrangement own = encoding.arrangements[0];
            add_vectors(a.kind == Operand::Memory ? b : a,
                        own != Arrangement::None ? own : arrangement_of(b.bytes, c.number), true);
            out[count++] = bare_address(a.kind == Operand::Memory ? a : b);
        } else if (a.kind == Operand::General) {
            out[count++] = general(a);
            add_vectors(b, encoding.arrangements[1], false);
        } else {
            for (size_t n = 0; n < 3; ++n)
                if (operands[n].kind == Operand::Vector) add_vectors(operands[n], encoding.arrangements[n], n == 1);
            if (c.kind == Operand::Immediate) out[count++] = asmjit::Imm(c.number);
        }
        out_.emitOpArray(encoding.id, out.data(), count);
    }

    static Arrangement arrangement_of(uint32_t bytes, int32_t element) {
        if (element == 4) return Arrangement::S4;
        if (element == 2) return bytes == 8 ? Arrangement::H4 : Arrangement::H8;
        return bytes == 8 ? Arrangement::B8 : Arrangement::B16;
    }

    aj::Assembler out_;
};

}  // namespace

std::vector<std::byte> assemble(const Function& function) { return NeonEncoder(function).assemble(); }

std::string list(const Function& function, const ir::Program& origins) { return NeonEncoder(function).list(origins); }

}  // namespace shd::jit::arm64
