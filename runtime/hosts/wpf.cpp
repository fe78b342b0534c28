// WPF's ShaderEffect, with the documentation comments of the Shazzam editor.
#include "hosts/host.h"
#include "parameters.h"

namespace shd {
namespace {

Evidence recognise(const Clues& clues) {
    for (const std::string_view tag : {"/// <class>", "/// <description>", "/// <summary>", "/// <defaultValue>"})
        if (clues.text.find(tag) != std::string_view::npos)
            return {Evidence::Certain, fmt::format("it has a '{}' comment", tag)};
    for (const std::string_view name : {"input", "Input", "implicitInput", "implicitInputSampler", "inputSampler"})
        if (clues.has({name, ":", "register", "(", "s0"}))
            return {Evidence::Likely, fmt::format("its sampler is '{}' in register s0", name)};
    if (clues.has({"register", "(", "c2"}))
        return {Evidence::Doubtful,
                "it reads register c2, which players do not set; if c0 is the frame size, give --host mpc"};
    return {};
}

/// The `///` lines directly above a declaration.
std::string_view comment_above(const syntax::Sources& sources, syntax::Location at) {
    const std::string_view text = sources.file(at.file).text;
    const size_t end = text.rfind('\n', at.offset) + 1;
    size_t start = end;
    while (start > 1) {
        const size_t line = text.rfind('\n', start - 2) + 1;
        if (!trimmed(text.substr(line, start - line)).starts_with("///")) break;
        start = line;
    }
    return text.substr(start, end - start);
}

std::string tag_text(std::string_view comment, std::string_view tag) {
    const std::string opening = fmt::format("<{}>", tag);
    const size_t start = comment.find(opening);
    if (start == std::string_view::npos) return "";
    std::string text(comment.substr(start + opening.size(), comment.find("</", start) - start - opening.size()));
    for (size_t at = 0; (at = text.find('\n')) != std::string::npos;)
        text.replace(at, text.find_first_not_of("\n\t /", at) - at, " ");
    return std::string(trimmed(text));
}

std::optional<std::vector<double>> parse_wpf_colour(std::string_view text) {
    // The commonest of WPF's names.
    constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"black", "#000000"},  {"white", "#FFFFFF"},  {"gray", "#808080"}, {"silver", "#C0C0C0"},
        {"red", "#FF0000"},    {"lime", "#00FF00"},   {"blue", "#0000FF"}, {"green", "#008000"},
        {"yellow", "#FFFF00"}, {"cyan", "#00FFFF"},   {"aqua", "#00FFFF"}, {"magenta", "#FF00FF"},
        {"orange", "#FFA500"}, {"purple", "#800080"}, {"navy", "#000080"}, {"maroon", "#800000"},
        {"brown", "#A52A2A"},  {"pink", "#FFC0CB"},   {"gold", "#FFD700"}, {"transparent", "#00FFFFFF"}};
    for (const auto& [name, digits] : names)
        if (syntax::equal_ignoring_case(name, text)) text = digits;
    // Alpha comes first here.
    return parse_colour(text.size() == 9 ? fmt::format("#{}{}", text.substr(3), text.substr(1, 2))
                                         : std::string(text) + "FF");
}

void describe(Parameter& parameter, const semantics::Uniform& uniform, Negotiation& deal) {
    const std::string_view comment = comment_above(deal.sources, uniform.location);
    const auto first_number = [&](std::string_view tag, double otherwise) {
        const auto numbers = parse_numbers(tag_text(comment, tag));
        return numbers && !numbers->empty() ? numbers->front() : otherwise;
    };
    parameter.label = tag_text(comment, "summary");
    parameter.is_colour = uniform.size == 4 && tag_text(comment, "type") != "Point4D";
    if (!parameter.is_colour) {
        parameter.minimum = first_number("minValue", 0);
        parameter.maximum = first_number("maxValue", 1);
    }
    if (uniform.has_initialiser) return;
    if (parameter.is_colour) parameter.default_value = {0, 0, 0, 1};

    const std::string text = tag_text(comment, "defaultValue");
    auto given = parse_numbers(text);
    if (!given && parameter.is_colour) given = parse_wpf_colour(text);
    if (given && given->size() == 1) given->resize(uniform.size, given->front());
    if (given && given->size() == uniform.size) parameter.default_value = *given;
    else if (!text.empty())
        deal.diagnostics.warn(uniform.location, "the default '{}' of '{}' is not understood", text, uniform.name);
}

void bind(Negotiation& deal) {
    for (size_t n = 0; n < deal.module.uniforms.size(); ++n)
        if (!deal.module.uniforms[n].is_predeclared)
            describe(deal.contract.uniforms[n].description, deal.module.uniforms[n], deal);
    deal.set_input_by_register();
    deal.contract.is_premultiplied = true;
}

}  // namespace

const HostRules wpf_host{Host::Wpf, "wpf", recognise, declares_nothing, bind};

}  // namespace shd
