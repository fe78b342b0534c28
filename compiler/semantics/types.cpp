#include "semantics/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace shd::semantics {
namespace {

/// The scalar, the vectors and the matrices of one base.
class Family {
public:
    Family(Base base, const std::string& name) {
        describe(scalar, Type::Scalar, base, 1, 1, name);
        for (uint32_t n = 1; n <= 4; ++n) {
            describe(vectors[n - 1], Type::Vector, base, 1, n, fmt::format("{}{}", name, n));
            for (uint32_t m = 1; m <= 4; ++m)
                describe(matrices[n - 1][m - 1], Type::Matrix, base, n, m, fmt::format("{}{}x{}", name, n, m));
        }
    }

    Type scalar;
    std::array<Type, 4> vectors;
    std::array<std::array<Type, 4>, 4> matrices;

private:
    void describe(Type& type, Type::Class kind, Base base, uint32_t rows, uint32_t columns,
                  const std::string& name) const {
        type = {kind, base, rows, columns, 0, nullptr, {}, name, {}, {}};
        for (uint32_t n = 0; n < rows * columns; ++n)
            type.components.push_back({&scalar, static_cast<uint8_t>(n % columns), static_cast<uint8_t>(columns)});
    }
};

const Family& family(Base base) {
    static const std::array<Family, 5> families{
        {{Base::Bool, "bool"}, {Base::Int, "int"}, {Base::Uint, "uint"}, {Base::Half, "half"}, {Base::Float, "float"}}};
    return families[static_cast<size_t>(base)];
}

}  // namespace

const Type* scalar_type(Base base) { return &family(base).scalar; }
const Type* vector_type(Base base, uint32_t size) { return &family(base).vectors[size - 1]; }
const Type* matrix_type(Base base, uint32_t rows, uint32_t columns) {
    return &family(base).matrices[rows - 1][columns - 1];
}
const Type* swizzle_type(Base base, uint32_t size) { return size == 1 ? scalar_type(base) : vector_type(base, size); }

const Type* void_type() {
    static const Type nothing{Type::Void, Base::Int, 1, 1, 0, nullptr, {}, "void", {}, {}};
    return &nothing;
}

bool Type::holds_objects() const {
    return !is_numeric() &&
           std::any_of(components.begin(), components.end(), [](Component c) { return !c.type->is_numeric(); });
}

const Type* Type::with_base(Base other) const {
    return kind == Scalar   ? scalar_type(other)
           : kind == Vector ? vector_type(other, columns)
                            : matrix_type(other, rows, columns);
}

const Type* Types::array(const Type* element, uint32_t length) {
    const Type*& known = arrays_[{element, length}];
    if (known != nullptr) return known;
    Type& type = types_.emplace_back();
    type.kind = Type::Array;
    type.element = element;
    type.length = length;
    type.name = element->name;
    type.name.insert(std::min(type.name.find('['), type.name.size()), '[' + std::to_string(length) + ']');
    for (uint32_t n = 0; n < length; ++n)
        type.components.insert(type.components.end(), element->components.begin(), element->components.end());
    return known = &type;
}

const Type* Types::object(Type::Class kind, const Type* element, Dimensions dimensions) {
    const Type*& known = objects_[{element, kind, dimensions}];
    if (known != nullptr) return known;
    Type& type = types_.emplace_back();
    type.kind = kind;
    type.element = element;
    type.dimensions = dimensions;
    constexpr std::array textures{"Texture1D", "Texture2D", "Texture3D", "TextureCube"};
    type.name = kind == Type::Sampler  ? "sampler"
                : kind == Type::String ? "string"
                : kind == Type::Buffer ? "RWBuffer"
                                       : textures[static_cast<size_t>(dimensions) - 1];
    if (element != nullptr && element != vector_type(Base::Float, 4)) type.name += '<' + element->name + '>';
    type.components = {{&type}};
    return known = &type;
}

const Type* Types::structure(std::string_view name, const Type* base, std::vector<Field> fields) {
    Type& type = types_.emplace_back();
    type.kind = Type::Struct;
    type.element = base;
    type.name = name.empty() ? "struct" : name;
    type.fields = std::move(fields);
    for (Field& field : type.fields) {
        field.offset = type.size();
        type.components.insert(type.components.end(), field.type->components.begin(), field.type->components.end());
    }
    return &type;
}

}  // namespace shd::semantics
