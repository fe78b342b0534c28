#pragma once

#include <functional>
#include <map>

#include "cpu/abi.h"
#include "cpu/machine.h"

namespace shd::jit::cpu {

/// The registers of one value: one for each part of a step, or one for them all.
class Parts {
public:
    Parts() = default;
    Parts(Operand shared) : count_(1), parts_{shared} {}  // NOLINT(google-explicit-constructor)
    template <class Make> Parts(uint32_t count, Make make) : count_(count) {
        for (uint32_t n = 0; n < count; ++n) parts_[n] = make(n);
    }

    bool operator==(const Parts&) const = default;
    void add(Operand part) { parts_[count_++] = part; }
    Operand operator[](uint32_t part) const { return parts_[count_ == 1 ? 0 : part]; }
    uint32_t size() const { return count_; }

private:
    uint32_t count_ = 0;
    std::array<Operand, most_parts> parts_{};
};

/// Some vectors of a row, from which each lane picks an element.
struct LoadedWindow {
    std::vector<Operand> vectors{};
    uint32_t size = 0;         ///< of an element
    bool is_shuffled = false;  ///< each 16 bytes hold all that their lanes need, and indices count bytes
};

/// Writes machine IR on virtual registers. An instruction set adds its vector instructions, among them the few that the
/// shared selectors need.
class MachineBuilder {
public:
    MachineBuilder(Function& function, const Registers& registers, uint32_t lanes)
        : function_(function), registers_(registers), lanes_(lanes) {}
    virtual ~MachineBuilder() = default;

    const Registers& registers() const { return registers_; }
    uint32_t lanes() const { return lanes_; }
    uint32_t bytes() const { return 4 * lanes_; }
    Bank mask_bank() const { return registers_.masks > 0 ? Bank::Mask : Bank::Vector; }
    Operand in_context(size_t offset) const { return memory(registers_.context).plus(static_cast<uint32_t>(offset)); }

    /// The instructions that follow are listed as part of `origin`.
    void attribute_to(ir::Value origin) { origin_ = origin; }
    void emit(Opcode opcode, Operand a = {}, Operand b = {}, Operand c = {}, Operand d = {});
    Operand define(Bank bank, Instruction instruction, uint8_t results = 1);
    Operand new_label() { return numbered(Operand::Label, function_.label_count++); }

    /// A value that stays in memory, and is loaded whenever that is needed.
    Operand resident(Bank bank, Operand home, bool is_invariant);
    Operand constant(uint32_t bits, Bank bank = Bank::Vector);
    Operand constants(const std::function<uint32_t(uint32_t lane)>& bits_of);
    /// For a byte shuffle, which does the same within each 16 bytes.
    Operand byte_order(const std::function<uint32_t(uint32_t byte)>& source);
    Operand lane_numbers() { return constants(std::identity{}); }

    /// `IAdd`, `ISub`, `And`, `Or`, `IEq`, `BOr`, `BNot`, or `Shl` by an immediate.
    virtual Operand apply(ir::Op op, Operand a, Operand b) = 0;
    /// May overwrite the temporary register.
    virtual void jump_if_none(Operand mask, Operand label) = 0;
    virtual void read_first_lane(Gp to, Operand value) = 0;

    /// The lanes of both in turn.
    virtual std::array<Operand, 2> zip_words(Operand a, Operand b) = 0;
    /// Reorders one, two or four vectors as they lie in memory when their lanes alternate.
    std::vector<Operand> interleave(std::span<const Operand> values);

    /// The address of an element, to which a displacement may be added. May overwrite the offset register.
    virtual Operand indexed(Gp start, Gp index, uint32_t bytes) = 0;
    virtual Operand load(Operand address) = 0;
    virtual void store(Operand address, Operand value) = 0;
    virtual Operand broadcast(Operand address) = 0;
    /// An element of 1 to 4 bytes for each lane. It touches no other byte.
    virtual Operand load_elements(Operand address, uint32_t size) = 0;
    virtual bool has_gather() const { return true; }
    /// May overwrite the element register.
    virtual Operand gather(Gp base, Operand byte_offsets) = 0;

protected:
    /// The instruction that made a value. It is a label for one that is resident.
    Instruction definition_of(Operand value) const;
    /// The word that a constant has in every lane.
    std::optional<uint32_t> word_of(Operand value) const;

private:
    Operand add_to_pool(Bank bank, const std::vector<uint32_t>& words);

    Function& function_;
    const Registers& registers_;
    uint32_t lanes_;
    ir::Value origin_;
    std::vector<size_t> positions_;  ///< by virtual register
    std::map<std::pair<Bank, std::vector<uint32_t>>, Operand> pooled_;
};

}  // namespace shd::jit::cpu
