#pragma once

#include <unordered_map>

#include "semantics/completion.h"
#include "semantics/module.h"
#include "semantics/tree.h"
#include "syntax/ast.h"
#include "syntax/cursor.h"

namespace shd::semantics {

/// What the caller asks of a source, and the liberties that its host takes with the language.
struct Dialect {
    std::string entry;      ///< wins over any technique
    std::string technique;  ///< or several, with commas between them; else the first one
    std::string default_entry = "main";
    bool checks_only_called_functions = false;
    bool allows_some_glsl = false;  ///< a few functions, and the constructors of arrays
    bool is_reshade = false;
    bool y_is_up = false;      ///< for samplers, and for the inputs of GLSL
    std::string projection{};  ///< if vertices come in pixels: the uniform matrix that takes them to clip space
    /// The entry is no shader: its program reads its inputs as arguments and stores its outputs, a component to a
    /// plane. Without an entry there is one pass, with no program.
    bool is_function = false;
    std::optional<std::string> parameter_types{};  ///< of the entry, if not the last of its name
    bool is_snippet = false;                       ///< `return` may give three components, or nothing
    std::string snippet_globals{};
    bool may_relax = false;  ///< to functions that are faster, within the same bounds, unless the source says `precise`
    bool seeks_cursor = false;  ///< the compilation ends by throwing `ReachedCursor`, if it can
};

/// Resolves names and types, builds the checked tree, and describes the globals in the module.
/// After an error it goes on with the next statement; names whose declarations failed stay silent.
/// It has the rules of HLSL, and what is virtual is what another language decides otherwise.
class Checker {
public:
    Checker(Tree& tree, Module& module, const Dialect& dialect, syntax::Diagnostics& diagnostics)
        : tree_(tree), module_(module), dialect_(dialect), diagnostics_(diagnostics) {}

    virtual ~Checker() = default;

    /// These are not the user's, who may declare their names again.
    void predeclare(std::span<const ast::Item> items);
    /// The user's, and then the passes.
    void check(std::span<const ast::Item> items, Location end);
    /// Throws `ReachedCursor` with all that is in scope.
    [[noreturn]] void complete_name(ReachedCursor::Source source) const;

protected:
    /// For another language to go on from what has been predeclared.
    Checker(Checker&&) = default;

    using Token = syntax::Token;
    using Nodes = std::vector<const Node*>;
    using Overloads = std::vector<Function*>;  ///< there are none if a declaration failed
    using OverloadSets = std::vector<const Overloads*>;

    /// Those of the host and of the user. Their names are qualified.
    static constexpr size_t global_scopes = 2;

    /// With neither a variable nor a type, its declaration failed.
    struct Symbol {
        Variable* variable = nullptr;
        const Type* type = nullptr;
        bool is_const_type = false;
        bool counts_loop = false;      ///< declared by a `for`, so it may be declared again
        const Field* field = nullptr;  ///< in a method: the name is this part of the variable
    };

    struct Scope {
        std::unordered_map<std::string_view, Symbol> symbols;
        std::vector<const Variable*> locals;
    };

    /// Opens a scope while it lives, and hands its variables to a statement.
    class ScopeGuard {
    public:
        explicit ScopeGuard(Checker& checker, Statement* owner = nullptr);
        ~ScopeGuard();
        ScopeGuard(const ScopeGuard&) = delete;
        ScopeGuard& operator=(const ScopeGuard&) = delete;

    private:
        Checker& checker_;
        Statement* owner_;
    };

    struct Context {
        Function* function = nullptr;
        bool can_break = false;
        bool can_continue = false;
        bool is_reachable = true;
        bool has_return = false;
    };

    // checker.cpp: names
    void check_item(const ast::Item& item);
    void enter(std::string_view prefix, const Type* owner = nullptr);
    bool is_at_global_scope() const { return scopes_.size() <= global_scopes; }
    std::string_view qualified(const Token& name);
    /// The entries of a table that a name may mean from here, the innermost first.
    template <class Table> auto look_up(const Table& table, const Token& name) const {
        std::vector<const typename Table::mapped_type*> found;
        const bool is_absolute = name.text.starts_with("::");
        for (const std::string_view prefix : std::span(prefixes_).last(is_absolute ? 1 : prefixes_.size())) {
            diagnostics_.use_budget(name.location, prefix.size() / 4);
            const auto entry = prefix.empty() ? table.find(name.text.substr(is_absolute ? 2 : 0))
                                              : table.find(std::string(prefix).append(name.text));
            if (entry != table.end()) found.push_back(&entry->second);
        }
        return found;
    }
    const Symbol* find(const Token& name) const;
    void declare(const Token& name, Symbol symbol);
    void shorten_names();
    static std::string_view translate_glsl(std::string_view name);
    virtual std::string hint_for(const Token& unknown, std::string_view what,
                                 std::vector<std::string_view> declared) const;
    [[noreturn]] void fail_unknown(const Token& name, std::string_view what);
    Variable& make_variable(std::string_view name, const Type* type, Variable::Storage storage = Variable::Local);
    /// Runs `step`, and carries on if it reports an error.
    template <class Step> bool attempt(Step step) {
        try {
            step();
            return true;
        } catch (const syntax::Failure&) {
            return false;
        }
    }

    // completion.cpp
    bool is_cursor(const Token& name) const { return dialect_.seeks_cursor && name.is(syntax::cursor_name); }
    [[noreturn]] void complete_member(const Type& type) const;
    virtual Completions built_in_functions() const;
    void add_overloads(Completions& out, std::string_view name, const Overloads& overloads) const;

    // check_type.cpp
    virtual const Type* resolve(const ast::TypeName& name);
    virtual std::string spelt(const Type& type) const { return type.name; }
    std::string type_list(std::span<const Node* const> arguments) const;
    const Type* resolve_built_in(const ast::TypeName& name, syntax::NamedType kind);
    const Type* resolve_struct(const ast::TypeName& name);
    const Type* with_dimensions(const Type* type, std::span<const ast::Expr* const> dimensions, Location at);
    const Type* array_of(const Type* element, int64_t length, Location at);
    int64_t constant_integer(const ast::Expr& expr, std::string_view what);
    virtual void allow_modifiers(const ast::TypeName& name, unsigned allowed, std::string_view where);
    bool is_const(const ast::TypeName& name) const;
    static bool is_narrow(const ast::TypeName& name) {
        return name.name.text.starts_with("min1") && name.name.text.find("int") != std::string_view::npos;
    }

    // check_declaration.cpp
    virtual bool clashes_with_type(std::string_view name, const Type* alias, bool is_typedef) const;
    void check_declaration(const ast::Declaration& declaration, Statement* block, bool counts_loop = false);
    virtual Variable& check_variable(const ast::TypeName& name, const Type* type, const ast::Declarator& declarator,
                                     bool is_global);
    virtual const Node* check_initialiser(const ast::Expr& source, const Type* type);
    static size_t total_size(const Nodes& parts);
    void flatten_list(const ast::Expr& list, Nodes& parts);
    const Node* fill(const Type* type, const Nodes& parts, Location at);

    // check_global.cpp
    /// As in OBS: `texture2d font = "font.png";`
    static bool names_file(const Type& type, const ast::Declarator& declarator) {
        return type.kind == Type::Texture && declarator.initialiser != nullptr &&
               declarator.initialiser->token.kind == Token::String;
    }
    void declare_uniform(Variable& variable, const ast::Declarator& declarator);
    void lay_out(Variable& variable, const Type& type, const Global& global, const ast::Declarator& declarator);
    uint32_t add_texture(const Global& global, const Type& type, std::span<const ast::State> states);
    uint32_t add_sampler(const Global& global, std::span<const ast::State> states);
    Annotations check_annotations(const std::vector<const ast::Declaration*>& declarations);

    // check_state.cpp
    void apply_state(Sampler& sampler, const ast::State& state);
    void apply_state(Texture& texture, const ast::State& state);
    void apply_states(PassProgram& pass, std::span<const ast::State> states);
    void apply_blending(PassProgram& pass, std::span<const ast::State> states);
    uint32_t texture_in(const ast::State& state);
    Switch check_switch(const ast::State& state);
    std::optional<float> constant_in(const ast::State& state);
    uint32_t whole_number_in(const ast::State& state, int32_t least, int32_t most);

    // check_function.cpp
    void check_methods(const ast::TypeName& name, const Type& type);
    /// `owner` is the struct in whose braces it stands.
    std::pair<Function, Function*> declare_function(const ast::Function& source, const Type* owner);
    void check_function(const ast::Function& source, const Type* owner);
    Parameter check_parameter(const ast::Declaration& declaration);
    void check_body(Function& function, const ast::Function& source);
    void list_functions();
    void note_call(const Function& function);

    // check_technique.cpp
    void check_passes(std::span<const ast::Item> items, Location end);
    std::vector<const ast::Item*> choose_techniques(std::span<const ast::Item> items, Location end);
    std::vector<const ast::Item*> enabled_techniques(const std::vector<const ast::Item*>& all);
    void check_technique(const ast::Technique& technique);
    Entry check_entry(const Token& name, std::span<const ast::Expr* const> arguments);

    // check_statement.cpp
    const Statement* check_statement(const ast::Stmt& source);
    const Statement* check_scoped(const ast::Stmt& source);
    void check_statements(std::span<const ast::Stmt* const> sources, Statement& block);
    const ast::Attribute* one_attribute_of(const ast::Stmt& source, std::initializer_list<std::string_view> names);
    void check_if(const ast::Stmt& source, Statement& statement);
    virtual const Statement* check_loop_body(const ast::Stmt& body) { return check_scoped(body); }
    void check_loop(const ast::Stmt& source, Statement& block);
    void limit_iterations(Statement& loop, Statement& block, const ast::Expr& limit);
    void check_switch(const ast::Stmt& source, Statement& statement);
    bool always_jumps(const Statement& statement);
    void check_return(const ast::Stmt& source, Statement& statement);
    const Node* check_condition(const ast::Expr& source);
    Statement& make(Statement::Kind kind, Location at) { return tree_.statements.emplace_back(Statement{kind, at}); }

    // check_expression.cpp
    const Node* check(const ast::Expr& expr);
    virtual const Node* check_operand(const ast::Expr& expr);
    Nodes check_all(std::span<const ast::Expr* const> exprs);
    const Node* check_literal(const Token& token);
    const Node* check_name(const Token& name);
    const Node* check_member(const Node* object, const Token& name);
    const Node* member_of(const Node* object, const Field& field);
    const Node* check_swizzle(const Node* object, const Token& name);
    const Node* check_index(const Node* object, const Node* index, Location at);
    const Node* check_constructor(const ast::TypeName& name, const Nodes& parts);
    const Node* check_array_constructor(const ast::Expr& expr);
    const Node* check_cast(const ast::Expr& expr);
    const Node* check_conditional(const Nodes& operands, Location at);
    const Node* check_assignment(const Token& op, const Node* target, const Node* value, Node::Kind kind);
    virtual void require_assignable(const Node* target);
    virtual const Node* check_binary(const Token& op, const Node* left, const Node* right) {
        return apply(op.text, op.location, {left, right});
    }
    /// Where the user has written no conversion. `convert` allows all that HLSL does, and serves the checker itself.
    virtual const Node* implicit(const Node* value, const Type* to) { return convert(value, to); }
    const Node* as_integer(const Node* value) {
        return value->type == scalar_type(Base::Uint) ? cast(value, scalar_type(Base::Int))
                                                      : implicit(value, scalar_type(Base::Int));
    }
    const Node* convert(const Node* value, const Type* to);
    const Node* cast(const Node* value, const Type* to);
    const Node* literal(Base base, uint32_t bits, Location at);
    const Node* name_of(Variable& variable, Location at);
    const Node* pick(const Node* value, const Type* type, std::vector<uint32_t> sources);
    Node& make(Node::Kind kind, const Type* type, Location at, Nodes operands = {});

    // check_call.cpp
    const Node* check_call(const Token& name, const Nodes& arguments);
    const Node* call_method(const Token& name, const Nodes& arguments);
    const Node* with_this(const Token& name, const Node* object, const OverloadSets& sets, Nodes arguments);
    const Function* choose_overload(const Token& name, const OverloadSets& sets, const Nodes& arguments,
                                    bool has_fallback);
    const Node* call(const Function& function, Location at, const Nodes& arguments);
    const Node* apply(std::string_view name, Location at, const Nodes& arguments);
    const Type* generic_type(const Intrinsic& intrinsic, Location at, const Nodes& arguments);
    const Node* reference(const Node* target, const Type* type, bool is_read);

    // check_texture.cpp
    const Node* check_texture_function(const Token& name, const Nodes& arguments);
    const Node* check_method(const Token& name, const Nodes& arguments);
    const Node* check_interlocked_add(const Token& name, const Nodes& arguments);
    const Node* check_sampling(const Token& name, std::string_view variant, Dimensions dimensions, Nodes arguments);
    const Node* check_reshade_access(const Token& name, std::string_view variant, Dimensions dimensions,
                                     const Nodes& arguments);
    const Node* check_sampling_method(const Token& name, const Nodes& arguments);
    const Node* check_get_dimensions(const Token& name, const Nodes& arguments);
    const Node* require_sampler(const Node* value);
    Node& texture_call(TextureOp op, Dimensions dimensions, const Type* type, Location at, Nodes operands);
    const Node* texel_at(const Node* texture, const Node* position);
    void require_count(const Token& name, size_t given, size_t least, size_t most);

    Tree& tree_;
    Module& module_;
    const Dialect& dialect_;
    syntax::Diagnostics& diagnostics_;
    /// Small matters on which languages and dialects differ.
    struct Customs {
        bool loops_have_scope = false;  ///< for what a `for` declares
        bool has_stpq = false;
        bool cases_fall_through = false;
    } customs_{dialect_.is_reshade, dialect_.is_reshade};
    std::vector<Scope> scopes_;
    std::vector<std::string> prefixes_{""};  ///< that a name may have here, from the innermost to the empty one
    std::unordered_map<std::string_view, Overloads> functions_;
    std::unordered_map<const Function*, std::pair<Function*, const ast::Function*>> unchecked_;
    std::vector<std::pair<Function*, const ast::Function*>> called_;
    ast::Unit state_values_;
    Context context_;
    bool in_predeclared_ = true;
    int constant_buffer_ = -1;
    int constant_buffer_count_ = 0;
};

}  // namespace shd::semantics
