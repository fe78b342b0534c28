// The public functions of shaders and bindings.
#include "backends.h"
#include "guard.h"
#include "instance.h"
#include "parameters.h"

namespace shd {

std::string_view version() { return SHD_VERSION; }

Result<Shader> compile(std::string_view source, const CompileOptions& options) {
    return guarded<Shader>([&] { return Shader(std::make_shared<Effect>(source, options, level_for(options))); });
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

const Reflection& Shader::reflection() const { return effect_->reflection; }

Result<Shape> Shader::output_shape(Bindings& bindings) const {
    return guarded<Shape>([&] { return bindings.instance_of(effect_).output_shape(); });
}

Result<bool> Shader::is_pointwise(Bindings& bindings, const Shape& target) const {
    return guarded<bool>([&] { return bindings.instance_of(effect_).is_pointwise(target); });
}

Result<> Shader::run(Bindings& bindings, const MutableImageView& target, const RunOptions& options) const {
    return guarded([&] { bindings.instance_of(effect_).run(target, options, engine_for(options)); });
}

Result<> Shader::prepare(Bindings& bindings, const Shape& target, const RunOptions& options) const {
    return guarded([&] { bindings.instance_of(effect_).prepare(target, options, engine_for(options)); });
}

Result<std::string> Shader::dump(Stage stage, Bindings& bindings, const Shape& target,
                                 const RunOptions& options) const {
    return guarded<std::string>([&] {
        check_choice(stage, Stage::OpenCl, "stage");
        check_options(options);
        if (stage < Stage::Assembly) return effect_->dump(stage);
        const Engine engine = engine_of(stage == Stage::OpenCl ? Backend::OpenCl : options.backend);
        if (stage == Stage::Assembly && !engine.isa)
            reject("{} has no assembly", engine.is_opencl ? "the opencl back end" : "the interpreter");
        return bindings.instance_of(effect_).list_code(target, options, engine);
    });
}

Bindings::Bindings(const Shader& shader) : instance_(std::make_unique<Instance>(shader.effect_)) {}
Bindings::Bindings(const Function& function) : instance_(std::make_unique<Instance>(function.effect_)) {}
Bindings::Bindings(Bindings&& other) noexcept = default;
Bindings& Bindings::operator=(Bindings&& other) noexcept = default;
Bindings::~Bindings() = default;

Instance& Bindings::instance() const {
    if (!instance_) reject("these bindings have been moved from");
    return *instance_;
}

Instance& Bindings::instance_of(const std::shared_ptr<const Effect>& effect) const {
    if (&instance().effect() != effect.get()) reject("these bindings were made for another shader or function");
    return *instance_;
}

Result<> Bindings::set(std::string_view parameter, std::span<const double> values) {
    return guarded([&] { instance().set_uniform(instance().uniform_named(parameter), values); });
}

Result<> Bindings::set(const Parameter& parameter, std::span<const double> values) {
    return guarded([&] { instance().set_uniform(instance().uniform_of(parameter), values); });
}

Result<> Bindings::set(std::string_view parameter, std::string_view text) {
    return guarded([&] {
        const size_t uniform = instance().uniform_named(parameter);
        instance().set_uniform(uniform, parse_value(instance().effect().contract.uniforms[uniform].description, text));
    });
}

Result<std::vector<double>> Bindings::get(std::string_view parameter) const {
    return guarded<std::vector<double>>([&] { return instance().value_of(instance().uniform_named(parameter)); });
}

Result<> Bindings::set_input(const ImageView& picture) {
    return guarded([&] { instance().set_input(picture); });
}

Result<> Bindings::set_texture(std::string_view name, const ImageView& picture) {
    return guarded([&] { instance().set_texture(name, picture); });
}

void Bindings::set_time(int64_t frame, double seconds) {
    if (instance_) instance_->set_time(frame, seconds);
}

}  // namespace shd
