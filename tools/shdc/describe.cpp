#include "shdc/describe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shdc/scripts.h"

namespace shd::command {
namespace {

std::string_view name_of(Texture::Role role) {
    constexpr std::array names{"input",          "extra",           "target",    "counters",
                               "previous input", "previous output", "next input"};
    return names[static_cast<size_t>(role)];
}

/// The shortest text that gives the same float: 0.1, not 0.10000000149.
std::string number_text(double number) {
    const auto narrow = static_cast<float>(number);
    return narrow == number && std::fabs(number) < 0x1p24 ? fmt::to_string(narrow) : fmt::format("{:.10g}", number);
}

Json parameter_json(const Parameter& parameter) {
    Json json{
        {"name", parameter.name}, {"type", parameter.type}, {"label", parameter.label}, {"default", Json::array()}};
    for (const double number : parameter.default_value) json["default"].push_back(number_json(number));
    for (const auto& [key, number] :
         {std::pair("min", parameter.minimum), {"max", parameter.maximum}, {"step", parameter.step}})
        if (number) json[key] = number_json(*number);
    for (const auto& [name, value] : parameter.choices)
        json["choices"].push_back({{"name", name}, {"value", number_json(value)}});
    if (parameter.is_colour) json["widget"] = "color";
    return json;
}

void print_json(const std::string& name, const Reflection& shader) {
    Json json{{"name", name}};
    json.update(to_json(shader));
    fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// As `-p` takes it.
std::string default_text(const Parameter& parameter) {
    for (const auto& [name, value] : parameter.choices)
        if (value == parameter.default_value[0]) return name;
    std::vector<std::string> parts;
    for (const double number : parameter.default_value)
        parts.push_back(parameter.type.starts_with("bool") ? fmt::to_string(number != 0) : number_text(number));
    return fmt::to_string(fmt::join(parts, ","));
}

void print_parameter(const Parameter& parameter) {
    std::vector<std::string> facts{parameter.is_colour ? parameter.type + " colour" : parameter.type};
    if (parameter.minimum) facts.back() += " from " + number_text(*parameter.minimum);
    if (parameter.maximum) facts.back() += (parameter.minimum ? " to " : " up to ") + number_text(*parameter.maximum);
    if (parameter.step) facts.back() += " in steps of " + number_text(*parameter.step);
    for (size_t n = 0; n < parameter.choices.size(); ++n)
        facts.back() += (n == 0 ? ": " : " | ") + parameter.choices[n].name;
    if (!parameter.label.empty()) facts.insert(facts.begin(), parameter.label);
    fmt::print("  {:<30}  {}\n", parameter.name + "=" + default_text(parameter), fmt::join(facts, "; "));
}

}  // namespace

Json number_json(double number) { return Json::parse(std::isfinite(number) ? number_text(number) : "null"); }

Json to_json(const Reflection& shader) {
    Json json{{"host", name_of(shader.host)}, {"parameters", Json::array()}, {"textures", Json::array()}};
    for (const Parameter& parameter : shader.parameters) json["parameters"].push_back(parameter_json(parameter));
    for (const Texture& texture : shader.textures)
        json["textures"].push_back(
            {{"name", texture.name}, {"role", name_of(texture.role)}, {"optional", texture.is_optional}});
    for (const Pass& pass : shader.passes)
        json["passes"].push_back({{"name", pass.name}, {"target", pass.target}, {"only_counts", pass.only_counts}});
    return json;
}

void list(const Request& /*request*/) {
    for (const LibraryShader& shader : library()) fmt::print("{:<16}{}\n", shader.name, shader.summary);
}

void info(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    const std::vector<Shader> links = compile_and_report(scripts);
    const Shader whole = take(chain(links));
    const Reflection& shader = whole.reflection();
    if (request.as_json) return print_json(joined_names(scripts, " "), shader);

    for (size_t n = 0; n < links.size(); ++n)
        fmt::print("{} (host: {})\n", scripts[n].options.name, name_of(links[n].reflection().host));
    if (!shader.parameters.empty()) fmt::print("Parameters (-p):\n");
    for (const Parameter& parameter : shader.parameters) print_parameter(parameter);
    if (!shader.textures.empty()) fmt::print("Textures:\n");
    for (const Texture& texture : shader.textures)
        fmt::print("  {:<30}  {}{}{}{}{}\n", texture.name, name_of(texture.role),
                   texture.is_optional ? ", optional" : "", texture.role == Texture::Role::Extra ? " (-t)" : "",
                   texture.default_file.empty() ? "" : ": ", texture.default_file);
    fmt::print("Passes:\n");
    for (size_t n = 0; n < shader.passes.size(); ++n) {
        const auto& [name, target, only_counts] = shader.passes[n];
        fmt::print("  {:<30}  {}\n", name.empty() ? fmt::to_string(n + 1) : name,
                   only_counts ? "counts" : "draws " + (target.empty() ? "the output" : target));
    }
}

}  // namespace shd::command
