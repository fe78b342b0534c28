// Compiles the input in one of several ways, and runs what compiles.
#include "fuzz/target.h"

namespace shd::test {
namespace {

RunOptions brief(Backend backend) { return {.backend = backend, .threads = 1, .max_iterations = 100}; }

void run_shader(const Shader& shader, Format format, Backend backend) {
    Bindings bindings(shader);
    const Image input({7, 3, format});
    Image output({7, 3, format});
    survives(bindings.set_input(input.view()));
    for (const Texture& texture : shader.reflection().textures)
        survives(bindings.set_texture(texture.name, input.view()));
    survives(shader.output_shape(bindings));
    for (int frame = 0; frame < 2; ++frame) survives(shader.run(bindings, output.view(), brief(backend)));
}

void call_last_function(const Script& script, Backend backend) {
    if (script.functions().empty()) return;
    const Result<Function> function = script.find(script.functions().back().name);
    if (!survives(function)) return;
    std::vector<double> arguments;
    for (const Signature::Value& input : function->signature().inputs)
        arguments.resize(arguments.size() + input.kinds.size(), 1);
    Bindings bindings(*function);
    survives(function->call(bindings, arguments, brief(backend)));
}

}  // namespace

/// The length chooses the way, so that every input is a plain shader. What follows a form feed is the included file.
void fuzz_compiler(std::string_view input) {
    size_t choices = input.size();
    const auto choose = [&](size_t count) { return std::exchange(choices, choices / count) % count; };
    const size_t feed = std::min(input.find('\f'), input.size());
    CompileOptions options{.include = [&](std::string_view name, std::string_view) {
        return name.ends_with(".hlsli") || name.ends_with(".fxh")
                   ? std::nullopt
                   : std::optional(Source{std::string(name), std::string(input.substr(feed))});
    }};
    const size_t kind = choose(7);
    options.is_snippet = kind == 0;
    options.precise = kind == 1;
    const Backend backend = std::array{
        Backend::Interpreter, is_available(Backend::Sse2) ? Backend::Sse2 : Backend::Neon, Backend::Auto}[choose(3)];
    if (kind == 2) {
        const Result<Script> script = compile_script(input.substr(0, feed), options);
        if (survives(script)) call_last_function(*script, backend);
    } else if (const Result<Shader> shader = compile(input.substr(0, feed), options); survives(shader)) {
        run_shader(*shader, std::array{Format::Rgba, Format::Gray, Format::Rgba, Format::Yuv420p}[choose(4)], backend);
    }
}

/// What follows a form feed is ISF's vertex shader.
void fuzz_glsl(std::string_view input) {
    const size_t feed = std::min(input.find('\f'), input.size());
    const CompileOptions options{.include = [&](std::string_view name, std::string_view) {
        return feed < input.size() ? std::optional(Source{std::string(name), std::string(input.substr(feed))})
                                   : std::nullopt;
    }};
    if (const Result<Shader> shader = compile(input.substr(0, feed), options); survives(shader))
        run_shader(*shader, std::array{Format::Rgba, Format::Gray, Format::Yuv420p}[input.size() % 3],
                   input.size() % 2 == 0 ? Backend::Interpreter : Backend::Auto);
}

}  // namespace shd::test
