#include <fmt/ranges.h>

#include <algorithm>

#include "semantics/checker.h"

namespace shd::semantics {
namespace {

const ast::Technique& technique_in(const ast::Item* item) { return std::get<ast::Technique>(item->what); }

bool draws_output(const ast::Item* item) {
    return std::ranges::any_of(technique_in(item).passes, [](const ast::PassDeclaration& pass) {
        return std::ranges::none_of(pass.states, [](const ast::State& state) {
            return state.name.is("RenderTarget") || state.name.is("RenderTarget0");
        });
    });
}

}  // namespace

void Checker::check_passes(std::span<const ast::Item> items, Location end) {
    enter("");
    if (dialect_.is_function) list_functions();
    if (dialect_.is_function && dialect_.entry.empty()) {
        module_.passes.emplace_back().location = end;
        return;
    }
    if (dialect_.entry.empty())
        for (const ast::Item* item : choose_techniques(items, end)) {
            enter(item->prefix);
            check_technique(technique_in(item));
        }
    if (!tree_.passes.empty()) return;
    const Token name{dialect_.entry.empty() ? dialect_.default_entry : dialect_.entry, end, Token::Name};
    tree_.passes.push_back({std::nullopt, check_entry(name, {})});
    module_.passes.emplace_back().location = tree_.passes[0].pixel.function->location;
}

std::vector<const ast::Item*> Checker::choose_techniques(std::span<const ast::Item> items, Location end) {
    std::vector<const ast::Item*> all;
    std::vector<std::string_view> names;
    for (const ast::Item& item : items)
        if (std::holds_alternative<ast::Technique>(item.what))
            names.push_back(technique_in(all.emplace_back(&item)).name);
    if (dialect_.technique.empty() && dialect_.is_reshade) {
        std::vector<const ast::Item*> enabled = enabled_techniques(all);
        std::erase_if(all, [&](const ast::Item* item) { return std::ranges::binary_search(enabled, item); });
        if (!all.empty())
            diagnostics_.warn(technique_in(all[0]).token.location,
                              "the technique '{}' is off; --technique chooses from {}", technique_in(all[0]).name,
                              fmt::join(names, ", "));
        return enabled;
    }
    if (dialect_.technique.empty()) {
        all.resize(std::min<size_t>(all.size(), 1));
        return all;
    }
    std::vector<const ast::Item*> chosen;
    for (const std::string_view name : syntax::split(dialect_.technique, ',')) {
        const auto found = std::ranges::find(names, name);
        if (found == names.end())
            diagnostics_.fail(end, "there is no technique '{}'{}{}", name, names.empty() ? "" : "; the file has ",
                              fmt::join(names, ", "));
        chosen.push_back(all[found - names.begin()]);
    }
    return chosen;
}

/// In a game, the player switches techniques on. Here the first ones are, until one of them shows something.
std::vector<const ast::Item*> Checker::enabled_techniques(const std::vector<const ast::Item*>& all) {
    std::vector<const ast::Item*> chosen;
    for (const ast::Item* item : all) {
        enter(item->prefix);
        const Annotations notes = check_annotations(technique_in(item).annotations);
        if (const Annotation* note = find_annotation(notes, "enabled");
            note != nullptr && !note->numbers.empty() && note->numbers[0] != 0)
            chosen.push_back(item);
    }
    if (std::ranges::any_of(chosen, draws_output)) return chosen;
    const auto shown = std::ranges::find_if(all, draws_output);
    if (shown == all.end()) return all;
    std::erase_if(chosen, [&](const ast::Item* item) { return item <= *shown; });
    chosen.insert(chosen.begin(), all.begin(), shown + 1);
    return chosen;
}

void Checker::check_technique(const ast::Technique& technique) {
    if (technique.passes.empty() && !dialect_.is_reshade)
        diagnostics_.fail(technique.token.location, "the technique has no pass");
    if (tree_.passes.size() + technique.passes.size() > limits::resources)
        diagnostics_.fail(technique.token.location, "there are more passes than the limit of {}", limits::resources);
    std::optional<Entry> vertex;  // a pass without one keeps that of the pass before
    for (const ast::PassDeclaration& pass : technique.passes) {
        PassProgram program{std::string(pass.name), pass.token.location, check_annotations(pass.annotations), {}};
        apply_states(program, pass.states);
        if (pass.pixel_shader == nullptr)
            diagnostics_.fail(pass.token.location, "a pass without a pixel shader is not supported");
        if (pass.vertex_shader != nullptr)
            vertex = check_entry(pass.vertex_shader->token, pass.vertex_shader->operands);
        tree_.passes.push_back({vertex, check_entry(pass.pixel_shader->token, pass.pixel_shader->operands)});
        module_.passes.push_back(std::move(program));
    }
}

Entry Checker::check_entry(const Token& name, std::span<const ast::Expr* const> arguments) {
    const OverloadSets sets = look_up(functions_, name);
    if (sets.empty()) {
        std::vector<std::string_view> known;
        for (const auto& entry : functions_) known.push_back(entry.first);
        const std::string hint = syntax::suggestion(name.text, known);
        // Nobody typed the usual name, so the slip is in the function's.
        for (const auto& [own, overloads] : functions_)
            if (dialect_.entry.empty() && name.is(dialect_.default_entry) && !overloads.empty() && !hint.empty() &&
                hint == syntax::suggestion(name.text, {&own, 1}))
                diagnostics_.fail(
                    overloads[0]->location,
                    "there is no function '{0}' to start from; rename '{1}' to '{0}', or name it with --entry",
                    name.text, own);
        diagnostics_.fail(name.location, "there is no function '{}' to start from{}", name.text,
                          hint.empty() ? "; name the entry with --entry or a technique" : hint);
    }
    const Overloads& overloads = *sets[0];
    if (overloads.empty()) throw syntax::Failure{};
    const auto defined = std::find_if(overloads.rbegin(), overloads.rend(), [&](const Function* f) {
        return f->result_variable != nullptr &&
               (!dialect_.parameter_types || dialect_.parameter_types == f->parameter_types());
    });
    if (defined == overloads.rend()) diagnostics_.fail(overloads[0]->location, "'{}' has no body", name.text);

    // The pass's arguments go to the uniform parameters. One that gets none is a parameter of the shader.
    Entry entry{*defined, {}};
    note_call(*entry.function);
    for (const Parameter& parameter : entry.function->parameters) {
        const Node*& argument = entry.arguments.emplace_back();
        if (!parameter.is_uniform) continue;
        if (!arguments.empty()) {
            argument = convert(check(*arguments.front()), parameter.type);
            arguments = arguments.subspan(1);
            continue;
        }
        Variable& uniform = make_variable(parameter.name, parameter.type, Variable::Uniform);
        uniform.initialiser = parameter.default_value;
        ast::Declarator declarator;
        declarator.name.location = parameter.location;
        declare_uniform(uniform, declarator);
        argument = name_of(uniform, parameter.location);
    }
    return entry;
}

}  // namespace shd::semantics
