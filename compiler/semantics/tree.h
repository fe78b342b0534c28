#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "semantics/types.h"
#include "syntax/source.h"

/// The checked program: names are resolved, and every conversion is spelt out.
namespace shd::semantics {

using syntax::Location;
struct Function;
struct Intrinsic;
struct Node;

/// The emitter keeps the ids below this for flags of its own.
constexpr uint32_t first_variable_id = 5;

struct Variable {
    enum Storage : uint8_t { Local, Static, Uniform };

    std::string_view name;
    const Type* type = nullptr;
    uint32_t id = 0;
    Storage storage = Local;
    bool is_const = false;
    bool is_used = false;
    bool is_narrow = false;      ///< as min16int is, which has 32 bits here and matters only to overloads
    bool is_host_value = false;  ///< a predeclared uniform, which has no default
    const Node* initialiser = nullptr;
    /// For each component of a uniform: its offset in the uniform block, or its object's number.
    std::vector<uint32_t> words{};
};

/// An object's number is one more than its index in the module, so that an unset one shows.
constexpr uint32_t first_object = 1;

/// A sampler can stand for its texture. An operand in brackets may be null.
enum class TextureOp : uint8_t {
    Sample,  ///< (texture), sampler, place, (offset), and what `Lod` takes
    Gather,  ///< the same; `number` is the channel
    Fetch,   ///< texture or buffer, position with or without a level, (offset)
    Size,  ///< texture or buffer, (level), and references for the sizes and the number of levels, or else it gives them
    Count,  ///< buffer, index, amount
};

/// How a sample chooses its level of detail. A level or a bias that is no operand is the last component of the place.
enum class Lod : uint8_t { Implicit, Explicit, Biased, Gradients };

struct Node {
    enum Kind : uint8_t {
        Literal,  ///< `number` holds the bits
        Name,
        Slice,    ///< the components of the operand from `number` on
        Pick,     ///< the components `sources` of the operand
        Index,    ///< operands[0][operands[1]], where the index is not a constant
        Convert,  ///< as Pick, and changes their bases
        Concatenate,
        Operation,  ///< an operator or an intrinsic
        Choose,     ///< ?:
        Branch,     ///< the same, but it runs only the side that it chooses, by way of `result`
        Comma,
        Call,
        Texture,      ///< `texture_op`
        Clip,         ///< discards where the bool operand holds
        Assign,       ///< target, and a value in which Held is the target's old value
        AssignAfter,  ///< the same, but gives the old value
        Reference,    ///< an out argument: target, Held target as the parameter (or null), Held parameter as the target
        Held,
    };

    Kind kind = Literal;
    const Type* type = nullptr;
    Location location;
    std::vector<const Node*> operands{};
    bool is_constant = false;  ///< known without running anything
    bool has_effects = false;  ///< or may have
    TextureOp texture_op = TextureOp::Sample;
    Dimensions dimensions = Dimensions::Plane;
    Lod lod = Lod::Implicit;
    uint32_t number = 0;
    std::vector<uint32_t> sources{};
    Variable* variable = nullptr;  ///< of a name, or the one that a slice, pick or index is part of
    const Variable* result = nullptr;
    const Function* function = nullptr;
    const Intrinsic* intrinsic = nullptr;
};

struct Statement {
    enum Kind : uint8_t { Block, Declare, Evaluate, If, Loop, Switch, Break, Continue, Return, Discard };
    enum Unrolling : uint8_t { IfSmall, Never, IfPossible };

    /// A branch, or a label of a switch. `else` and `default` have no test.
    struct Arm {
        const Node* test = nullptr;
        const Statement* body = nullptr;
    };

    Kind kind = Block;
    Location location;
    bool falls_through = true;
    std::vector<const Statement*> statements{};
    std::vector<const Variable*> locals{};  ///< whose scope ends with this statement
    const Variable* variable = nullptr;
    const Node* value = nullptr;  ///< evaluated, returned, switched on or tested by a loop
    std::vector<Arm> arms{};
    const Statement* body = nullptr;
    const Node* step = nullptr;
    bool tests_last = false;
    Unrolling unrolling = IfSmall;
};

struct Parameter {
    std::string_view name;
    Location location;
    const Type* type = nullptr;
    bool is_in = true;
    bool is_out = false;
    bool is_uniform = false;
    bool is_flat = false;
    bool is_narrow = false;
    std::string_view semantic;
    const Node* default_value = nullptr;
    const Variable* variable = nullptr;
};

struct Function {
    std::string_view name;  ///< qualified
    Location location;
    const Type* result = nullptr;
    std::string_view semantic;
    std::vector<Parameter> parameters;
    const Type* owner = nullptr;  ///< of a method that is not static, whose first parameter is `this`
    const Variable* result_variable = nullptr;
    const Statement* body = nullptr;
    bool is_predeclared = false;  ///< so the user may define it again
    bool returns_alpha = false;   ///< some `return` gives more than a scalar or three components

    std::string parameter_types() const {
        std::string text;
        for (const Parameter& parameter : parameters) text += (text.empty() ? "" : ", ") + parameter.type->name;
        return text;
    }
};

/// A function as a pass calls it.
struct Entry {
    const Function* function = nullptr;
    std::vector<const Node*> arguments;   ///< for uniform parameters; null for the others
    std::vector<Parameter> interface {};  ///< globals that are its inputs and outputs, as in GLSL
};

struct PassEntries {
    std::optional<Entry> vertex;
    Entry pixel;
};

struct Tree {
    Types types;
    std::deque<Variable> variables;
    std::deque<Node> nodes;
    std::deque<Statement> statements;
    std::deque<Function> functions;
    std::vector<const Variable*> globals;  ///< in order of initialisation, static locals among them
    std::vector<PassEntries> passes;
    std::deque<std::string> qualified_names;
};

}  // namespace shd::semantics
