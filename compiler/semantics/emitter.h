#pragma once

#include <set>

#include "semantics/effects.h"
#include "semantics/module.h"
#include "semantics/variables.h"
#include "syntax/diagnostics.h"

namespace shd::semantics {

using Words = std::vector<uint32_t>;

/// The components of an expression, if they are constant.
std::optional<Words> constant_value(const Node& node, Module& module, syntax::Diagnostics& diagnostics);
/// The same, taking each uniform as its default.
std::optional<Words> default_value(const Node& node, Module& module, syntax::Diagnostics& diagnostics);
/// Gives an annotation the components of `parts`, as numbers or else as a formula.
void evaluate_annotation(Annotation& annotation, std::span<const Node* const> parts, Module& module,
                         syntax::Diagnostics& diagnostics);

/// Turns the checked tree into vector SSA. Calls are inlined and small loops unrolled. A jump only
/// raises a flag, and what follows it runs under an `if`, so the regions of the IR have one exit each.
class Emitter {
public:
    /// What a variable gives that has not been initialised, as when one expression is evaluated alone.
    enum class Outside : uint8_t { Constants, Defaults, Uniforms };
    struct NotConstant {};
    /// Variables that live in scratch memory, because they are large and indexed at run time.
    using InMemory = std::set<const Variable*>;

    Emitter(Module& module, syntax::Diagnostics& diagnostics, Outside outside, InMemory in_memory = {});

    ir::Builder& out() { return out_; }
    void initialise(const Variable& variable);
    void bind(const Variable& variable, const Lanes& lanes);
    Lanes evaluate(const Node& node);
    /// Leaves the final values of the parameters in `arguments`.
    Lanes call(const Function& function, std::vector<Lanes>& arguments, Location at);
    Lanes value_of(const Variable& variable) { return read(whole(variable)); }
    Lanes zeros(const Type& type);
    ir::Term term(ir::Lane lane) { return {out_, out_.scalar(lane)}; }
    ir::Term discarded() { return flag(discarded_); }

    /// Whether a variable turned out to belong in memory. If so the program is not right, and must be
    /// emitted again with `wanted_in_memory`.
    bool is_provisional() const { return is_provisional_; }
    const InMemory& wanted_in_memory() const { return wanted_in_memory_; }

private:
    /// Some components of a variable or of a value.
    struct Place {
        struct Step {
            uint32_t stride;
            uint32_t count;
        };

        const Variable* variable = nullptr;
        Lanes value;
        uint32_t offset = 0;
        Words picks;  ///< from `offset`; if there are none, the components follow one another
        const Type* type = nullptr;
        std::optional<ir::Term> shift;  ///< added to `offset` at run time
        std::vector<Step> steps;        ///< what the shift is made of

        uint32_t component(uint32_t n) const { return offset + (picks.empty() ? n : picks[n]); }
        void skip(uint32_t count);
        void pick(Words sources);
        size_t shift_count() const;
        Words possible_shifts() const;
    };

    struct Arguments {
        std::vector<Lanes> values;
        std::vector<Place> places;  ///< of the references among them
    };

    struct Branch {
        ir::Value condition;
        size_t mark = 0;
        std::optional<Variables::Rows> then_rows{};
    };

    // emit_expression.cpp
    Lanes evaluate_leftmost(const Node& node);
    Lanes continue_chain(const Node& node, Lanes first);
    Lanes operate(const Node& node, std::vector<Lanes>& arguments);
    Lanes choose(const Node& node);
    Lanes choose_lazily(const Node& node);
    Lanes assign(const Node& node);
    Lanes converted(const Lanes& lanes, std::span<const Component> from, std::span<const Component> to);
    Lanes evaluate_holding(const Node& node, Lanes held);
    Arguments evaluate_arguments(const Node& node, std::optional<Lanes> first = {});
    void write_back(const Node& node, const Arguments& arguments);
    ir::Term pack(std::span<const ir::Lane> lanes) { return {out_, out_.compose(lanes)}; }
    void unpack(ir::Term vector, size_t count, Lanes& lanes);
    /// Also counts the instructions and the changes of variables since the last call.
    void use_budget(size_t steps = 0);

    // emit_access.cpp
    static Place whole(const Variable& variable);
    Place locate(const Node& node);
    void index(Place& place, const Node& node, ir::Term wanted);
    Lanes read(const Place& place);
    std::optional<uint32_t> table_of(const Lanes& lanes);
    void write(const Place& place, const Lanes& lanes);

    const Lanes& lanes_of(const Variable& variable);
    std::optional<uint32_t> array_of(const Variable* variable);
    ir::Term address(const Place& place, uint32_t component);

    // emit_texture.cpp
    Lanes use_texture(const Node& node, std::vector<Lanes>& arguments);
    uint32_t object_index(ir::Lane object, Location at);
    std::vector<ir::Term> terms(const Lanes& lanes);

    // emit_statement.cpp
    void run(const Statement& statement);
    bool run_all(std::span<const Statement* const> statements);
    void run_if(const Statement& statement);
    void run_switch(const Statement& statement);
    Branch open_branch(ir::Term condition);
    void open_else(Branch& branch);
    void close_branch(Branch& branch);
    ir::Term flag(const Variable& variable) { return term(variables_.lanes(variable)[0]); }
    void set_flag(const Variable& variable, bool value) { variables_.set(variable, 0, {out_.constant(value)}); }
    ir::Term is_running();
    void assume_running();

    /// Emits `body` for the lanes in which no jump is under way and `condition` holds.
    template <class Body> void if_running(Body body, std::optional<ir::Term> condition = {}) {
        const ir::Term test = condition ? both(is_running(), *condition) : is_running();
        if (test.constant() == 0U) return;
        if (test.constant()) return body();
        Branch branch = open_branch(test);
        assume_running();
        body();
        close_branch(branch);
    }
    static ir::Term both(ir::Term a, ir::Term b);

    // emit_loop.cpp
    using LoopState = std::vector<Words>;
    void run_loop(const Statement& loop);
    bool unroll(const Statement& loop, const Effects& control);
    std::vector<LoopState> count_iterations(const Statement& loop, const Effects& control);
    void run_rolled(const Statement& loop, const Effects& effects);
    size_t count_deciding(std::span<const Statement* const> body);
    void run_iteration(const Statement& loop);

    Module& module_;
    syntax::Diagnostics& diagnostics_;
    Outside outside_;
    ir::Builder out_;
    Variables variables_{out_};
    EffectFinder effects_{diagnostics_};

    Variable broke_;
    Variable continued_;
    Variable returned_;
    Variable discarded_;
    Variable repeats_;  ///< the test of the innermost loop

    std::vector<const Function*> calls_;
    std::vector<Lanes> held_;
    InMemory in_memory_;
    InMemory wanted_in_memory_;
    std::map<const Variable*, uint32_t> arrays_;
    std::map<Words, uint32_t> tables_;
    std::set<const Statement*> kept_rolled_;
    bool is_provisional_ = false;
    size_t depth_ = 0;
    Location here_;
    uint32_t counted_size_ = 0;
};

}  // namespace shd::semantics
