#include "ir/printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace shd::ir {
namespace {

std::string type_text(const Inst& inst) {
    const char* kind = inst.kind == Kind::Float ? "f32" : inst.kind == Kind::Int ? "i32" : "bool";
    return inst.width == 1 ? kind : fmt::format("{}x{}", kind, inst.width);
}

std::string constant_text(const Inst& inst) {
    if (inst.kind == Kind::Bool) return inst.imm != 0 ? "true" : "false";
    if (inst.kind == Kind::Float) {
        const auto value = std::bit_cast<float>(inst.imm);
        return value == std::trunc(value) && std::fabs(value) < 1e9F ? fmt::format("{:.1f}", value)
                                                                     : fmt::to_string(value);
    }
    const auto value = static_cast<int32_t>(inst.imm);
    return value >= -0xFFFF && value <= 0xFFFF ? fmt::to_string(value) : fmt::format("{:#x}", inst.imm);
}

std::string read_text(const Inst& inst) {
    const Read read = inst.read();
    constexpr std::array filterings{"", ".minify", ".point", ""};
    return fmt::format("t{}{}{}{}", read.texture,
                       read.filtering != Read::Unsampled ? fmt::format(".s{}", read.sampler) : "",
                       filterings[read.filtering], read.codes ? ".codes" : "");
}

std::string memory_text(MemoryOperand operand) {
    return fmt::format("{}{}", operand.plane, operand.bytes() < 4 ? fmt::format(":u{}", 8 * operand.bytes()) : "");
}

}  // namespace

std::string to_text(const Program& program, Value v) {
    const Inst& inst = program[v];
    const OpInfo& op = info(inst.op);
    std::string text = inst.kind == Kind::None ? "" : fmt::format("%{} = ", v.index);
    text += op.name;
    if (inst.kind != Kind::None && (inst.width > 1 || op.signature.front() == '*')) text += "." + type_text(inst);

    std::vector<std::string> parts;
    if (inst.op == Op::Const) parts.push_back(constant_text(inst));
    if (op.signature.front() == 't') parts.push_back(read_text(inst));
    if (inst.op == Op::Load || inst.op == Op::LoadPair || inst.op == Op::Gather || inst.is_store())
        parts.push_back(memory_text(inst.memory()));
    else if (inst.has(Iterated)) parts.push_back(fmt::format("{}.{}", inst.loop_table().loop, inst.loop_table().table));
    else if (inst.is_counted_loop()) parts.emplace_back("counted");
    else if (inst.has(Indexed)) parts.push_back(fmt::to_string(inst.imm));
    for (unsigned n = 0; n < inst.arity(); ++n) {
        parts.push_back(fmt::format("%{}", inst.args[n].index));
        if (inst.op == Op::Compose && program[inst.args[n]].width > 1)
            parts.back() += {'.', "xyzw"[inst.composed(n).index]};
    }
    return parts.empty() ? text : fmt::format("{} {}", text, fmt::join(parts, ", "));
}

std::string to_text(const Program& program) {
    std::string text;
    for (const uint32_t size : program.array_sizes) text += fmt::format("array {}\n", size);
    size_t depth = 0;
    for (const Value v : program.values()) {
        const Op op = program[v].op;
        const bool opens = op == Op::If || op == Op::Loop;
        if (has_flag(op, Marker) && !opens) --depth;
        text += std::string(2 * depth, ' ') + to_text(program, v) + '\n';
        if (has_flag(op, Marker) && op != Op::EndIf && op != Op::EndLoop) ++depth;
    }
    return text;
}

}  // namespace shd::ir
