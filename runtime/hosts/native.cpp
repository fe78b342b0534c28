// Our own conventions, which docs/effects.md describes. The other hosts start from them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "hosts/host.h"
#include "parameters.h"

namespace shd {
namespace {

Numbers with_inverses(Size size) { return {size.width, size.height, 1 / size.width, 1 / size.height}; }

Evidence recognise(const Clues& clues) {
    const bool uses_built_in = std::any_of(clues.tokens.begin(), clues.tokens.end(),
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

Contract::Extent extent_of(const semantics::Annotations& notes) {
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

Contract::Texture describe(const semantics::Texture& texture, syntax::Diagnostics& diagnostics) {
    const semantics::Annotations& notes = texture.annotations;
    Contract::Texture use{.is_optional = number_of(notes, "optional").value_or(0) != 0, .extent = extent_of(notes)};
    if (texture.is_buffer) use.role = Texture::Role::Counters;
    if (const auto previous = choice_of(notes, "previous", {"input", "output"}, texture.location, diagnostics))
        use.role = previous == 0 ? Texture::Role::PreviousInput : Texture::Role::PreviousOutput;
    use.format = format_of(notes, texture.location, diagnostics).value_or(use.format);
    use.is_words = number_of(notes, "words").value_or(0) != 0;
    return use;
}

void describe_output(const semantics::Pass& pass, Negotiation& deal) {
    const semantics::Annotations& notes = pass.annotations;
    Contract& contract = deal.contract;
    contract.space = static_cast<Space>(
        choice_of(notes, "space", {"rgb", "yuv", "planes"}, pass.location, deal.diagnostics).value_or(0));
    contract.repeats_chroma = choice_of(notes, "chroma", {"nearest"}, pass.location, deal.diagnostics).has_value();
    contract.output_format = format_of(notes, pass.location, deal.diagnostics);
    contract.orientation = copy_of(notes, "orientation");
    contract.keeps_siting = copy_of(notes, "keeps_siting");
    contract.scales = number_of(notes, "scales").value_or(0) != 0;
}

void bind(Negotiation& deal) {
    const semantics::Module& module = deal.module;
    Contract& contract = deal.contract;
    for (const semantics::Uniform& uniform : module.uniforms)
        contract.uniforms.push_back({describe(uniform, module.words)});
    deal.supply("shd_size", [](const Moment& now) { return with_inverses(now.target); });
    deal.supply("shd_input_size", [](const Moment& now) { return with_inverses(now.input); });
    deal.supply("shd_levels", [](const Moment& now) { return Numbers{now.levels[0], now.levels[1], now.levels[2]}; });
    deal.supply("shd_frame", [](const Moment& now) { return Numbers{static_cast<double>(now.frame)}; });
    deal.supply("shd_time", [](const Moment& now) { return Numbers{now.seconds}; });

    for (const semantics::Texture& texture : module.textures)
        contract.textures.push_back(describe(texture, deal.diagnostics));
    for (const semantics::Pass& pass : module.passes) {
        Contract::Pass& plan = contract.passes.emplace_back(
            Contract::Pass{.extent = extent_of(pass.annotations), .encodes_srgb = pass.encodes_srgb});
        if (const std::string target = text_of(pass.annotations, "target"); !target.empty())
            plan.target = deal.target_named(target, pass.location);
        else if (&pass == &module.passes.back()) describe_output(pass, deal);
    }
    deal.set_default_sampler(semantics::Filter::Linear, semantics::Address::Clamp);
}

}  // namespace

const HostRules native_host{Host::Native, "native", recognise, declares_nothing, bind};

}  // namespace shd
