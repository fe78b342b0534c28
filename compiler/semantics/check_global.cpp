#include <cmath>

#include "semantics/checker.h"
#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

/// Each part of a uniform has a copy of this, in which hosts look for annotations by name.
size_t steps_to_describe(const Global& global) {
    size_t bytes = global.name.size() + global.semantic.size() + global.annotations.size() * global.annotations.size();
    for (const Annotation& note : global.annotations)
        bytes += sizeof note + note.name.size() + note.text.size() + std::span(note.numbers).size_bytes() +
                 std::span(note.formula.insts).size_bytes();
    return (sizeof(Uniform) + bytes) / 4;
}

}  // namespace

void Checker::declare_uniform(Variable& variable, const ast::Declarator& declarator) {
    const Global global{std::string(variable.name),
                        declarator.name.location,
                        in_predeclared_,
                        std::string(declarator.semantic.text),
                        syntax::to_lower(declarator.binding.text),
                        check_annotations(declarator.annotations)};
    lay_out(variable, *variable.type, global, declarator);
    if (names_file(*variable.type, declarator))
        module_.textures[variable.words[0] - first_object].default_file =
            syntax::parse_string(declarator.initialiser->token.text);
    if (variable.initialiser == nullptr || variable.type->holds_objects()) return;
    const auto words = default_value(*variable.initialiser, module_, diagnostics_);
    if (!words)
        diagnostics_.fail(variable.initialiser->location,
                          "the default of uniform '{}' must be a constant; make it static to compute it for each pixel",
                          variable.name);
    for (size_t n = 0; n < words->size(); ++n) module_.words[variable.words[n]] = (*words)[n];
}

/// Gives each component of a uniform its word or its object.
void Checker::lay_out(Variable& variable, const Type& type, const Global& global, const ast::Declarator& declarator) {
    const syntax::RecursionGuard recursion(diagnostics_, global.location);
    diagnostics_.use_budget(global.location, steps_to_describe(global) + type.name.size() / 4);
    const Type* innermost = &type;
    while (innermost->kind == Type::Array) innermost = innermost->element;
    const auto part = [&](const Type& part_type, const std::string& suffix) {
        Global named = global;
        named.name += suffix;
        if (suffix != "[0]") named.binding.clear();  // an array starts in its register
        lay_out(variable, part_type, named, declarator);
    };

    if (innermost->is_numeric()) {
        const auto offset = static_cast<uint32_t>(module_.words.size());
        if (offset > limits::instructions)
            diagnostics_.stop(global.location, "the uniforms pass the limit of {} components", limits::instructions);
        module_.uniforms.push_back({global, type.name, innermost->base, innermost->rows, innermost->columns, offset,
                                    type.size(), constant_buffer_, variable.initialiser != nullptr});
        module_.words.resize(offset + type.size());
        for (uint32_t n = 0; n < type.size(); ++n) variable.words.push_back(offset + n);
    } else if (type.kind == Type::Array) {
        for (uint32_t n = 0; n < type.length; ++n) part(*type.element, fmt::format("[{}]", n));
    } else if (type.kind == Type::Struct) {
        for (const Field& field : type.fields) part(*field.type, fmt::format(".{}", field.name));
    } else if (type.kind == Type::String) {
        variable.words.push_back(0);
    } else {
        const uint32_t index = type.kind == Type::Sampler ? add_sampler(global, declarator.states)
                                                          : add_texture(global, type, declarator.states);
        variable.words.push_back(first_object + index);
    }
}

/// One with the semantic of a texture of the host's is another name for that.
uint32_t Checker::add_texture(const Global& global, const Type& type, std::span<const ast::State> states) {
    for (uint32_t n = 0; n < module_.textures.size() && module_.textures[n].is_predeclared; ++n)
        if (type.kind == Type::Texture && type.dimensions == Dimensions::Plane && !global.semantic.empty() &&
            syntax::equal_ignoring_case(module_.textures[n].semantic, global.semantic))
            return n;
    if (module_.textures.size() == limits::resources)
        diagnostics_.stop(global.location, "there are more textures than the limit of {}", limits::resources);
    Texture texture{global, static_cast<uint32_t>(module_.words.size()), type.kind == Type::Buffer};
    const auto count = [&](std::string_view name, double least, uint32_t otherwise) {
        const Annotation* note = find_annotation(global.annotations, name);
        return note != nullptr && note->numbers.size() == 1
                   ? static_cast<uint32_t>(std::fmin(std::fmax(note->numbers[0], least), UINT16_MAX))
                   : otherwise;
    };
    texture.is_volume = axes_of(type.dimensions) == 3;
    texture.depth = count("depth", 1, 0);
    if (type.dimensions == Dimensions::Cube) texture.make_cube_map();
    texture.levels = count("levels", 0, 1);
    if (type.kind == Type::Texture) texture.channels = type.element->size();
    if (dialect_.is_reshade && !in_predeclared_) {
        texture.storage = Texture::Storage{};
        for (const ast::State& state : states) attempt([&] { apply_state(texture, state); });
    }
    module_.words.resize(module_.words.size() + 4);
    module_.textures.push_back(std::move(texture));
    return static_cast<uint32_t>(module_.textures.size() - 1);
}

uint32_t Checker::add_sampler(const Global& global, std::span<const ast::State> states) {
    if (module_.samplers.size() == limits::resources)
        diagnostics_.stop(global.location, "there are more samplers than the limit of {}", limits::resources);
    Sampler sampler;
    static_cast<Global&>(sampler) = global;
    sampler.owns_texture = true;
    sampler.is_flipped = dialect_.y_is_up && find_annotation(global.annotations, "unflipped") == nullptr;
    if (dialect_.is_reshade) sampler.mag_filter = sampler.min_filter = sampler.mip_filter = Filter::Linear;
    for (const ast::State& state : states) attempt([&] { apply_state(sampler, state); });
    if (sampler.owns_texture) sampler.texture = add_texture(global, *tree_.types.object(Type::Sampler), {});
    module_.samplers.push_back(sampler);
    return static_cast<uint32_t>(module_.samplers.size() - 1);
}

Annotations Checker::check_annotations(const std::vector<const ast::Declaration*>& declarations) {
    Annotations annotations;
    const auto add = [&](const ast::Declarator& declarator) {
        if (declarator.initialiser == nullptr)
            diagnostics_.fail(declarator.name.location, "annotation '{}' needs a value", declarator.name.text);
        const ast::Expr& source = *declarator.initialiser;
        Annotation& annotation = annotations.emplace_back();
        annotation.name = declarator.name.text;
        if (source.token.kind == Token::String) {
            annotation.text = syntax::parse_string(source.token.text);
            for (const ast::Expr* more : source.operands) annotation.text += syntax::parse_string(more->token.text);
            return;
        }
        Nodes parts;
        flatten_list(source, parts);
        evaluate_annotation(annotation, parts, module_, diagnostics_);
    };
    for (const ast::Declaration* declaration : declarations)
        for (const ast::Declarator& declarator : declaration->declarators) attempt([&] { add(declarator); });
    return annotations;
}

}  // namespace shd::semantics
