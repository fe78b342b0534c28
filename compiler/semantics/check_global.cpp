#include <charconv>
#include <cmath>

#include "semantics/checker.h"
#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

/// The name in `name`, `<name>` or `(name)`.
const syntax::Token& unwrapped(const syntax::Tokens& value) { return value[value.size() == 3 ? 1 : 0]; }

std::optional<Filter> parse_filter(std::string_view word) {
    if (word == "point" || word == "none" || word == "0" || word == "1") return Filter::Point;
    if (word == "linear" || word == "bilinear" || word == "anisotropic" || word.ends_with("quad") || word == "2" ||
        word == "3")
        return Filter::Linear;
    // In MIN_POINT_MAG_LINEAR_MIP_POINT and its kin, the first filter after MAG counts.
    const size_t magnification = word.find("mag_");
    if (magnification == std::string_view::npos) return std::nullopt;
    return word.find("point", magnification) < word.find("linear", magnification) ? Filter::Point : Filter::Linear;
}

std::optional<Address> parse_address(std::string_view word) {
    if (word == "wrap" || word == "repeat" || word == "1") return Address::Wrap;
    if (word == "mirror" || word == "2") return Address::Mirror;
    if (word == "clamp" || word == "none" || word == "3") return Address::Clamp;
    if (word == "border" || word == "4") return Address::Border;
    if (word == "mirroronce" || word == "mirror_once" || word == "5") return Address::MirrorOnce;
    return std::nullopt;
}

/// AARRGGBB in hexadecimal, or four numbers in braces or a constructor.
std::optional<std::array<float, 4>> parse_colour(const syntax::Tokens& value) {
    std::array<float, 4> rgba{};
    if (value.size() == 1) {
        const std::string_view digits = value[0].text.substr(value[0].text.starts_with("0x") ? 2 : 0);
        uint32_t argb = 0;
        if (std::from_chars(digits.begin(), digits.end(), argb, 16).ptr != digits.end()) return std::nullopt;
        for (uint32_t n = 0; n < 4; ++n) rgba[n] = static_cast<float>(argb >> (n == 3 ? 24 : 16 - 8 * n) & 255) / 255;
        return rgba;
    }
    size_t count = 0;
    for (size_t at = 1; at < value.size(); ++at) {
        const auto number =
            value[at].kind == syntax::Token::Number ? syntax::parse_number(value[at].text) : std::nullopt;
        if (!number) continue;
        const float magnitude =
            number->kind <= syntax::Number::Uint ? static_cast<float>(number->integer) : number->real;
        rgba[count++ % 4] = value[at - 1].is("-") ? -magnitude : magnitude;
    }
    return count == 4 ? std::optional(rgba) : std::nullopt;
}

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
        module_.textures.back().default_file = syntax::parse_string(declarator.initialiser->token.text);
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
        const uint32_t index =
            type.kind == Type::Sampler ? add_sampler(global, declarator) : add_texture(global, type.axes);
        if (type.kind == Type::Texture) module_.textures[index].channels = type.element->size();
        variable.words.push_back(first_object + index);
    }
}

uint32_t Checker::add_texture(const Global& global, uint32_t axes) {
    if (module_.textures.size() == limits::resources)
        diagnostics_.stop(global.location, "there are more textures than the limit of {}", limits::resources);
    module_.textures.push_back({global, static_cast<uint32_t>(module_.words.size()), axes == 1});
    module_.textures.back().is_volume = axes == 3;
    if (const Annotation* depth = find_annotation(global.annotations, "depth");
        depth != nullptr && depth->numbers.size() == 1)
        module_.textures.back().depth = static_cast<uint32_t>(std::fmin(std::fmax(depth->numbers[0], 1), UINT16_MAX));
    module_.words.resize(module_.words.size() + 4);
    return static_cast<uint32_t>(module_.textures.size() - 1);
}

uint32_t Checker::add_sampler(const Global& global, const ast::Declarator& declarator) {
    if (module_.samplers.size() == limits::resources)
        diagnostics_.stop(global.location, "there are more samplers than the limit of {}", limits::resources);
    Sampler sampler;
    static_cast<Global&>(sampler) = global;
    sampler.owns_texture = true;
    for (const ast::State& state : declarator.states) attempt([&] { apply_state(sampler, state); });
    if (sampler.owns_texture) sampler.texture = add_texture(global, 2);
    module_.samplers.push_back(sampler);
    return static_cast<uint32_t>(module_.samplers.size() - 1);
}

void Checker::apply_state(Sampler& sampler, const ast::State& state) {
    const std::string name = syntax::to_lower(state.name.text);
    const Token& value = unwrapped(state.value);
    const std::string word = syntax::to_lower(value.text);
    const auto required = [&](auto parsed, std::string_view choices) {
        if (!parsed) diagnostics_.fail(value.location, "{} is {}, not '{}'", state.name.text, choices, value.text);
        return *parsed;
    };

    if (name == "texture") {
        const Node* texture = check_name(value);
        if (texture->type->kind != Type::Texture || texture->variable->storage != Variable::Uniform)
            diagnostics_.fail(value.location, "'{}' is not a texture", value.text);
        sampler.texture = texture->variable->words[0] - first_object;
        sampler.owns_texture = false;
        module_.textures[sampler.texture].is_named = true;
    } else if (name == "filter" || name == "magfilter" || name == "minfilter") {
        // Without mipmaps there is one filter, and magnification has the say.
        const Filter filter = required(parse_filter(word), "Point, Linear or Anisotropic");
        if (name != "minfilter" || !sampler.filter) sampler.filter = filter;
    } else if (name == "addressu" || name == "addressv") {
        sampler.address[name.back() == 'u' ? 0 : 1] =
            required(parse_address(word), "Clamp, Wrap, Mirror, MirrorOnce or Border");
    } else if (name == "addressw") {
        sampler.address[2] = parse_address(word);
    } else if (name == "bordercolor") {
        sampler.border = required(parse_colour(state.value), "0xAARRGGBB or four numbers");
    } else if (name == "srgbtexture") {
        sampler.decodes_srgb = check_switch(state);
    } else if (!name.starts_with("mip") && !name.starts_with("max") && name != "minlod") {
        diagnostics_.warn(state.name.location, "the sampler state '{}' is ignored", state.name.text);
    }
}

Switch Checker::check_switch(const ast::State& state) {
    const Token& value = unwrapped(state.value);
    const std::string word = syntax::to_lower(value.text);
    const bool is_one_word =
        state.value.size() == 1 || (state.value.size() == 3 && (state.value[0].is("<") || state.value[0].is("(")));
    if (is_one_word && (word == "true" || word == "1")) return {true};
    if (is_one_word && (word == "false" || word == "0")) return {false};
    if (const Node* node = is_one_word && value.kind == Token::Name ? check_name(value) : nullptr;
        node != nullptr && node->type->is_single()) {
        if (const auto words = constant_value(*node, module_, diagnostics_)) return {words->front() != 0};
        if (node->variable->storage == Variable::Uniform) return {.word = node->variable->words[0]};
    }
    diagnostics_.fail(state.value[0].location, "{} is true, false, or the name of a constant or a uniform",
                      state.name.text);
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
