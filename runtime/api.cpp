// The public functions. They set the floating-point mode, and turn exceptions into results.
#include <system_error>

#include "backends.h"
#include "fault.h"
#include "instance.h"
#include "parameters.h"

namespace shd {
namespace {

template <class T = std::monostate, class Action> Result<T> guarded(Action action) {
    const ir::FloatMode mode;
    try {
        if constexpr (std::is_same_v<T, std::monostate>) return action(), T{};
        else return action();
    } catch (Error& error) {
        return std::move(error);
    } catch (const std::bad_alloc&) {
        return Error{Error::Cause::System, "out of memory"};
    } catch (const std::system_error& error) {
        return Error{Error::Cause::System, error.what()};
    } catch (const std::exception& error) {
        return Error{Error::Cause::System, fmt::format("internal error: {}", error.what())};
    }
}

Engine runnable_engine(Backend backend) {
    if (!is_available(backend)) reject("this processor cannot run the {} back end", name_of(backend));
    return engine_of(backend);
}

}  // namespace

std::string_view version() { return SHD_VERSION; }

Result<Shader> compile(std::string_view source, const CompileOptions& options) {
    return guarded<Shader>([&] {
        return Shader(
            std::make_shared<Effect>(source, options, options.precise ? passes::Level::Precise : passes::Level::Fast));
    });
}

const Reflection& Shader::reflection() const { return effect_->reflection; }

Instance& Shader::instance_of(Bindings& bindings) const {
    if (!bindings.instance_ || &bindings.instance_->effect() != effect_.get())
        reject("these bindings were made for another shader");
    return *bindings.instance_;
}

Result<Shape> Shader::output_shape(Bindings& bindings) const {
    return guarded<Shape>([&] { return instance_of(bindings).output_shape(); });
}

Result<bool> Shader::is_pointwise(Bindings& bindings, const Shape& target) const {
    return guarded<bool>([&] { return instance_of(bindings).is_pointwise(target); });
}

Result<> Shader::run(Bindings& bindings, const MutableImageView& target, const RunOptions& options) const {
    return guarded([&] { instance_of(bindings).run(target, options, runnable_engine(options.backend)); });
}

Result<> Shader::prepare(Bindings& bindings, const Shape& target, const RunOptions& options) const {
    return guarded([&] { instance_of(bindings).prepare(target, options, runnable_engine(options.backend)); });
}

Result<std::string> Shader::dump(Stage stage, Bindings& bindings, const Shape& target,
                                 const RunOptions& options) const {
    return guarded<std::string>([&] {
        if (stage != Stage::Assembly) return effect_->dump(stage);
        if (options.backend == Backend::Interpreter) reject("the interpreter has no assembly");
        return instance_of(bindings).list_assembly(target, options, engine_of(options.backend));
    });
}

Bindings::Bindings(const Shader& shader) : instance_(std::make_unique<Instance>(shader.effect_)) {}
Bindings::Bindings(Bindings&& other) noexcept = default;
Bindings& Bindings::operator=(Bindings&& other) noexcept = default;
Bindings::~Bindings() = default;

Result<> Bindings::set(std::string_view parameter, std::span<const double> values) {
    return guarded([&] { instance_->set_parameter(parameter, values); });
}

Result<> Bindings::set(std::string_view parameter, std::string_view text) {
    return guarded([&] { instance_->set_parameter(parameter, parse_value(instance_->parameter(parameter), text)); });
}

Result<> Bindings::set_input(const ImageView& picture) {
    return guarded([&] { instance_->set_input(picture); });
}

Result<> Bindings::set_texture(std::string_view name, const ImageView& picture) {
    return guarded([&] { instance_->set_texture(name, picture); });
}

void Bindings::set_time(int64_t frame, double seconds) { instance_->set_time(frame, seconds); }

}  // namespace shd
