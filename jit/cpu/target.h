#pragma once

#include "cpu/abi.h"
#include "cpu/machine.h"
#include "ir/machine_model.h"

namespace shd::jit::cpu {

/// A kernel on its way from IR to machine code.
struct Selection {
    ir::Program program;            ///< what the instructions name as their origins
    ir::ValueMap<Access> accesses;  ///< of its loads
    Function function{};
    Abi abi{};
};

/// An instruction set: a record of its lanes, registers and costs, an instruction selector, and an encoder.
class Target {
public:
    virtual ~Target() = default;

    /// Whether both this processor and its operating system can run the code.
    virtual bool is_available() const = 0;
    /// Spells out the operations for which there is no instruction.
    virtual ir::Program legalise(const ir::Program& program) const = 0;
    /// Writes a `KernelEntry` with virtual registers, and adds to the ABI what that needs.
    virtual void select(Selection& selection) const = 0;
    /// For a function with real registers. The bytes run at any address that is a multiple of 64.
    virtual std::vector<std::byte> encode(const Function& function) const = 0;
    virtual std::string list(const Function& function, const ir::Program& origins) const = 0;
    /// Writes a table as the code of `lookup` reads it.
    virtual void lay_out_lookup(std::span<const std::byte, 256> table, std::byte* to) const = 0;

    uint32_t vector_bytes() const { return 4 * lanes; }

    uint32_t lanes = 0;
    Registers registers;
    bool has_fused_multiply_add = false;
    bool has_gather = false;
    bool shuffles_bytes = false;  ///< by indices in a register
    bool splits_words = false;    ///< a load can give each byte of its elements a vector
    ir::LookupCosts lookup_costs;
};

}  // namespace shd::jit::cpu
