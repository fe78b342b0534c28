#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "semantics/checker.h"
#include "semantics/conversions.h"
#include "semantics/intrinsics.h"

namespace shd::semantics {
namespace {

/// Gives nothing if the arguments do not fit.
std::optional<uint64_t> call_cost(const Function& function, const std::vector<const Node*>& arguments,
                                  bool keeps_shapes) {
    const auto& parameters = function.parameters;
    if (arguments.size() > parameters.size()) return std::nullopt;
    if (arguments.size() < parameters.size() && parameters[arguments.size()].default_value == nullptr)
        return std::nullopt;
    uint64_t cost = 0;
    for (size_t n = 0; n < arguments.size(); ++n) {
        const Type& given = *arguments[n]->type;
        const Type& wanted = *parameters[n].type;
        if (parameters[n].is_in && !converts_implicitly(given, wanted)) return std::nullopt;
        if (parameters[n].is_out && !converts_implicitly(wanted, given)) return std::nullopt;
        if (keeps_shapes && given.size() > wanted.size()) return std::nullopt;
        const bool is_narrow = arguments[n]->variable != nullptr && arguments[n]->variable->is_narrow;
        cost += conversion_cost(given, wanted, parameters[n].is_narrow && !is_narrow);
    }
    return cost;
}

bool is_unsupported_intrinsic(std::string_view name) {
    constexpr std::array prefixes{"Interlocked", "EvaluateAttribute", "GetRenderTarget", "noise",
                                  "msad4",       "asdouble",          "printf",          "errorf",
                                  "abort"};
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](std::string_view prefix) { return name.starts_with(prefix); });
}

const Type* matrix_result(const Intrinsic& intrinsic, Base base, const std::vector<const Node*>& arguments) {
    const Type& left = *arguments[0]->type;
    if (intrinsic.name == "transpose")
        return left.kind == Type::Matrix ? matrix_type(base, left.columns, left.rows) : &left;
    const Type& right = *arguments[1]->type;
    if (right.kind != Type::Matrix) return left.kind == Type::Matrix ? vector_type(base, left.rows) : scalar_type(base);
    return left.kind == Type::Matrix ? matrix_type(base, left.rows, right.columns) : vector_type(base, right.columns);
}

/// Unlike operators, functions take the part that two matrices share, and never mix one with a vector.
const Type* common_argument_type(const Type& a, const Type& b) {
    if (a.kind != Type::Matrix && b.kind != Type::Matrix) return common_type(a, b);
    if (a.kind == Type::Vector || b.kind == Type::Vector) return nullptr;
    if (a.is_single() || b.is_single()) return common_type(a, b);
    return matrix_type(std::max(a.base, b.base), std::min(a.rows, b.rows), std::min(a.columns, b.columns));
}

bool suits_letter(const Type& given, char letter) {
    if (letter == 'S') return given.is_single();
    if (letter == '4' && given.kind == Type::Vector && given.size() == 1) return false;
    return given.kind != Type::Matrix || letter == 'T' || letter == 'O' || letter == 'M';
}

const Type* type_of_letter(char letter, const Type* generic) {
    switch (letter) {
    case '-': return void_type();
    case 's':
    case 'S': return scalar_type(generic->base);
    case 'b': return scalar_type(Base::Bool);
    case 'B': return generic->with_base(Base::Bool);
    case 'I': return generic->with_base(Base::Int);
    case 'U': return generic->with_base(Base::Uint);
    case 'F': return generic->with_base(Base::Float);
    default: return generic;
    }
}

}  // namespace

std::string Checker::type_list(std::span<const Node* const> arguments) const {
    std::vector<std::string> names;
    names.reserve(arguments.size());
    for (const Node* argument : arguments) names.push_back(spelt(*argument->type));
    return fmt::format("({})", fmt::join(names, ", "));
}

const Node* Checker::check_call(const Token& name, const Nodes& arguments) {
    const OverloadSets sets = look_up(functions_, name);
    if (!sets.empty() && !sets[0]->empty() && sets[0]->front()->owner != nullptr) {
        const Symbol* object = find({"this", name.location});
        if (object == nullptr || object->variable == nullptr)
            diagnostics_.fail(name.location, "'{}' is a method, so it needs an object before it", name.text);
        return with_this(name, name_of(*object->variable, name.location), {sets[0]}, arguments);
    }
    const bool is_intrinsic = find_intrinsic(name.text, arguments.size()) != nullptr;
    if (const Function* function = choose_overload(name, sets, arguments, is_intrinsic))
        return call(*function, name.location, arguments);
    if (name.is("mul") && arguments.size() == 2 &&
        (arguments[0]->type->kind == Type::Scalar || arguments[1]->type->kind == Type::Scalar))
        return apply("*", name.location, arguments);
    if (is_intrinsic) return apply(name.text, name.location, arguments);
    if (name.is("clip")) {
        require_count(name, arguments.size(), 1, 1);
        const Node* is_negative = apply("<", name.location, {arguments[0], literal(Base::Int, 0, name.location)});
        return &make(Node::Clip, void_type(), name.location, {apply("any", name.location, {is_negative})});
    }
    if (name.is("InterlockedAdd")) return check_interlocked_add(name, arguments);
    if (const Node* sample = check_texture_function(name, arguments)) return sample;
    if (is_unsupported_intrinsic(name.text)) diagnostics_.fail(name.location, "'{}' is not supported", name.text);
    const Symbol* symbol = find(name);
    const std::string_view twin = name.is("mod") ? "mod()" : translate_glsl(name.text);
    if (symbol == nullptr && dialect_.allows_some_glsl && find_intrinsic(twin, arguments.size()) != nullptr) {
        diagnostics_.warn(name.location, "'{}' is GLSL, so the host runs this shader only on OpenGL", name.text);
        return apply(twin, name.location, arguments);
    }
    if (dialect_.is_reshade && (name.text.starts_with("atomic") || syntax::to_lower(name.text).ends_with("barrier")))
        diagnostics_.fail(name.location, "'{}' is not supported: it serves compute shaders", name.text);
    if (symbol == nullptr) fail_unknown(name, "function");
    if (symbol->variable != nullptr) diagnostics_.fail(name.location, "'{}' is not a function", name.text);
    throw syntax::Failure{};
}

/// The first of the arguments is the object.
const Node* Checker::call_method(const Token& name, const Nodes& arguments) {
    for (const Type* type = arguments[0]->type; type != nullptr; type = type->element) {
        diagnostics_.use_budget(name.location, 1 + type->name.size() / 4);
        if (const auto found = functions_.find(fmt::format("{}::{}", type->name, name.text)); found != functions_.end())
            return with_this(name, arguments[0], {&found->second}, {arguments.begin() + 1, arguments.end()});
    }
    diagnostics_.fail(name.location, "'{}' has no method '{}'", arguments[0]->type->name, name.text);
}

/// A struct starts with the fields of its base, so an inherited method gets those.
const Node* Checker::with_this(const Token& name, const Node* object, const OverloadSets& sets, Nodes arguments) {
    if (const Type* owner = sets[0]->empty() ? nullptr : sets[0]->front()->owner) {
        const Type* type = object->type;
        for (; type != nullptr && type != owner; type = type->element) diagnostics_.use_budget(name.location);
        if (type == nullptr)
            diagnostics_.fail(name.location, "'{}' is no method of '{}'", name.text, object->type->name);
        arguments.insert(arguments.begin(), member_of(object, {.name = "", .type = owner, .semantic = ""}));
    }
    return call(*choose_overload(name, sets, arguments, false), name.location, arguments);
}

/// A function that is named like an intrinsic wins, unless it would cut an argument short or call itself. Of two that
/// fit as well, that of the inner namespace wins.
const Function* Checker::choose_overload(const Token& name, const OverloadSets& sets, const Nodes& arguments,
                                         bool has_fallback) {
    if (sets.empty()) return nullptr;
    const Function* best = nullptr;
    std::optional<std::pair<uint64_t, size_t>> lowest;
    bool is_tied = false;
    for (size_t depth = 0; depth < sets.size(); ++depth) {
        if (sets[depth]->empty()) throw syntax::Failure{};
        diagnostics_.use_budget(name.location,
                                sets[depth]->size() * (1 + arguments.size() + total_size(arguments) / 16));
        for (const Function* function : *sets[depth]) {
            const auto cost = has_fallback && function == context_.function
                                  ? std::nullopt
                                  : call_cost(*function, arguments, has_fallback);
            if (!cost || (lowest && std::pair(*cost, depth) > *lowest)) continue;
            is_tied = std::pair(*cost, depth) == lowest;
            lowest = {*cost, depth};
            best = function;
        }
    }
    const Function& first = *sets[0]->front();
    const size_t hidden = first.owner != nullptr ? 1 : 0;
    const auto written = [&] { return type_list(std::span(arguments).subspan(hidden)); };
    if (is_tied) diagnostics_.fail(name.location, "more than one '{}' fits {} equally well", name.text, written());
    if (best != nullptr || has_fallback) return best;
    if (sets.size() > 1 || sets[0]->size() > 1)
        diagnostics_.fail(name.location, "no '{}' takes {}", name.text, written());

    // With one candidate, the conversion that fails can be named.
    const auto required = static_cast<size_t>(std::ranges::count(first.parameters, nullptr, &Parameter::default_value));
    require_count(name, arguments.size() - hidden, required - hidden, first.parameters.size() - hidden);
    return &first;
}

const Node* Checker::call(const Function& function, Location at, const Nodes& arguments) {
    if (&function == context_.function)
        diagnostics_.fail(at, "'{}' calls itself, and shaders have no recursion", function.name);
    note_call(function);
    Nodes operands;
    for (const Parameter& parameter : function.parameters) {
        const Node* argument =
            operands.size() < arguments.size() ? arguments[operands.size()] : parameter.default_value;
        // A method may be called on any value, and then changes only a copy.
        const Variable* object = argument->variable;
        const bool is_copy = function.owner != nullptr && operands.empty() &&
                             (object == nullptr || object->is_const || object->storage == Variable::Uniform);
        operands.push_back(parameter.is_out && !is_copy ? reference(argument, parameter.type, parameter.is_in)
                                                        : convert(argument, parameter.type));
    }
    Node& node = make(Node::Call, function.result, at, std::move(operands));
    node.function = &function;
    return &node;
}

const Node* Checker::reference(const Node* target, const Type* type, bool is_read) {
    const Location at = target->location;
    // fxc lets an out argument be a cast variable, and converts on the way there and back.
    const Type* cast_to = target->type;
    if (target->kind == Node::Convert && target->operands[0]->type->size() == cast_to->size())
        target = target->operands[0];
    require_assignable(target);
    const Node* inwards = is_read ? convert(cast(&make(Node::Held, target->type, at), cast_to), type) : nullptr;
    const Node* outwards = cast(convert(&make(Node::Held, type, at), cast_to), target->type);
    return &make(Node::Reference, type, at, {target, inwards, outwards});
}

/// The T of an intrinsic's signature.
const Type* Checker::generic_type(const Intrinsic& intrinsic, Location at, const Nodes& arguments) {
    const Type* type = nullptr;
    for (size_t n = 0; n < arguments.size(); ++n) {
        const char letter = intrinsic.signature[n + 1];
        const Type* given = arguments[n]->type;
        const bool refuses_base = intrinsic.domain == Intrinsic::Bits
                                      ? given->base == Base::Bool
                                      : is_real(given->base) && (intrinsic.domain == Intrinsic::Integer ||
                                                                 intrinsic.domain == Intrinsic::Shift);
        const bool wants_matrix = intrinsic.name == "transpose" || intrinsic.name == "determinant";
        if (!given->is_numeric() || refuses_base || !suits_letter(*given, letter) ||
            (wants_matrix && given->kind == Type::Vector))
            diagnostics_.fail(arguments[n]->location, "'{}' cannot take '{}'", intrinsic.name, given->name);
        if (letter == 'O') continue;
        if (letter == 'M' || letter == 's' || letter == 'S') given = scalar_type(given->base);
        if (letter >= '2' && letter <= '4') given = vector_type(given->base, static_cast<uint32_t>(letter - '0'));
        const bool is_operator = std::isalpha(intrinsic.name[0]) == 0;
        type = type == nullptr ? given : (is_operator ? common_type : common_argument_type)(*type, *given);
        if (type == nullptr) diagnostics_.fail(at, "'{}' cannot take {}", intrinsic.name, type_list(arguments));
    }
    switch (intrinsic.domain) {
    case Intrinsic::Real: return is_real(type->base) ? type : type->with_base(Base::Float);
    case Intrinsic::Numeric:
    case Intrinsic::Integer: return type->with_base(std::max(type->base, Base::Int));
    case Intrinsic::Shift: return type->with_base(std::max(arguments[0]->type->base, Base::Int));
    case Intrinsic::Unsigned: return type->with_base(Base::Uint);
    case Intrinsic::Logical: return type->with_base(Base::Bool);
    default: return type;
    }
}

const Node* Checker::apply(std::string_view name, Location at, const Nodes& arguments) {
    const Intrinsic& intrinsic = *find_intrinsic(name, arguments.size());
    const std::string_view letters = intrinsic.signature.substr(1);
    require_count({name, at}, arguments.size(), letters.size(), letters.size());
    const Type* generic = generic_type(intrinsic, at, arguments);

    Nodes operands;
    for (const Node* argument : arguments) {
        const char letter = letters[operands.size()];
        if (letter == 'O') operands.push_back(reference(argument, generic, false));
        else
            operands.push_back(convert(
                argument, letter == 'M' ? argument->type->with_base(generic->base) : type_of_letter(letter, generic)));
    }
    const char result = intrinsic.signature[0];
    const Type* type = result == '?'   ? matrix_result(intrinsic, generic->base, operands)
                       : result == '4' ? vector_type(generic->base, 4)
                                       : type_of_letter(result, generic);
    Node& node = make(Node::Operation, type, at, std::move(operands));
    node.intrinsic = &intrinsic;
    return &node;
}

void Checker::require_count(const Token& name, size_t given, size_t least, size_t most) {
    if (given >= least && given <= most) return;
    diagnostics_.fail(name.location, "'{}' takes {}{} argument{}, not {}", name.text,
                      least < most ? fmt::format("{} to ", least) : "", most, most == 1 ? "" : "s", given);
}

}  // namespace shd::semantics
