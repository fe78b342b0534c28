#include "compile/chain.h"

#include <fmt/format.h>

namespace shd {
namespace {

/// Its name, or if that is not enough, its place from 1.
std::string label_of(std::span<const std::shared_ptr<const Effect>> links, size_t link) {
    const std::string& name = links[link]->name;
    const auto is_namesake = [&](const auto& other) { return other->name == name; };
    const bool is_word = !name.empty() && (std::isalpha(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_');
    return is_word && std::count_if(links.begin(), links.end(), is_namesake) == 1 ? name : fmt::to_string(link + 1);
}

}  // namespace

Chain::Chain(std::vector<std::shared_ptr<const Effect>> effects) : links(std::move(effects)) {
    const Reflection& first = links[0]->reflection;
    reflection.host = first.host;
    reflection.host_evidence = first.host_evidence;
    reflection.space = first.space;
    reflection.scales = true;
    for (size_t n = 0; n < links.size(); ++n) {
        const Reflection& own = links[n]->reflection;
        const std::string label = label_of(links, n);
        const std::string prefix = links.size() > 1 ? label + "." : "";
        if (links.size() > 1) reflection.links.push_back(label);
        for (const Parameter& parameter : own.parameters)
            reflection.parameters.emplace_back(parameter).name.insert(0, prefix);
        for (const size_t uniform : links[n]->uniform_of_parameter) uniform_of_parameter.push_back({n, uniform});
        for (const Texture& texture : own.textures)
            if (n == 0 || texture.role != Texture::Role::Input)
                reflection.textures.emplace_back(texture).name.insert(0, prefix);
        for (Pass pass : own.passes) {
            if (!prefix.empty()) pass.name = pass.name.empty() ? label : prefix + pass.name;
            for (size_t at = 0; (at = pass.target.find(", ", at)) != std::string::npos;)
                pass.target.insert(at += 2, prefix);
            if (!pass.target.empty()) pass.target.insert(0, prefix);
            else if (!pass.only_counts && n + 1 < links.size()) pass.target = prefix + "output";
            reflection.passes.push_back(std::move(pass));
        }
        reflection.warnings.insert(reflection.warnings.end(), own.warnings.begin(), own.warnings.end());
        reflection.computes_alpha |= own.computes_alpha;
        reflection.reads_duration |= own.reads_duration;
        reflection.reads_time |= own.reads_time;
        reflection.feeds_back |= own.feeds_back;
        reflection.heeds_fields |= own.heeds_fields;
        reflection.needs_to_settle |= own.needs_to_settle;
        reflection.scales &= own.scales;
    }
}

Error Chain::at_loops(Error error) const {
    for (const auto& link : links)
        for (Diagnostic loop : link->loops) {
            loop.message = error.message;
            loop.text = fmt::format("{}:{}:{}: error: {}\n", loop.file, loop.line, loop.column, loop.message);
            error.diagnostics.push_back(std::move(loop));
        }
    if (const std::span loops(error.diagnostics); loops.size() == 1)
        error.message.insert(0, fmt::format("{}:{}:{}: ", loops[0].file, loops[0].line, loops[0].column));
    return error;
}

std::string Chain::title_of(size_t link) const {
    const std::string& name = links[link]->name;
    return links.size() == 1 || reflection.links[link] == name ? name : fmt::format("{}({})", name, link + 1);
}

std::optional<std::string_view> Chain::name_within(size_t link, std::string_view name) const {
    const auto after = [&](std::string_view prefix) -> std::optional<std::string_view> {
        if (name.size() <= prefix.size() || !name.starts_with(prefix) || name[prefix.size()] != '.')
            return std::nullopt;
        return name.substr(prefix.size() + 1);
    };
    const fmt::format_int place(link + 1);
    if (const auto rest = after({place.data(), place.size()})) return rest;
    // A shader in a file named 2.fx must not take what is meant for the second link.
    const bool is_number = links[link]->name.find_first_not_of("0123456789") == std::string::npos;
    return is_number && links.size() > 1 ? std::nullopt : after(links[link]->name);
}

}  // namespace shd
