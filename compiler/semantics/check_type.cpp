#include <algorithm>
#include <unordered_set>

#include "semantics/checker.h"
#include "semantics/emitter.h"

namespace shd::semantics {

using syntax::NamedType;

const Type* Checker::resolve(const ast::TypeName& name) {
    const syntax::RecursionGuard recursion(diagnostics_, name.name.location);
    module_.is_precise |= (name.modifiers & ast::Precise) != 0;
    if (name.defines_struct) return resolve_struct(name);
    const Location at = name.name.location;
    const Symbol* symbol = find(name.name);
    const auto numeric = syntax::numeric_type_name(name.name.text);
    const auto other = numeric ? std::nullopt : syntax::other_type_name(name.name.text);

    const Type* type = nullptr;
    if (symbol != nullptr && symbol->type != nullptr) type = symbol->type;
    else if (numeric && numeric->second != 0) type = matrix_type(numeric->base, numeric->first, numeric->second);
    else if (numeric)
        type = numeric->first != 0 ? vector_type(numeric->base, numeric->first) : scalar_type(numeric->base);
    else if (other) type = resolve_built_in(name, *other);
    else if (const std::string lower = syntax::to_lower(name.name.text);
             symbol == nullptr && (lower == "vector" || lower == "matrix"))
        type = resolve_built_in(name, *syntax::other_type_name(lower));
    else if (dialect_.is_reshade && name.name.is("storage")) type = resolve_built_in(name, NamedType::Unsupported);
    else if (symbol == nullptr) fail_unknown(name.name, "type");
    else if (symbol->variable != nullptr) diagnostics_.fail(at, "'{}' is a variable, not a type", name.name.text);
    else throw syntax::Failure{};

    if (name.name.text.starts_with("double")) diagnostics_.warn(at, "'double' is computed as 'float'");
    const Type* innermost = type;
    for (; innermost->kind == Type::Array; innermost = innermost->element) diagnostics_.use_budget(at);
    if ((name.modifiers & (ast::RowMajor | ast::ColumnMajor)) != 0 && innermost->kind != Type::Matrix)
        diagnostics_.error(at, "only a matrix can be row_major or column_major");
    if (!name.is_unsigned) return type;
    if (!numeric || is_real(type->base) || type->base == Base::Bool)
        diagnostics_.fail(at, "'{}' cannot be unsigned", type->name);
    return type->with_base(Base::Uint);
}

const Type* Checker::resolve_built_in(const ast::TypeName& name, NamedType kind) {
    const Location at = name.name.location;
    if (kind == NamedType::Unsupported)
        diagnostics_.fail(at, "'{}' is not supported{}", name.name.text,
                          name.name.text.starts_with("storage") ? ": it serves compute shaders" : "");
    const Type* element = name.element != nullptr ? resolve(*name.element) : nullptr;
    if (kind == NamedType::Vector || kind == NamedType::Matrix) {
        const size_t count = kind == NamedType::Vector ? 1 : 2;
        if (element != nullptr && (element->kind != Type::Scalar || name.sizes.size() != count))
            diagnostics_.fail(at, "expected {}",
                              count == 1 ? "vector<scalar type, size>" : "matrix<scalar type, rows, columns>");
        std::array<uint32_t, 2> sizes{4, 4};
        for (size_t n = 0; n < name.sizes.size(); ++n) {
            const int64_t size = constant_integer(*name.sizes[n], "a size");
            if (size < 1 || size > 4)
                diagnostics_.fail(name.sizes[n]->token.location, "a size here is 1 to 4, not {}", size);
            sizes[n] = static_cast<uint32_t>(size);
        }
        const Base base = element != nullptr ? element->base : Base::Float;
        return count == 1 ? vector_type(base, sizes[0]) : matrix_type(base, sizes[0], sizes[1]);
    }
    if (kind >= NamedType::Line && kind <= NamedType::Cube) {
        if (element != nullptr && (element->kind > Type::Vector || (dialect_.is_reshade && !is_real(element->base))))
            diagnostics_.fail(at, "a texture cannot hold '{}'", element->name);
        return tree_.types.object(
            Type::Texture, element != nullptr ? element : vector_type(Base::Float, 4),
            static_cast<Dimensions>(1 + static_cast<int>(kind) - static_cast<int>(NamedType::Line)));
    }
    if (kind == NamedType::Buffer) {
        if (element == nullptr || !element->is_single() || kind_of(element->base) != ir::Kind::Int)
            diagnostics_.fail(at, "buffers of anything but uint or int are not supported");
        return tree_.types.object(Type::Buffer, element, Dimensions::Line);
    }
    if (kind == NamedType::Sampler && element != nullptr && dialect_.is_reshade) {
        if (element->kind > Type::Vector || !is_real(element->base))
            diagnostics_.fail(at, "samplers of '{}' are not supported", element->name);
        return tree_.types.object(Type::Sampler, element->size() < 4 ? element : nullptr);
    }
    if (element != nullptr) diagnostics_.fail(at, "'{}' takes nothing in angle brackets", name.name.text);
    return kind == NamedType::Void ? void_type()
                                   : tree_.types.object(kind == NamedType::String ? Type::String : Type::Sampler);
}

const Type* Checker::resolve_struct(const ast::TypeName& name) {
    std::vector<Field> fields;
    const Type* base = nullptr;
    const bool is_sound = attempt([&] {
        if (name.base != nullptr) {
            base = resolve(*name.base);
            if (base->kind != Type::Struct)
                diagnostics_.fail(name.base->name.location, "a struct cannot inherit from '{}'", base->name);
            fields = base->fields;
        }
        size_t size = 0;
        std::unordered_set<std::string_view> names;
        for (const Field& inherited : fields) {
            diagnostics_.use_budget(name.name.location, 4 + inherited.type->size());
            size += inherited.type->size();
            names.insert(inherited.name);
        }
        for (const ast::Declaration* declaration : name.fields) {
            allow_modifiers(*declaration->type, ast::Interpolation | ast::Const, "a field");
            const Type* type = resolve(*declaration->type);
            for (const ast::Declarator& field : declaration->declarators) {
                const Location at = field.name.location;
                if (type->kind == Type::Void) diagnostics_.fail(at, "a field cannot be void");
                if (field.initialiser != nullptr) diagnostics_.fail(at, "a field cannot have an initialiser");
                if (!names.insert(field.name.text).second)
                    diagnostics_.fail(at, "there is already a field '{}'", field.name.text);
                fields.push_back({field.name.text, with_dimensions(type, field.dimensions, at), field.semantic.text,
                                  (declaration->type->modifiers & ast::Flat) != 0});
                size += fields.back().type->size();
                diagnostics_.use_budget(at, fields.back().type->size());
                if (size > limits::components)
                    diagnostics_.fail(at, "the struct is larger than the limit of {} components", limits::components);
            }
        }
    });
    const Type* type = is_sound ? tree_.types.structure(qualified(name.name), base, std::move(fields)) : nullptr;
    if (!name.name.text.empty()) declare(name.name, {nullptr, type});
    if (!is_sound) throw syntax::Failure{};
    if (!name.methods.empty()) check_methods(name, *type);
    return type;
}

const Type* Checker::with_dimensions(const Type* type, std::span<const ast::Expr* const> dimensions, Location at) {
    for (auto dimension = dimensions.rbegin(); dimension != dimensions.rend(); ++dimension) {
        if (*dimension == nullptr) diagnostics_.fail(at, "this array needs a size");
        type = array_of(type, constant_integer(**dimension, "the size of an array"), (*dimension)->token.location);
    }
    return type;
}

const Type* Checker::array_of(const Type* element, int64_t length, Location at) {
    if (length < 1) diagnostics_.fail(at, "the size of an array must be positive, not {}", length);
    if (length * std::max(element->size(), 1U) > limits::components)
        diagnostics_.fail(at, "the array is larger than the limit of {} components", limits::components);
    diagnostics_.use_budget(at, length * std::max(element->size(), 1U) + element->name.size() / 8);
    return tree_.types.array(element, static_cast<uint32_t>(length));
}

int64_t Checker::constant_integer(const ast::Expr& expr, std::string_view what) {
    const Node* value = check(expr);
    const auto words =
        value->type->is_single() ? constant_value(*as_integer(value), module_, diagnostics_) : std::nullopt;
    if (!words) diagnostics_.fail(expr.token.location, "{} must be a constant integer", what);
    return static_cast<int32_t>(words->front());
}

void Checker::allow_modifiers(const ast::TypeName& name, unsigned allowed, std::string_view where) {
    constexpr std::array<std::pair<unsigned, std::string_view>, 10> words{{
        {ast::Const, "const"},
        {ast::Static, "static"},
        {ast::Uniform, "uniform"},
        {ast::Extern, "extern"},
        {ast::Out, "out"},
        {ast::In, "in"},
        {ast::Shared, "shared"},
        {ast::Volatile, "volatile"},
        {ast::Inline, "inline"},
        {ast::Interpolation, "interpolated"},
    }};
    for (const auto& [modifier, word] : words)
        if ((name.modifiers & modifier & ~allowed) != 0)
            diagnostics_.error(name.name.location, "{} cannot be {}", where, word);
}

bool Checker::is_const(const ast::TypeName& name) const {
    const Symbol* symbol = find(name.name);
    return (name.modifiers & ast::Const) != 0 || (symbol != nullptr && symbol->is_const_type);
}

}  // namespace shd::semantics
