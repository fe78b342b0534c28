#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "ir/ops.h"
#include "syntax/builtin_types.h"

namespace shd::semantics {

using syntax::Base;
struct Type;

/// Of a texture. A buffer is a line.
enum class Dimensions : uint8_t { Line = 1, Plane, Volume, Cube };

/// How many coordinates it takes.
inline uint32_t axes_of(Dimensions dimensions) { return std::min(static_cast<uint32_t>(dimensions), 3U); }

struct Field {
    std::string_view name;
    const Type* type = nullptr;
    std::string_view semantic;
    bool is_flat = false;  ///< it is not interpolated
    uint32_t offset = 0;
};

/// Every value is a flat list of these. Matrices go row by row. An object is one component that
/// holds its number, so objects travel through structs and calls as numbers do.
struct Component {
    const Type* type = nullptr;  ///< a scalar or an object
    uint8_t column = 0;          ///< its place in the vector or matrix row that it belongs to
    uint8_t columns = 1;
};

/// Types are compared by address.
struct Type {
    enum Class : uint8_t { Scalar, Vector, Matrix, Array, Struct, Sampler, Texture, Buffer, String, Void };

    Class kind = Void;
    Base base = Base::Int;
    uint32_t rows = 1;
    uint32_t columns = 1;
    uint32_t length = 0;            ///< of an array
    const Type* element = nullptr;  ///< of an array or an object; for a struct, its base
    Dimensions dimensions = Dimensions::Plane;
    std::string name;
    std::vector<Field> fields;
    std::vector<Component> components;

    uint32_t size() const { return static_cast<uint32_t>(components.size()); }
    bool is_numeric() const { return kind <= Matrix; }
    bool is_single() const { return is_numeric() && size() == 1; }
    /// A scalar, a vector, or a matrix of one row or one column.
    bool is_linear() const { return is_numeric() && (rows == 1 || columns == 1); }
    bool holds_objects() const;
    const Type* with_base(Base other) const;
};

inline bool is_real(Base base) { return base >= Base::Half; }
inline ir::Kind kind_of(Base base) {
    return is_real(base) ? ir::Kind::Float : base == Base::Bool ? ir::Kind::Bool : ir::Kind::Int;
}

const Type* scalar_type(Base base);
const Type* vector_type(Base base, uint32_t size);
const Type* matrix_type(Base base, uint32_t rows, uint32_t columns);
/// A scalar for a size of 1, else a vector.
const Type* swizzle_type(Base base, uint32_t size);
const Type* void_type();

/// Owns the types that one source makes.
class Types {
public:
    const Type* array(const Type* element, uint32_t length);
    const Type* object(Type::Class kind, const Type* element = nullptr, Dimensions dimensions = Dimensions::Plane);
    /// Lays the fields out.
    const Type* structure(std::string_view name, const Type* base, std::vector<Field> fields);

private:
    std::deque<Type> types_;
    std::map<std::pair<const Type*, uint32_t>, const Type*> arrays_;
    std::map<std::tuple<const Type*, Type::Class, Dimensions>, const Type*> objects_;
};

}  // namespace shd::semantics
