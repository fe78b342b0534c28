#include "glsl/built_ins.h"

#include <array>
#include <unordered_map>

namespace shd::glsl {
namespace {

constexpr std::string_view ordered = "II|UU|FF";

// clang-format off
constexpr auto table = std::to_array<BuiltIn>({
    {"radians", "F"}, {"degrees", "F"}, {"sin", "F"}, {"cos", "F"}, {"tan", "F"}, {"asin", "F"}, {"acos", "F"}, {"atan", "F"},
    {"atan", "FF", "atan2"}, {"sinh", "F"}, {"cosh", "F"}, {"tanh", "F"},
    {"pow", "FF"}, {"exp", "F"}, {"log", "F"}, {"exp2", "F"}, {"log2", "F"}, {"sqrt", "F"}, {"inversesqrt", "F", "rsqrt"},
    {"abs", "I|F"}, {"sign", "I|F", "", BuiltIn::AsArgument}, {"floor", "F"}, {"ceil", "F"}, {"trunc", "F"}, {"round", "F"},
    {"roundEven", "F", "round"}, {"fract", "F", "frac"}, {"mod", "FF|Ff", "mod()"}, {"modf", "FO"},
    {"min", "II|Ii|UU|Uu|FF|Ff"}, {"max", "II|Ii|UU|Uu|FF|Ff"}, {"clamp", "III|Iii|UUU|Uuu|FFF|Fff"},
    {"mix", "FFF|FFf", "lerp"}, {"mix", "BBB|IIB|UUB|FFB", "?:"}, {"step", "FF|fF"}, {"smoothstep", "FFF|ffF"},
    {"isnan", "F"}, {"isinf", "F"}, {"fma", "FFF"}, {"ldexp", "FI"},
    {"floatBitsToInt", "F", "asint"}, {"floatBitsToUint", "F", "asuint"}, {"intBitsToFloat", "I", "asfloat"}, {"uintBitsToFloat", "U", "asfloat"},
    {"length", "F"}, {"distance", "FF"}, {"dot", "FF"}, {"cross", "33"}, {"normalize", "F"}, {"faceforward", "FFF"}, {"reflect", "FF"},
    {"refract", "FFf"}, {"matrixCompMult", "MM", "*"}, {"transpose", "M"}, {"determinant", "Q"},
    {"lessThan", ordered, "<", {}, true}, {"lessThanEqual", ordered, "<=", {}, true},
    {"greaterThan", ordered, ">", {}, true}, {"greaterThanEqual", ordered, ">=", {}, true},
    {"equal", "BB|II|UU|FF", "==", {}, true}, {"notEqual", "BB|II|UU|FF", "!=", {}, true},
    {"any", "B", "", {}, true}, {"all", "B", "", {}, true}, {"not", "B", "!", {}, true},
    {"bitCount", "I|U", "countbits", BuiltIn::Signed}, {"bitfieldReverse", "I|U", "reversebits", BuiltIn::AsArgument},
    {"findLSB", "I|U", "firstbitlow", BuiltIn::Signed}, {"findMSB", "I|U", "firstbithigh", BuiltIn::Signed},
    {"dFdx", "F", "ddx"}, {"dFdy", "F", "ddy"}, {"dFdxFine", "F", "ddx"}, {"dFdyFine", "F", "ddy"}, {"dFdxCoarse", "F", "ddx"},
    {"dFdyCoarse", "F", "ddy"}, {"fwidth", "F"},
});

/// A text is repeated for each size: $ is nothing or 2 to 4, and @ and # are 2 to 4.
const std::unordered_map<std::string_view, std::string_view>& library() {
    static const std::unordered_map<std::string_view, std::string_view> functions{
    {"asinh", "float$ asinh(float$ x) { return sign(x) * log(abs(x) + sqrt(x * x + 1)); }"},
    {"acosh", "float$ acosh(float$ x) { return log(x + sqrt(x * x - 1)); }"},
    {"atanh", "float$ atanh(float$ x) { return log((1 + x) / (1 - x)) / 2; }"},
    {"frexp", "float$ frexp(float$ x, out int$ exponent) { float$ e, m = frexp(x, e); exponent = e; return x < 0 ? -m : m; }"},
    {"outerProduct", "float@x# outerProduct(float# c, float@ r) { float@x# m; for (int n = 0; n < @; ++n) m[n] = c * r[n]; return m; }"},
    {"inverse", R"(
        float2x2 inverse(float2x2 m) { return float2x2(m._22, -m._12, -m._21, m._11) / determinant(m); }
        float3x3 inverse(float3x3 m) {
            return transpose(float3x3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) / determinant(m);
        }
        float4x4 inverse(float4x4 m) {
            float4x4 adjugate;
            for (int n = 0; n < 4; ++n) {
                float4 a = m[(n + 1) % 4], b = m[(n + 2) % 4], c = m[(n + 3) % 4];
                adjugate[n] = (n % 2 ? -1 : 1) * float4(dot(a.yzw, cross(b.yzw, c.yzw)), -dot(a.zwx, cross(b.zwx, c.zwx)),
                                                        dot(a.wxy, cross(b.wxy, c.wxy)), -dot(a.xyz, cross(b.xyz, c.xyz)));
            }
            return transpose(adjugate) / determinant(m);
        })"},
    {"bitfieldExtract", R"(
        int$ bitfieldExtract(int$ x, int first, int count) { return count > 0 ? x << (32 - first - count) >> (32 - count) : 0; }
        uint$ bitfieldExtract(uint$ x, int first, int count) { return count > 0 ? x << (32 - first - count) >> (32 - count) : 0; })"},
    {"bitfieldInsert", R"(
        uint$ bitfieldInsert(uint$ x, uint$ y, int first, int count) {
            uint mask = count > 0 ? ~0u >> (32 - count) << first : 0;
            return x & ~mask | y << first & mask;
        }
        int$ bitfieldInsert(int$ x, int$ y, int first, int count) { return bitfieldInsert((uint$)x, (uint$)y, first, count); })"},
    {"packHalf2x16", "uint packHalf2x16(float2 v) { uint2 h = f32tof16(asfloat(asuint(v) + 0xFFF + (asuint(v) >> 13 & 1))); return h.x | h.y << 16; }"},
    {"unpackHalf2x16", "float2 unpackHalf2x16(uint x) { return f16tof32(x >> uint2(0, 16) & 0xFFFF); }"},
    {"packUnorm2x16", "uint packUnorm2x16(float2 v) { return dot((uint2)round(saturate(v) * 65535), uint2(1, 1 << 16)); }"},
    {"unpackUnorm2x16", "float2 unpackUnorm2x16(uint x) { return (x >> uint2(0, 16) & 0xFFFF) / 65535.0; }"},
    {"packSnorm2x16", "uint packSnorm2x16(float2 v) { return dot((int2)round(clamp(v, -1, 1) * 32767) & 0xFFFF, int2(1, 1 << 16)); }"},
    {"unpackSnorm2x16", "float2 unpackSnorm2x16(uint x) { return max(((int)x << int2(16, 0) >> 16) / 32767.0, -1); }"},
    {"packUnorm4x8", "uint packUnorm4x8(float4 v) { return dot((uint4)round(saturate(v) * 255), 1u << uint4(0, 8, 16, 24)); }"},
    {"unpackUnorm4x8", "float4 unpackUnorm4x8(uint x) { return (x >> uint4(0, 8, 16, 24) & 255) / 255.0; }"},
    {"packSnorm4x8", "uint packSnorm4x8(float4 v) { return dot((int4)round(clamp(v, -1, 1) * 127) & 255, 1 << int4(0, 8, 16, 24)); }"},
    {"unpackSnorm4x8", "float4 unpackSnorm4x8(uint x) { return max(((int)x << int4(24, 16, 8, 0) >> 24) / 127.0, -1); }"},
    };
    return functions;
}
// clang-format on

std::string for_each_size(std::string text) {
    for (const char mark : {'$', '@', '#'}) {
        if (text.find(mark) == std::string::npos) continue;
        std::string all;
        for (const char size : std::string_view(mark == '$' ? " 234" : "234"))
            for (const char c : text) all += c == mark ? size : c;
        text = std::move(all);
    }
    return text;
}

}  // namespace

std::span<const BuiltIn> built_ins() { return table; }

std::string library_for(std::span<const syntax::Tokens> units) {
    auto wanted = library();
    std::string text;
    for (const syntax::Tokens& tokens : units)
        for (const syntax::Token& token : tokens)
            if (const auto function =
                    token.kind == syntax::Token::Name ? wanted.extract(token.text) : decltype(wanted)::node_type())
                text += for_each_size(std::string(function.mapped()));
    return text;
}

}  // namespace shd::glsl
