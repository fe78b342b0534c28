// The only file that knows AsmJit, whose names change from version to version.
#include "x86/assembler.h"

#include <asmjit/x86.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

#include "ir/printer.h"

namespace shd::jit::x86 {
namespace {

namespace aj = asmjit::x86;

constexpr std::array<asmjit::InstId, 3> instruction_ids[] = {
#define VECTOR(id, sse2, avx2, avx512) {aj::Inst::kId##sse2, aj::Inst::kId##avx2, aj::Inst::kId##avx512},
#define GENERAL(id) VECTOR(id, id, id, id)
#include "x86/opcodes.def"
#undef VECTOR
#undef GENERAL
};

class Encoder : asmjit::ErrorHandler {
public:
    Encoder(const Function& function, Isa isa, asmjit::Logger* logger) : function_(function), isa_(isa) {
        code_.init(asmjit::Environment::host());
        code_.setErrorHandler(this);
        code_.setLogger(logger);
        code_.attach(&assembler_);
        // Without the validator, some wrong operands are silently encoded as other ones.
        assembler_.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
        for (uint32_t n = 0; n < function.label_count; ++n) labels_.push_back(assembler_.newLabel());
        pool_ = assembler_.newNamedLabel("constants");
    }

    void encode(const Instruction& instruction, const char* comment = nullptr) {
        if (instruction.opcode == Opcode::Label) {
            assembler_.bind(labels_[instruction.operands[0].number]);
            return;
        }
        std::array<asmjit::Operand, 4> operands;
        size_t count = 0;
        for (const Operand& operand : instruction.operands)
            if (operand.kind != Operand::None) operands[count++] = convert(operand);
        if (instruction.mask.kind != Operand::None) assembler_.k(aj::k(instruction.mask.number));
        assembler_.setInlineComment(comment);
        const auto& ids = instruction_ids[static_cast<size_t>(instruction.opcode) - common_opcodes];
        assembler_.emitOpArray(ids[static_cast<size_t>(isa_)], operands.data(), count);
    }

    std::vector<std::byte> finish() {
        assembler_.align(asmjit::AlignMode::kData, vector_bytes(isa_));
        assembler_.bind(pool_);
        assembler_.embed(function_.pool.data(), function_.pool.size() * sizeof(uint32_t));
        const auto bytes = std::as_bytes(std::span(assembler_.bufferData(), assembler_.offset()));
        return {bytes.begin(), bytes.end()};
    }

private:
    void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
        throw std::logic_error(message);
    }

    static aj::Gp general(Gp gp) { return aj::gpq(static_cast<uint32_t>(gp)); }

    asmjit::Operand convert(const Operand& operand) const {
        const auto id = static_cast<uint32_t>(operand.number);
        switch (operand.kind) {
        case Operand::Vector: return vector(operand);
        case Operand::Mask: return aj::k(id);
        case Operand::General:
            if (operand.bytes < 4) return operand.bytes == 1 ? aj::Gp(aj::gpb(id)) : aj::Gp(aj::gpw(id));
            return operand.bytes == 4 ? aj::Gp(aj::gpd(id)) : aj::Gp(aj::gpq(id));
        case Operand::Memory: return address(operand);
        case Operand::Immediate: return asmjit::Imm(operand.number);
        case Operand::Label: return labels_[id];
        default: throw std::logic_error("an operand has no register");
        }
    }

    asmjit::Operand vector(const Operand& operand) const {
        const auto id = static_cast<uint32_t>(operand.number);
        const uint32_t bytes = operand.bytes != 0 ? operand.bytes : vector_bytes(isa_);
        const aj::Vec vec = bytes == 64 ? aj::Vec(aj::zmm(id)) : bytes == 32 ? aj::Vec(aj::ymm(id)) : aj::xmm(id);
        if (operand.base == Gp::None) return vec;
        return aj::ptr(general(operand.base), vec);
    }

    aj::Mem address(const Operand& at) const {
        if (at.base == Gp::Pool) return aj::ptr(pool_, at.number, at.bytes);
        if (at.index == Gp::None) return aj::ptr(general(at.base), at.number, at.bytes);
        return aj::ptr(general(at.base), general(at.index), at.shift, at.number, at.bytes);
    }

    const Function& function_;
    Isa isa_;
    asmjit::CodeHolder code_;
    aj::Assembler assembler_;
    std::vector<asmjit::Label> labels_;
    asmjit::Label pool_;
};

std::string list_pool(const Function& function, Isa isa) {
    std::string text;
    const uint32_t lanes = lanes_of(isa);
    for (size_t at = 0; at < function.pool.size(); at += lanes) {
        const std::span words(&function.pool[at], lanes);
        const bool is_splat = std::equal(words.begin() + 1, words.end(), words.begin());
        text += is_splat ? fmt::format("  constants+{}: {} x {:#010x} ({})\n", 4 * at, lanes, words[0],
                                       std::bit_cast<float>(words[0]))
                         : fmt::format("  constants+{}: {:#x}\n", 4 * at, fmt::join(words, " "));
    }
    return text;
}

}  // namespace

std::vector<std::byte> assemble(const Function& function, Isa isa) {
    Encoder encoder(function, isa, nullptr);
    for (const Instruction& instruction : function.code) encoder.encode(instruction);
    return encoder.finish();
}

std::string list(const Function& function, Isa isa, const ir::Program& origins) {
    asmjit::StringLogger logger;
    logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 2);
    logger.setPadding(asmjit::FormatPaddingGroup::kRegularLine, 52);
    Encoder encoder(function, isa, &logger);
    ir::Value last;
    for (const Instruction& instruction : function.code) {
        const bool is_new = instruction.origin && instruction.origin != last;
        encoder.encode(instruction, is_new ? to_text(origins, instruction.origin).c_str() : nullptr);
        if (is_new) last = instruction.origin;
    }
    return logger.data() + list_pool(function, isa);
}

}  // namespace shd::jit::x86

// Debian builds AsmJit without -fPIC, and its own versions of these refer to `stderr`, which no shared object can then
// link. With ours the linker never takes those.
namespace asmjit {

const char* DebugUtils::errorAsString(Error /*err*/) noexcept { return "AsmJit refused"; }
void DebugUtils::debugOutput(const char* /*str*/) noexcept {}
void DebugUtils::assertionFailed(const char* /*file*/, int /*line*/, const char* /*msg*/) noexcept { std::abort(); }

}  // namespace asmjit
