#pragma once

#include <asmjit/core.h>

#include <string>

#include "cpu/machine.h"

namespace shd::jit::cpu {

/// Takes a function that has real registers through one of AsmJit's assemblers, once. Only encoders know AsmJit, whose
/// names change from version to version.
class Encoder : asmjit::ErrorHandler {
public:
    /// The bytes run at any address that is a multiple of 64.
    std::vector<std::byte> assemble();
    /// The same as text, beside the instructions of `origins` that it came from.
    std::string list(const ir::Program& origins);

protected:
    Encoder(const Function& function, asmjit::Arch architecture, uint32_t lanes);

    virtual asmjit::BaseAssembler& assembler() = 0;
    /// The constants lie before the code or after it, so one of these calls `embed_constants`.
    virtual void begin() {}
    virtual void end() {}
    virtual void encode(const Instruction& instruction) = 0;

    void embed_constants();
    asmjit::Label label(const Operand& operand) const { return labels_[operand.number]; }

    const Function& function_;
    asmjit::Label constants_;

private:
    void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
    void start();
    void bind_or_encode(const Instruction& instruction);

    uint32_t lanes_;
    asmjit::StringLogger logger_;
    asmjit::CodeHolder code_;
    std::vector<asmjit::Label> labels_;
};

}  // namespace shd::jit::cpu
