#pragma once

#include <deque>
#include <variant>
#include <vector>

#include "syntax/lexer.h"

/// The source as written. Names are not resolved and nothing has a type yet.
namespace shd::ast {

using syntax::Token;
struct Declaration;
struct Expr;
struct Function;

enum Modifier : unsigned {
    Const = 1 << 0,
    Static = 1 << 1,
    Uniform = 1 << 2,
    Extern = 1 << 3,
    In = 1 << 4,
    Out = 1 << 5,
    Precise = 1 << 6,
    RowMajor = 1 << 7,
    ColumnMajor = 1 << 8,
    Shared = 1 << 9,
    Volatile = 1 << 10,
    Inline = 1 << 11,
    Interpolation = 1 << 12,
    Normalised = 1 << 13,
    Flat = 1 << 14,     ///< comes with Interpolation
    Varying = 1 << 15,  ///< in older GLSL: out of the vertex shader, and into the fragment shader
};

struct TypeName {
    unsigned modifiers = 0;
    Token name;
    bool is_unsigned = false;
    const TypeName* element = nullptr;    ///< in angle brackets
    std::vector<const Expr*> sizes;       ///< in angle brackets, after the element
    std::vector<const Expr*> dimensions;  ///< in GLSL, as in float[3]
    bool defines_struct = false;
    const TypeName* base = nullptr;
    std::vector<const Declaration*> fields;
    std::vector<const Function*> methods;
};

struct Expr {
    enum Kind : uint8_t {
        Literal,  ///< a number, a string, true or false
        Name,
        Member,     ///< operands[0].token
        Index,      ///< operands[0][operands[1]]
        Call,       ///< token(operands...)
        Method,     ///< operands[0].token(operands[1]...)
        Construct,  ///< type(operands...)
        Array,      ///< type[operands[0]](operands[1]...), as in GLSL; the length may be null
        Cast,       ///< (type[operands[1]]...) operands[0]
        Prefix,
        Postfix,
        Binary,  ///< also the comma
        Assign,  ///< also += and its kin
        Conditional,
        List,  ///< {operands...}
    };

    Kind kind = Literal;
    Token token;
    std::vector<const Expr*> operands;
    const TypeName* type = nullptr;
};

/// `name = value;` in a sampler, a texture or a pass. What the value means depends on the name.
struct State {
    Token name;
    syntax::Tokens value;
};

struct Declarator {
    Token name;
    std::vector<const Expr*> dimensions;  ///< null for []
    Token semantic;
    Token binding;  ///< what stands in register()
    std::vector<const Declaration*> annotations;
    const Expr* initialiser = nullptr;
    std::vector<State> states;
};

struct Declaration {
    bool is_typedef = false;
    const TypeName* type = nullptr;  ///< an annotation may have none
    std::vector<Declarator> declarators;
};

struct Attribute {
    Token name;
    std::vector<const Expr*> arguments;
};

struct Stmt {
    enum Kind : uint8_t { Block, Declare, Evaluate, If, For, While, Do, Switch, Break, Continue, Return, Discard };

    /// A branch of an else-if chain, or a label of a switch. `else` and `default` have no test.
    struct Arm {
        Token token;
        const Expr* test = nullptr;
        const Stmt* body = nullptr;
    };

    Kind kind = Block;
    Token token;
    std::vector<Attribute> attributes;
    std::vector<const Stmt*> statements;  ///< of a block
    const Declaration* declaration = nullptr;
    const Expr* value = nullptr;  ///< evaluated, returned, switched on or tested by a loop
    std::vector<Arm> arms;
    const Stmt* start = nullptr;
    const Expr* step = nullptr;
    const Stmt* body = nullptr;
};

struct Function {
    std::vector<Attribute> attributes;
    const TypeName* result = nullptr;
    Token name;
    std::vector<const Declaration*> parameters;
    Token semantic;
    const Stmt* body = nullptr;  ///< null in a prototype
};

struct ConstantBuffer {
    Token name;
    Token binding;
    std::vector<const Declaration*> members;
};

struct PassDeclaration {
    Token token;
    std::string_view name;
    std::vector<const Declaration*> annotations;
    const Expr* vertex_shader = nullptr;  ///< a call
    const Expr* pixel_shader = nullptr;
    std::vector<State> states;
};

struct Technique {
    Token token;
    std::string_view name;
    std::vector<const Declaration*> annotations;
    std::vector<PassDeclaration> passes;
};

struct Item {
    std::variant<const Declaration*, Function, ConstantBuffer, Technique> what;
    std::string_view prefix;  ///< of its namespace, such as "A::B::"
};

/// Owns every node, side by side, so that freeing a deep tree needs no recursion.
struct Unit {
    std::vector<Item> items;
    std::deque<Expr> expressions;
    std::deque<Stmt> statements;
    std::deque<TypeName> type_names;
    std::deque<Declaration> declarations;
    std::deque<Function> methods;
    std::deque<std::string> qualified_names;
};

}  // namespace shd::ast
