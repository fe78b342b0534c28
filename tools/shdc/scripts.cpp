#include "shdc/scripts.h"

#include <algorithm>
#include <map>

#include "media/failure.h"
#include "media/files.h"
#include "media/pictures.h"

namespace shd::command {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code unknown;
    return fs::exists(path, unknown) && !fs::is_directory(path, unknown);
}

Script find_script(const std::string& argument, const Request& request) {
    if (media::is_picture_extension(media::extension_of(argument)))
        throw media::Misuse("{} is not a shader; name the input with -i", argument);
    if (is_file(argument) || argument == "-") return script_at(argument, read_source(argument), request);
    for (const LibraryShader& shader : library())
        if (shader.name == argument) {
            Script script = script_at(argument, std::string(shader.source), request);
            script.options.host = Host::Native;
            script.options.include = nullptr;
            return script;
        }
    throw media::Failure("'{}' is neither a file nor a library shader; 'shdc list' shows those", argument);
}

bool is_letter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// As a variable that it does not declare: not as part of a longer word, a member or a function.
bool mentions(std::string_view code, std::string_view name) {
    if (name == "pixel" || name == "uv" || name == "xy" || name == "src" || name.starts_with("shd_")) return false;
    std::vector<std::string_view> tokens{";"};
    for (const char* at = code.begin(); at != code.end();) {
        const char* const end = is_letter(*at) ? std::find_if_not(at, code.end(), is_letter) : at + 1;
        if (std::isspace(static_cast<unsigned char>(*at)) == 0) tokens.emplace_back(at, end);
        at = end;
    }
    tokens.emplace_back(";");
    bool is_used = false;
    for (size_t n = 1; n + 1 < tokens.size(); ++n) {
        if (tokens[n] != name || tokens[n - 1] == "." || tokens[n + 1] == "(") continue;
        const auto starts_type = [&](std::string_view base) { return tokens[n - 1].starts_with(base); };
        if (std::ranges::any_of(std::array{"float", "half", "int", "uint", "bool"}, starts_type)) return false;
        is_used = is_letter(name[0]) && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
    }
    return is_used;
}

std::string declaration_of(std::string_view name, std::string_view value) {
    if (value.starts_with('#'))
        return fmt::format(R"(float{} {} <string widget = "color";>;)", value.size() > 7 ? 4 : 3, name);
    if (value.starts_with("float") && value.find('(') == 6) return fmt::format("{} {};", value.substr(0, 6), name);
    int count = 1;
    for (int depth = 0; const char c : value) {
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        if (c == ',' && depth == 0) ++count;
    }
    const std::string_view base = value.starts_with("true") || value.starts_with("false") ? "bool" : "float";
    if (count > 4) return fmt::format("{} {}[{}];", base, name, count);
    return fmt::format("{}{} {};", base, count > 1 ? fmt::to_string(count) : "", name);
}

}  // namespace

Script script_at(const std::string& path, std::string text, const Request& request) {
    Script script{fs::path(path).stem(), std::move(text), request.compile, {path, request.include_folders}};
    script.options.name = path;
    script.options.include = std::bind_front(&ShaderFiles::include, script.files);
    return script;
}

Shader Script::compile_and_report() const {
    Result<Shader> shader = compile(text, options);
    for (const Diagnostic& diagnostic : shader ? shader->reflection().warnings : shader.error().diagnostics)
        fmt::print(stderr, "{}", diagnostic.text);
    if (!shader && !shader.error().diagnostics.empty())
        throw Error{shader.error().cause, "", shader.error().diagnostics};
    if (shader && !shader->reflection().host_evidence.empty())
        media::tell("note", "running {} with --host {}, because {}", options.name, name_of(shader->reflection().host),
                    shader->reflection().host_evidence);
    return take(std::move(shader));
}

std::pair<std::string, Request::Assignments> split_settings(const std::string& argument) {
    size_t end = argument.size();
    while (end > argument.find(':') && !is_file(argument.substr(0, end))) end = argument.rfind(':', end - 1);
    Request::Assignments settings;
    for (size_t start = end + 1; start <= argument.size();) {
        size_t colon = argument.find(':', start);
        while (colon < argument.find('=', start) && argument[colon + 1] == ':') colon = argument.find(':', colon + 2);
        const std::string piece = argument.substr(start, colon - start);
        const size_t equals = piece.find('=');
        if (equals != 0 && equals != std::string::npos)
            settings.emplace_back(piece.substr(0, equals), piece.substr(equals + 1));
        else if (!settings.empty()) settings.back().second += ":" + piece;  // of a file's name
        else
            throw media::Misuse("there is no file '{}', and a shader's settings are NAME=VALUE, not '{}'", argument,
                                piece);
        start += piece.size() + 1;
    }
    return {argument.substr(0, end), settings};
}

std::vector<Script> find_scripts(const Request& request) {
    if (request.links.empty()) throw media::Misuse("name a shader, or give code with -e");
    std::vector<Script> scripts;
    for (const auto& [text, is_code] : request.links) {
        if (is_code) {
            scripts.emplace_back(script_at("-e", text, request)).options.is_snippet = true;
        } else {
            const auto [name, settings] = split_settings(text);
            scripts.emplace_back(find_script(name, request)).settings = settings;
        }
    }
    const auto is_users = [](const Script& script) { return script.options.include && !script.options.is_snippet; };
    const bool has_file = std::ranges::any_of(scripts, is_users);
    for (size_t n = 0; n < scripts.size(); ++n) {
        CompileOptions& options = scripts[n].options;
        options.snippet_globals = globals_for(scripts, n, request);
        if (has_file && !is_users(scripts[n])) options.entry = options.technique = "";
        // It is a keyword, so no parameter has that name.
        std::erase_if(scripts[n].settings, [&](const auto& setting) {
            if (setting.first == "technique") options.technique = setting.second;
            return setting.first == "technique";
        });
    }
    return scripts;
}

std::vector<Shader> compile_and_report(std::span<const Script> scripts) {
    std::vector<Shader> shaders;
    for (const Script& script : scripts) {
        // A shader that is in the chain twice says its warnings once.
        const auto twin = std::ranges::find_if(scripts, [&](const Script& other) {
            return other.options.name == script.options.name && other.text == script.text &&
                   other.options.technique == script.options.technique &&
                   other.options.snippet_globals == script.options.snippet_globals;
        });
        try {
            shaders.push_back(&*twin == &script ? script.compile_and_report() : shaders[twin - scripts.begin()]);
        } catch (const Error&) {
            if (script.options.is_snippet && scripts.size() > 1)
                media::tell("note", "that is link {}", shaders.size() + 1);
            throw;
        }
    }
    return shaders;
}

std::string joined_names(std::span<const Script> scripts, std::string_view between) {
    std::string names;
    for (const Script& script : scripts) names += fmt::format("{}{}", names.empty() ? "" : between, script.name);
    return names;
}

std::optional<std::string_view> name_within(std::span<const Script> scripts, size_t link, std::string_view name) {
    const auto own_name = [&](size_t n) -> std::optional<std::string_view> {
        const bool is_place = name.find_first_not_of("0123456789") == name.find('.') && scripts.size() > 1;
        for (const std::string& label : {fmt::to_string(n + 1), is_place ? "" : scripts[n].name})
            if (name.starts_with(label + ".")) return name.substr(label.size() + 1);
        return std::nullopt;
    };
    for (size_t n = 0; n < scripts.size(); ++n)
        if (own_name(n)) return own_name(link);
    return name;
}

std::string globals_for(std::span<const Script> scripts, size_t link, const Request& request) {
    if (!scripts[link].options.is_snippet) return "";
    std::map<std::string_view, std::string> declarations;
    for (const Request::Assignments* given : {&request.parameters, &request.textures})
        for (const auto& [whole_name, value] : *given)
            if (const auto name = name_within(scripts, link, whole_name); name && mentions(scripts[link].text, *name))
                declarations[*name] =
                    given == &request.textures ? fmt::format("sampler {};", *name) : declaration_of(*name, value);
    std::string text;
    for (const auto& [name, declaration] : declarations) text += declaration;
    return text;
}

}  // namespace shd::command
