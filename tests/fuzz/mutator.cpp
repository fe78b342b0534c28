// Changed bytes seldom get past the parser, so most mutations of a shader exchange whole tokens and statements.
#include <algorithm>

#include "fuzz/target.h"
#include "random/dice.h"

namespace shd::test {
namespace {

// clang-format off
/// A token that is in one of these may become any other of it.
const std::vector<Forms> kinds{
    {"float", "float2", "float3", "float4", "int", "int2", "uint", "uint4", "bool", "bool3", "half", "float1", "float2x2",
     "float4x4", "float1x3", "int3x2", "void", "string", "sampler", "texture", "Texture2D", "Texture2D<uint>",
     "RWBuffer<uint>", "struct {}", "struct { sampler s; float a[9]; }", "matrix", "vector"},
    {"const", "static", "uniform", "in", "out", "inout", "typedef", "precise", "static const"},
    {"0", "1", "2", "3", "9", "0.5", "-1", "256", "1e30", "0x80000000", "true", "shd_time", "shd_frame", "shd_size", "{}"},
    {"+", "-", "*", "/", "%", "<", ">", "=", "&", "|", "^", ",", "<<", ">>", "==", "&&", "+=", "!="},
    {"if", "while", "switch", "[loop] while", "[unroll(3)] while"},
    {"break", "continue", "return", "discard"},
    {"x", "y", "xy", "r", "g", "a", "rgb", "wzyx", "xx", "_m00", "_11_22", "Length"},
    {"COLOR", "COLOR1", "TEXCOORD", "TEXCOORD0", "POSITION", "SV_Position", "SV_Target", "VPOS", "register(t0)", "register(c0)"},
    {"abs", "sin", "ddx", "fwidth", "clip", "any", "asuint", "length", "transpose", "determinant", "saturate", "f32tof16"},
    {"mul", "dot", "min", "pow", "cross", "modf", "frexp", "tex2D", "tex2Dlod", "tex1D", "InterlockedAdd", "ldexp"},
    {"Sample", "SampleLevel", "Load", "Gather", "GetDimensions"},
    {"size", "scale", "format", "previous", "words", "optional", "target", "space", "orientation", "keeps_siting", "choices"},
    {"rgba", "gray", "v210", "sand128", "nv12", "yuv420p", "input", "output", "yuv", "planes"}};
const Forms additions{"[0]", "[9]", "[(int)shd_time]", ".x", "++", " = 1", "()", " < int size = 9; >", " < bool words = true; >",
    " < string previous = \"input\"; >"};
// clang-format on

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::vector<std::string_view> tokens_of(std::string_view text) {
    std::vector<std::string_view> tokens;
    for (size_t at = 0; at < text.size();) {
        const size_t first = at++;
        while (is_word(text[first]) && at < text.size() && is_word(text[at])) ++at;
        if (text[first] > ' ') tokens.push_back(text.substr(first, at - first));
    }
    return tokens;
}

/// From after one semicolon to after the next.
std::string_view any_statement(std::string_view text, Dice& dice) {
    const size_t first = text.rfind(';', dice.below(text.size())) + 1;
    return text.substr(first, std::min(text.find(';', first), text.size() - 1) + 1 - first);
}

}  // namespace

std::string mutate_shader(std::string_view text, std::string_view other, uint32_t seed) {
    Dice dice(seed);
    const std::vector<std::string_view> tokens = tokens_of(text);
    if (tokens.empty() || other.empty()) return std::string(other);
    const auto with = [&](std::string_view part, std::string_view replacement) {
        return std::string(text).replace(part.data() - text.data(), part.size(), replacement);
    };
    if (dice.one_in(12)) return with(any_statement(text, dice), "");
    if (dice.one_in(5)) {
        const std::string_view place = any_statement(text, dice).substr(0, 0);
        return with(place, any_statement(other, dice));
    }
    for (int tries = 0; tries < 20; ++tries) {
        const std::string_view token = dice.one_of(tokens);
        for (const Forms& kind : kinds)
            if (std::count(kind.begin(), kind.end(), token) > 0) return with(token, dice.one_of(kind));
        if (!is_word(token[0])) continue;
        if (dice.one_in(5)) return with(token.substr(token.size()), dice.one_of(additions));
        if (const std::string_view name = dice.one_of(tokens); is_word(name[0])) return with(token, name);
    }
    return std::string(text);
}

}  // namespace shd::test
