#include "opencl/spelling.h"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

namespace shd::jit::opencl {
namespace {

using ir::Kind;
using ir::Op;

// clang-format off
std::string_view pattern_of(Op op) {
    switch (op) {
    case Op::Phi:
    case Op::Select:     return "{0} ? {1} : {2}";
    case Op::Compose:
    case Op::Exit:       return "{0}";
    case Op::FAdd:
    case Op::IAdd:       return "{0} + {1}";
    case Op::FSub:
    case Op::ISub:       return "{0} - {1}";
    case Op::FMul:
    case Op::IMul:       return "{0} * {1}";
    case Op::FDiv:       return "{0} / {1}";
    case Op::FMulAdd:    return "fma({0}, {1}, {2})";
    case Op::FMulSub:    return "fma({0}, {1}, -({2}))";
    case Op::FNegMulAdd: return "fma(-({0}), {1}, {2})";
    case Op::FMin:       return "{0} < {1} ? {0} : {1}";
    case Op::FMax:       return "{0} > {1} ? {0} : {1}";
    case Op::FNeg:       return "-({0})";
    case Op::FAbs:       return "fabs({0})";
    case Op::FSqrt:      return "sqrt({0})";
    case Op::Floor:      return "floor({0})";
    case Op::Ceil:       return "ceil({0})";
    case Op::Trunc:      return "trunc({0})";
    case Op::Round:      return "rint({0})";
    case Op::FEq:
    case Op::IEq:        return "{0} == {1}";
    case Op::FNe:
    case Op::BXor:       return "{0} != {1}";
    case Op::FLt:        return "{0} < {1}";
    case Op::FLe:        return "{0} <= {1}";
    case Op::IMin:       return "min((int){0}, (int){1})";
    case Op::IMax:       return "max((int){0}, (int){1})";
    case Op::IGt:        return "(int){0} > (int){1}";
    case Op::And:
    case Op::BAnd:       return "{0} & {1}";
    case Op::Or:
    case Op::BOr:        return "{0} | {1}";
    case Op::Xor:        return "{0} ^ {1}";
    case Op::BNot:       return "!{0}";
    case Op::Shl:        return "{1} < 32 ? {0} << {1} : 0";
    case Op::Shr:        return "{1} < 32 ? {0} >> {1} : 0";
    case Op::Sar:        return "(int){0} >> min({1}, 31u)";
    case Op::Add16:      return "as_uint(as_ushort2({0}) + as_ushort2({1}))";
    case Op::Sub16:      return "as_uint(as_ushort2({0}) - as_ushort2({1}))";
    case Op::Mul16:      return "as_uint(as_ushort2({0}) * as_ushort2({1}))";
    case Op::IDot16:     return "(uint)((short){0} * (short){1}) + (uint)(((int){0} >> 16) * ((int){1} >> 16))";
    case Op::OddBytes:   return "{0} >> 8 & 0x00FF00FF";
    case Op::Pack16:     return "to_bytes((short){0}, (short){1}, (int){0} >> 16, (int){1} >> 16)";
    case Op::Saturate:   return "clamp((int){0}, 0, 255)";
    case Op::PackBytes:  return "to_bytes({0}, {1}, {2}, {3})";
    case Op::Byte:       return "{0} >> 8 * ({1} & 3) & 255";
    case Op::ShuffleBytes:      return "shuffle({0}, {1}, {2})";
    case Op::TruncToInt: return "fabs({0}) < 0x1p31f ? (int){0} : INT_MIN";
    case Op::RoundToInt: return "fabs({0}) < 0x1p31f ? convert_int_rte({0}) : INT_MIN";
    case Op::ToFloat:    return "(int){0}";
    case Op::AsInt:      return "as_uint({0})";
    case Op::AsFloat:    return "as_float({0})";
    default: throw std::logic_error("OpenCL C has no " + std::string(info(op).name));
    }
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> helpers{{
{"to_bytes(", R"(uint to_bytes(int a, int b, int c, int d) {
    return clamp(a, 0, 255) | clamp(b, 0, 255) << 8 | clamp(c, 0, 255) << 16 | (uint)clamp(d, 0, 255) << 24;
})"},
{"shuffle(", R"(uint shuffle(uint a, uint b, uint picks) {
    uint word = 0;
    #pragma unroll
    for (uint n = 0; n < 32; n += 8) word |= ((picks >> n & 4 ? b : a) >> 8 * (picks >> n & 3) & 255) << n;
    return word;
})"},
{"load_bytes(", R"(uint load_bytes(global const uchar* from, uint count) {
    uint word = 0;
    for (uint n = 0; n < count; ++n) word |= (uint)from[n] << 8 * n;
    return word;
})"},
{"store_bytes(", R"(void store_bytes(global uchar* to, uint count, uint word) {
    for (uint n = 0; n < count; ++n) to[n] = word >> 8 * n;
})"},
}};
// clang-format on

}  // namespace

std::string_view type_of(Kind kind) { return kind == Kind::Float ? "float" : kind == Kind::Bool ? "bool" : "uint"; }

std::string literal(Kind kind, uint32_t bits) {
    if (kind == Kind::Bool) return fmt::to_string(bits != 0);
    if (kind != Kind::Float) return bits < 0x10000 ? fmt::format("{}u", bits) : fmt::format("{:#x}u", bits);
    const auto number = std::bit_cast<float>(bits);
    if (!std::isfinite(number)) return fmt::format("as_float({:#x}u)", bits);
    const std::string digits = fmt::to_string(number);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string from_word(Kind kind, std::string_view word) {
    if (kind == Kind::Float) return fmt::format("as_float({})", word);
    return kind == Kind::Bool ? fmt::format("({} != 0)", word) : std::string(word);
}

std::string to_word(Kind kind, std::string_view value) {
    if (kind == Kind::Float) return fmt::format("as_uint({})", value);
    return kind == Kind::Bool ? fmt::format("-(uint){}", value) : std::string(value);
}

std::string spell(Op op, const std::array<std::string, 4>& operands) {
    return fmt::format(fmt::runtime(pattern_of(op)), operands[0], operands[1], operands[2], operands[3]);
}

std::string helpers_for(std::string_view text) {
    std::string definitions;
    for (const auto& [call, definition] : helpers)
        if (text.find(call) != std::string_view::npos) definitions += fmt::format("{}\n\n", definition);
    return definitions;
}

}  // namespace shd::jit::opencl
