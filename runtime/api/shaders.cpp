// The public functions of shaders and bindings.
#include "api/backends.h"
#include "base/guard.h"
#include "compile/translator.h"
#include "exec/stream.h"
#include "graph/printer.h"
#include "ir/printer.h"

namespace shd {
namespace {

std::string dump_links(const Chain& chain, Stage stage) {
    std::string text;
    for (size_t n = 0; n < chain.links.size(); ++n)
        text += (chain.links.size() > 1 ? fmt::format("; link {}: {}\n", n + 1, chain.links[n]->name) : "") +
                chain.links[n]->dump(stage);
    return text;
}

std::string dump_lowered(const graph::Plan& plan) {
    std::string text;
    for (size_t n = 0; n < plan.programs.size(); ++n) {
        const graph::Stage& stage = plan.graph.stages[n];
        text += fmt::format("; stage {}: {}\n", n + 1, stage.name());
        for (const auto& [kind, buffers] :
             {std::pair("source", &stage.sources), {"target", &stage.targets}, {"counters", &stage.counters}})
            for (size_t i = 0; i < buffers->size(); ++i)
                if ((*buffers)[i]) text += fmt::format("; {} {} is {}\n", kind, i, name_of(plan.graph, (*buffers)[i]));
        text += to_text(plan.programs[n]->pixels.program);
    }
    return text;
}

}  // namespace

std::string_view version() { return SHD_VERSION; }

Result<Shader> compile(std::string_view source, const CompileOptions& options) {
    return guarded<Shader>(
        [&] { return Shader(std::make_shared<Compiled>(std::vector{compile_effect(source, options)})); });
}

Result<std::vector<Completion>> complete(std::string_view source, size_t offset, const CompileOptions& options) {
    return guarded<std::vector<Completion>>([&] { return completions_at(source, offset, options); });
}

Result<Shader> chain(std::span<const Shader> shaders) {
    return guarded<Shader>([&] {
        if (shaders.empty()) reject("a chain needs at least one shader");
        std::vector<std::shared_ptr<const Effect>> links;
        for (const Shader& shader : shaders) {
            const auto& own = shader.compiled_->chain.links;
            links.insert(links.end(), own.begin(), own.end());
        }
        return Shader(std::make_shared<Compiled>(std::move(links)));
    });
}

Result<Shader> compile_library(std::string_view name, const CompileOptions& options) {
    const Result<const LibraryShader*> found = guarded<const LibraryShader*>([&] {
        std::vector<std::string_view> known;
        for (const LibraryShader& shader : library()) {
            if (shader.name == name) return &shader;
            known.push_back(shader.name);
        }
        reject_name("the library has no shader", name, known);
    });
    if (!found) return found.error();
    return compile((*found)->source, {.name = std::string(name),
                                      .defines = options.defines,
                                      .host = Host::Native,
                                      .space = options.space,
                                      .precise = options.precise});
}

const Parameter* Reflection::parameter(std::string_view name) const {
    for (const Parameter& candidate : parameters)
        if (candidate.name == name) return &candidate;
    return nullptr;
}

const Reflection& Shader::reflection() const { return compiled_->chain.reflection; }

Result<Shape> Shader::output_shape(Bindings& bindings, std::optional<std::pair<int, int>> size) const {
    return guarded<Shape>([&] { return bindings.stream_of(*compiled_).output_shape(size); });
}

Result<bool> Shader::is_pointwise(Bindings& bindings, const Shape& target) const {
    return guarded<bool>([&] { return bindings.stream_of(*compiled_).is_pointwise(target); });
}

Result<bool> Shader::maps_colours(Bindings& bindings, const Shape& target) const {
    return guarded<bool>([&] { return bindings.stream_of(*compiled_).maps_colours(target); });
}

Result<std::vector<Diagnostic>> Shader::warnings(Bindings& bindings, const Shape& target) const {
    return guarded<std::vector<Diagnostic>>(
        [&] { return bindings.stream_of(*compiled_).chain_for(target).reflection.warnings; });
}

Result<bool> Shader::draws_fields(Bindings& bindings) const {
    return guarded<bool>([&] { return bindings.stream_of(*compiled_).draws_fields(); });
}

Result<bool> Shader::is_opaque(Bindings& bindings, const Shape& target, const RunOptions& options) const {
    return guarded<bool>([&] {
        check_options(options);
        return bindings.stream_of(*compiled_).is_opaque(target, options);
    });
}

Result<> Shader::run(Bindings& bindings, const MutableImageView& target, const RunOptions& options) const {
    return guarded([&] {
        Stream& stream = bindings.stream_of(*compiled_);
        with_backend(options, stream, [&](const jit::Backend& backend) { stream.run(target, options, backend); });
    });
}

Result<> Shader::prepare(Bindings& bindings, const Shape& target, const RunOptions& options) const {
    return guarded([&] {
        Stream& stream = bindings.stream_of(*compiled_);
        with_backend(options, stream, [&](const jit::Backend& backend) { stream.prepare(target, options, backend); });
    });
}

Result<std::string> Shader::dump(Stage stage, Bindings& bindings, const Shape& target,
                                 const RunOptions& options) const {
    return guarded<std::string>([&] {
        check_choice(stage, Stage::Lowered, "stage");
        check_options(options);
        if (stage < Stage::Assembly)
            return dump_links(needs_recompiling(compiled_->chain) && target.width > 0
                                  ? bindings.stream_of(*compiled_).chain_for(target)
                                  : compiled_->chain,
                              stage);
        if (stage == Stage::Assembly && (options.backend == Backend::Interpreter || options.backend == Backend::OpenCl))
            reject("{} has no assembly",
                   options.backend == Backend::OpenCl ? "the opencl back end" : "the interpreter");
        const jit::Backend& backend = backend_of(stage == Stage::OpenCl ? Backend::OpenCl : options.backend);
        const Executor& planned = bindings.stream_of(*compiled_).plan(target, options, backend);
        if (stage == Stage::Graph) return planned.list_graph();
        return stage == Stage::Lowered ? dump_lowered(planned.plan()) : planned.list_code();
    });
}

Bindings::Bindings(const Shader& shader) : stream_(std::make_unique<Stream>(shader.compiled_)) {}
Bindings::Bindings(const Function& function) : stream_(std::make_unique<Stream>(function.compiled_)) {}
Bindings::Bindings(Bindings&& other) noexcept = default;
Bindings& Bindings::operator=(Bindings&& other) noexcept = default;
Bindings::~Bindings() = default;

Stream& Bindings::stream() const {
    if (!stream_) reject("these bindings have been moved from");
    return *stream_;
}

Stream& Bindings::stream_of(const Compiled& compiled) const {
    if (&stream().compiled() != &compiled) reject("these bindings were made for another shader or function");
    return *stream_;
}

Result<> Bindings::set(std::string_view parameter, std::span<const double> values) {
    return guarded([&] { stream().arguments().set(parameter, values); });
}

Result<> Bindings::set(const Parameter& parameter, std::span<const double> values) {
    return guarded([&] { stream().arguments().set(parameter, values); });
}

Result<> Bindings::set(std::string_view parameter, std::string_view text) {
    return guarded([&] { stream().arguments().set(parameter, text); });
}

Result<std::vector<double>> Bindings::get(std::string_view parameter) const {
    return guarded<std::vector<double>>([&] { return stream().arguments().get(parameter); });
}

Result<> Bindings::set_input(const ImageView& picture) {
    return guarded([&] { stream().arguments().set_input(picture); });
}

Result<> Bindings::set_texture(std::string_view name, const ImageView& picture) {
    return guarded([&] { stream().arguments().set_texture(name, picture); });
}

Result<> Bindings::set_next_input(const ImageView& picture) {
    return guarded([&] { stream().arguments().set_next_input(picture); });
}

void Bindings::set_duration(double seconds) {
    if (stream_) stream_->set_duration(seconds);
}

void Bindings::set_field(int field) {
    if (stream_) stream_->set_field(field);
}

std::span<const Reduction> Bindings::reductions() const {
    return stream_ ? stream_->reductions() : std::span<const Reduction>();
}

void Bindings::set_time(int64_t frame, double seconds) {
    if (stream_) stream_->set_time(frame, seconds);
}

}  // namespace shd
