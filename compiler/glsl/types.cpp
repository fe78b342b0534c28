#include "glsl/types.h"

#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "syntax/names.h"

namespace shd::glsl {
namespace {

constexpr std::array<std::string_view, 4> sampler_names{"sampler1D", "sampler2D", "sampler3D", "samplerCube"};

}  // namespace

const Type* plain_type(std::string_view name) {
    static const auto types = [] {
        std::unordered_map<std::string, const Type*> table{{"void", semantics::void_type()}};
        for (const Base base : {Base::Bool, Base::Int, Base::Uint, Base::Float})
            for (uint32_t size = 1; size <= 4; ++size)
                table[spelling(*swizzle_type(base, size))] = swizzle_type(base, size);
        for (uint32_t columns = 2; columns <= 4; ++columns) {
            table[fmt::format("mat{}", columns)] = matrix_type(Base::Float, columns, columns);
            for (uint32_t rows = 2; rows <= 4; ++rows)
                table[fmt::format("mat{}x{}", columns, rows)] = matrix_type(Base::Float, columns, rows);
        }
        return table;
    }();
    constexpr size_t longest = std::string_view("mat4x4").size();
    const auto found = name.size() <= longest ? types.find(std::string(name)) : types.end();
    return found != types.end() ? found->second : nullptr;
}

std::optional<semantics::Dimensions> sampler_dimensions(std::string_view name) {
    const auto* const found = std::ranges::find(sampler_names, name);
    if (found == sampler_names.end()) return std::nullopt;
    return static_cast<semantics::Dimensions>(found - sampler_names.begin() + 1);
}

bool is_built_in_type(std::string_view name) {
    constexpr std::array<std::string_view, 14> others{"double",          "dvec2",
                                                      "dvec3",           "dvec4",
                                                      "isampler2D",      "usampler2D",
                                                      "isampler3D",      "usampler3D",
                                                      "sampler2DRect",   "sampler2DArray",
                                                      "image2D",         "image3D",
                                                      "sampler2DShadow", "samplerExternalOES"};
    return plain_type(name) != nullptr || sampler_dimensions(name) || std::ranges::count(others, name) > 0;
}

std::string spelling(const Type& type) {
    switch (type.kind) {
    case Type::Vector:
        return fmt::format("{}vec{}", std::array{"b", "i", "u", "", ""}[static_cast<size_t>(type.base)], type.columns);
    case Type::Matrix:
        return type.rows == type.columns ? fmt::format("mat{}", type.rows)
                                         : fmt::format("mat{}x{}", type.rows, type.columns);
    case Type::Sampler: return std::string(sampler_names[static_cast<size_t>(type.dimensions) - 1]);
    case Type::Array: {
        std::string lengths;
        const Type* element = &type;
        for (; element->kind == Type::Array; element = element->element)
            lengths += fmt::format("[{}]", element->length);
        return spelling(*element) + lengths;
    }
    default: return std::string(syntax::unqualified(type.name));
    }
}

std::optional<unsigned> conversion_rank(const Type& from, const Type& to) {
    if (&from == &to) return 0;
    if (!from.is_numeric() || !to.is_numeric() || from.with_base(to.base) != &to || from.base == Base::Bool ||
        from.base > to.base)
        return std::nullopt;
    return 1;
}

}  // namespace shd::glsl
