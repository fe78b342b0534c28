#include "syntax/builtin_types.h"

#include <unordered_map>

namespace shd::syntax {

std::optional<NumericName> numeric_type_name(std::string_view name) {
    static const std::unordered_map<std::string_view, Base> bases{
        {"float", Base::Float},  {"int", Base::Int},         {"uint", Base::Uint},       {"bool", Base::Bool},
        {"half", Base::Half},    {"double", Base::Float},    {"dword", Base::Uint},      {"FLOAT", Base::Float},
        {"DWORD", Base::Uint},   {"min16float", Base::Half}, {"min10float", Base::Half}, {"min16int", Base::Int},
        {"min12int", Base::Int}, {"min16uint", Base::Uint},
    };
    const auto take_count = [&]() -> unsigned {
        if (name.empty() || name.back() < '1' || name.back() > '4') return 0;
        const char digit = name.back();
        name.remove_suffix(1);
        return static_cast<unsigned>(digit - '0');
    };
    NumericName parsed;
    parsed.first = take_count();
    if (parsed.first != 0 && name.ends_with('x')) {
        name.remove_suffix(1);
        parsed.second = parsed.first;
        parsed.first = take_count();
        if (parsed.first == 0) return std::nullopt;
    }
    const auto base = bases.find(name);
    if (base == bases.end()) return std::nullopt;
    parsed.base = base->second;
    return parsed;
}

std::optional<NamedType> other_type_name(std::string_view name) {
    static const auto types = [] {
        std::unordered_map<std::string_view, NamedType> table;
        const auto add = [&](NamedType type, std::initializer_list<std::string_view> names) {
            for (const std::string_view spelling : names) table.emplace(spelling, type);
        };
        add(NamedType::Void, {"void"});
        add(NamedType::Vector, {"vector"});
        add(NamedType::Matrix, {"matrix"});
        add(NamedType::String, {"string"});
        add(NamedType::Sampler,
            {"sampler", "sampler1D", "sampler2D", "sampler3D", "samplerCUBE", "SamplerState", "sampler_state"});
        add(NamedType::Texture, {"texture", "Texture", "texture1D", "texture2D", "texture2d", "Texture2D"});
        add(NamedType::Volume, {"texture3D", "Texture3D"});
        add(NamedType::Line, {"Texture1D"});
        add(NamedType::Cube, {"textureCUBE", "TextureCube"});
        add(NamedType::Buffer, {"RWBuffer", "Buffer"});
        add(NamedType::Unsupported, {"SamplerComparisonState",
                                     "storage1D",
                                     "storage2D",
                                     "storage3D",
                                     "Texture1DArray",
                                     "Texture2DArray",
                                     "Texture2DMS",
                                     "Texture2DMSArray",
                                     "TextureCubeArray",
                                     "RWTexture1D",
                                     "RWTexture1DArray",
                                     "RWTexture2D",
                                     "RWTexture2DArray",
                                     "RWTexture3D",
                                     "StructuredBuffer",
                                     "RWStructuredBuffer",
                                     "AppendStructuredBuffer",
                                     "ConsumeStructuredBuffer",
                                     "ByteAddressBuffer",
                                     "RWByteAddressBuffer",
                                     "PixelShader",
                                     "VertexShader",
                                     "GeometryShader",
                                     "ComputeShader",
                                     "BlendState",
                                     "DepthStencilState",
                                     "RasterizerState"});
        return table;
    }();
    const auto found = types.find(name);
    return found == types.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace shd::syntax
