#include "cpu/encoder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <stdexcept>

#include "ir/printer.h"

/// What our copy of AsmJit has for `stderr`. See cmake/PrivateAsmJit.cmake.
extern "C" {
FILE* shd_asmjit_stderr = stderr;
}

namespace shd::jit::cpu {
namespace {

std::string list_pool(const Function& function, uint32_t lanes) {
    std::string text;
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

Encoder::Encoder(const Function& function, asmjit::Arch architecture, uint32_t lanes)
    : function_(function), lanes_(lanes) {
    code_.init(asmjit::Environment(architecture));
    code_.setErrorHandler(this);
}

void Encoder::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
    throw std::logic_error(message);
}

void Encoder::start() {
    code_.attach(&assembler());
    // Without the validator, some wrong operands are silently encoded as other ones.
    assembler().addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
    for (uint32_t n = 0; n < function_.label_count; ++n) labels_.push_back(assembler().newLabel());
    constants_ = assembler().newNamedLabel("constants");
    begin();
}

void Encoder::bind_or_encode(const Instruction& instruction) {
    if (instruction.opcode == Opcode::Label) assembler().bind(label(instruction.operands[0]));
    else encode(instruction);
}

void Encoder::embed_constants() {
    assembler().align(asmjit::AlignMode::kData, 4 * lanes_);
    assembler().bind(constants_);
    assembler().embed(function_.pool.data(), function_.pool.size() * sizeof(uint32_t));
}

std::vector<std::byte> Encoder::assemble() {
    start();
    for (const Instruction& instruction : function_.code) bind_or_encode(instruction);
    end();
    const auto bytes = std::as_bytes(std::span(assembler().bufferData(), assembler().offset()));
    return {bytes.begin(), bytes.end()};
}

std::string Encoder::list(const ir::Program& origins) {
    start();
    logger_.setIndentation(asmjit::FormatIndentationGroup::kCode, 2);
    logger_.setPadding(asmjit::FormatPaddingGroup::kRegularLine, 52);
    code_.setLogger(&logger_);
    ir::Value last;
    for (const Instruction& instruction : function_.code) {
        const bool is_new = instruction.origin && instruction.origin != last && instruction.opcode != Opcode::Label;
        const std::string comment = is_new ? to_text(origins, last = instruction.origin) : "";
        assembler().setInlineComment(is_new ? comment.c_str() : nullptr);
        bind_or_encode(instruction);
    }
    return logger_.data() + list_pool(function_, lanes_);
}

}  // namespace shd::jit::cpu
