// Our own conventions, which docs/effects.md describes. The other hosts start from them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/parameters.h"
#include "hosts/host.h"
#include "image/colours.h"

namespace shd::native {
namespace {

Numbers with_inverses(Size size) { return {size.width, size.height, 1 / size.width, 1 / size.height}; }

Evidence recognise(const DetectionInput& source) {
    const bool uses_built_in = std::any_of(source.tokens.begin(), source.tokens.end(),
                                           [](const syntax::Token& token) { return token.text.starts_with("shd_"); });
    return {uses_built_in ? Evidence::Likely : Evidence::None};
}

Parameter describe(const semantics::Uniform& uniform, std::span<const uint32_t> words) {
    const semantics::Annotations& notes = uniform.annotations;
    Parameter parameter{uniform.name, uniform.type, text_of(notes, "label")};
    for (const uint32_t word : words.subspan(uniform.offset, uniform.size))
        parameter.default_value.push_back(to_number(word, uniform.base));
    parameter.minimum = number_of(notes, "min");
    parameter.maximum = number_of(notes, "max");
    parameter.step = number_of(notes, "step");
    parameter.is_colour = text_of(notes, "widget") == "color";
    const std::string choices = text_of(notes, "choices");
    for (const std::string_view name : split_at_commas(choices))
        parameter.choices.push_back({std::string(name), static_cast<double>(parameter.choices.size())});
    return parameter;
}

BindingLayout::Extent extent_of(const semantics::Annotations& notes) {
    return {copy_of(notes, "size"), copy_of(notes, "scale")};
}

/// Which of `words` an annotation says, if it is there.
std::optional<size_t> choice_of(const semantics::Annotations& notes, std::string_view name,
                                std::initializer_list<std::string_view> words, syntax::Location at,
                                syntax::Diagnostics& diagnostics) {
    const std::string text = text_of(notes, name);
    if (text.empty()) return std::nullopt;
    const auto* const found = std::find(words.begin(), words.end(), text);
    if (found == words.end())
        diagnostics.stop(at, R"('{}' is "{}", not "{}")", name, fmt::join(words, R"(" or ")"), text);
    return found - words.begin();
}

std::optional<Format> format_of(const semantics::Annotations& notes, syntax::Location at,
                                syntax::Diagnostics& diagnostics) {
    // Direct3D's names, in capitals, are for the hosts that use them.
    const auto format =
        std::find_if(notes.begin(), notes.end(), [](const auto& note) { return note.name == "format"; });
    if (format == notes.end()) return std::nullopt;
    const auto named = format_named(format->text);
    if (!named) diagnostics.stop(at, "there is no pixel format '{}'", format->text);
    return named;
}

BindingLayout::Texture describe(const semantics::Texture& texture, syntax::Diagnostics& diagnostics) {
    const semantics::Annotations& notes = texture.annotations;
    BindingLayout::Texture use{.is_optional = number_of(notes, "optional").value_or(0) != 0,
                               .extent = extent_of(notes),
                               .default_file = texture.default_file};
    if (texture.is_buffer) use.role = Texture::Role::Counters;
    if (const auto previous = choice_of(notes, "previous", {"input", "output"}, texture.location, diagnostics))
        use.role = previous == 0 ? Texture::Role::PreviousInput : Texture::Role::PreviousOutput;
    if (choice_of(notes, "next", {"input"}, texture.location, diagnostics)) use.role = Texture::Role::NextInput;
    if (const auto reduce = choice_of(notes, "reduce", {"sum", "mean", "min", "max"}, texture.location, diagnostics))
        use.reduce = static_cast<BindingLayout::Reduce>(*reduce);
    use.format = format_of(notes, texture.location, diagnostics).value_or(use.format);
    use.is_words = number_of(notes, "words").value_or(0) != 0;
    use.is_data = use.is_words || texture.is_volume || number_of(notes, "data").value_or(0) != 0;
    return use;
}

ColourSpace colours_in(const semantics::Annotations& notes, syntax::Location at, syntax::Diagnostics& diagnostics) {
    const auto tag = [&]<class Tag>(std::string_view name, std::optional<Tag> (*named)(std::string_view)) {
        const std::string text = text_of(notes, name);
        if (!text.empty() && !named(text)) diagnostics.stop(at, "'{}' is no name for '{}'", text, name);
        return named(text).value_or(Tag::Unspecified);
    };
    return {tag("transfer", transfer_named), tag("primaries", primaries_named)};
}

void describe_output(const semantics::PassProgram& pass, LayoutBuilder& builder) {
    const semantics::Annotations& notes = pass.annotations;
    BindingLayout& layout = builder.layout;
    const size_t space = choice_of(notes, "space", {"rgb", "yuv", "planes", "linear", "any", "stored"}, pass.location,
                                   builder.diagnostics)
                             .value_or(0);
    layout.space = space > static_cast<size_t>(Space::Linear) ? Space::Rgb : static_cast<Space>(space);
    layout.suits_any_space = text_of(notes, "space") == "any";
    layout.sees_stored = text_of(notes, "space") == "stored";
    layout.output_colours = colours_in(notes, pass.location, builder.diagnostics);
    layout.scan = copy_of(notes, "scan");
    if (const auto scan = choice_of(notes, "scan", {"progressive", "tff", "bff"}, pass.location, builder.diagnostics))
        layout.scan->numbers = {static_cast<double>(*scan)};
    layout.per_field = copy_of(notes, "per_field");
    layout.crops = copy_of(notes, "crops");
    layout.shifts = number_of(notes, "shifts").value_or(0) != 0;
    layout.repeats_chroma = choice_of(notes, "chroma", {"nearest"}, pass.location, builder.diagnostics).has_value();
    layout.output_format = format_of(notes, pass.location, builder.diagnostics);
    layout.orientation = copy_of(notes, "orientation");
    layout.keeps_siting = copy_of(notes, "keeps_siting");
    layout.scales = number_of(notes, "scales").value_or(0) != 0;
}

void bind(LayoutBuilder& builder) {
    const semantics::Module& module = builder.module;
    BindingLayout& layout = builder.layout;
    for (const semantics::Uniform& uniform : module.uniforms)
        layout.uniforms.push_back({describe(uniform, module.words)});
    builder.supply("shd_size", [](const FrameInfo& now) { return with_inverses(now.target); });
    builder.supply("shd_input_size", [](const FrameInfo& now) { return with_inverses(now.input); });
    builder.supply("shd_output_size", [](const FrameInfo& now) { return with_inverses(now.output); });
    builder.supply("shd_plane_scale", [](const FrameInfo& now) {
        return Numbers{now.plane.scale[0], now.plane.scale[1]};
    });
    builder.supply("shd_plane_map", [](const FrameInfo& now) {
        return Numbers{now.plane.map[0], now.plane.map[1], now.plane.map[2], now.plane.map[3]};
    });
    builder.supply("shd_levels", [](const FrameInfo& now) {
        return Numbers{now.levels[0], now.levels[1], now.levels[2]};
    });
    builder.supply("shd_subsampling", [](const FrameInfo& now) {
        return Numbers{now.subsampling != Traits::None ? 2.0 : 1.0, now.subsampling == Traits::Both ? 2.0 : 1.0};
    });
    const auto supply_number = [&](std::string_view name, auto number) {
        builder.supply(name, [number](const FrameInfo& now) { return Numbers{static_cast<double>(number(now))}; });
    };
    supply_number("shd_frame", [](const FrameInfo& now) { return now.clock.frame; });
    supply_number("shd_time", [](const FrameInfo& now) { return now.clock.seconds; });
    supply_number("shd_duration", [](const FrameInfo& now) { return now.clock.duration; });
    supply_number("shd_field", [](const FrameInfo& now) { return now.clock.field; });
    supply_number("shd_scan", [](const FrameInfo& now) { return now.scan; });
    supply_number("shd_alignment", [](const FrameInfo& now) { return now.is_from_subsampled ? 2 : 1; });
    supply_number("shd_peak", [](const FrameInfo& now) { return peak_of(now.input_colours); });
    supply_number("shd_transfer", [](const FrameInfo& now) { return now.input_colours.transfer; });
    supply_number("shd_primaries", [](const FrameInfo& now) { return now.input_colours.primaries; });
    // Only the runtime's own conversion declares these.
    supply_number("shd_output_transfer", [](const FrameInfo& now) { return now.output_colours.transfer; });
    supply_number("shd_output_primaries", [](const FrameInfo& now) { return now.output_colours.primaries; });

    for (const semantics::Texture& texture : module.textures)
        layout.textures.push_back(describe(texture, builder.diagnostics));
    for (const semantics::PassProgram& pass : module.passes) {
        BindingLayout::PassBinding& plan = layout.passes.emplace_back(
            BindingLayout::PassBinding{.extent = extent_of(pass.annotations), .encodes_srgb = pass.encodes_srgb});
        const std::string targets = text_of(pass.annotations, "target");
        for (const std::string_view name : split_at_commas(targets))
            plan.targets.push_back(builder.target_named(name, pass.location));
        if (targets.empty() && &pass == &module.passes.back()) describe_output(pass, builder);
    }
    for (size_t n = 0; n < module.textures.size(); ++n)
        if (layout.textures[n].reduce && layout.textures[n].role != Texture::Role::Target)
            builder.diagnostics.stop(module.textures[n].location, "'{}' reduces a pass, but none has it as its target",
                                     module.textures[n].name);
    builder.set_default_sampler(semantics::Filter::Linear, semantics::Address::Clamp);
}

}  // namespace
}  // namespace shd::native

const shd::HostRules shd::native_host{native::recognise, declares_nothing, native::bind};
