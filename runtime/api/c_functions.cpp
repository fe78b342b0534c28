// The C functions, each a call of its C++ twin.
#include <algorithm>
#include <cstring>

#include "api/c_arguments.h"
#include "api/c_mirror.h"
#include "base/guard.h"
#include "image/colours.h"
#include "image/views.h"

using namespace shd;
using namespace shd::c;

struct shd_shader {
    Shader shader;
    Mirror mirror{};
    shd_reflection reflection = mirror.of(shader.reflection());
};

struct shd_script {
    Script script;
    Mirror mirror{};
    const shd_signature* const* functions = mirror.list(script.functions());
};

struct shd_function {
    Function function;
    Mirror mirror{};
    shd_reflection reflection = mirror.of(function.reflection());
    shd_signature signature = mirror.of(function.signature());
};

struct shd_bindings {
    template <class Owner>
    explicit shd_bindings(const Owner& owner) : bindings(owner), parameters(owner.reflection().parameters) {}

    Bindings bindings;
    std::span<const Parameter> parameters;
    ColourSpace input_colours{};
    ColourSpace target_colours{};
    std::string dump{};
    std::vector<ArrayView> inputs{};  ///< kept, so that a map allocates nothing
    std::vector<MutableArrayView> outputs{};
};

namespace {

static_assert(SHD_ERROR_DEADLINE == static_cast<int>(Error::Cause::Deadline) &&
              SHD_STAGE_LOWERED == static_cast<int>(Stage::Lowered));

struct OwnedError : shd_error {
    explicit OwnedError(Error own) : shd_error{static_cast<int>(own.cause), nullptr, nullptr}, error(std::move(own)) {
        message = error.message.c_str();
        diagnostics = mirror.list(error.diagnostics);
    }

    Error error;
    Mirror mirror;
};

constexpr const shd_diagnostic* no_diagnostic = nullptr;
shd_error out_of_memory{SHD_ERROR_SYSTEM, "out of memory", &no_diagnostic};

template <class Action> shd_error* attempt(Action action) noexcept {
    try {
        const Result<> result = guarded(action);
        return result ? nullptr : new OwnedError(result.error());
    } catch (const std::bad_alloc&) {
        return &out_of_memory;
    }
}

template <class T> T take(Result<T> result) { return *std::move(result); }

/// The handle is null after a failure.
template <class Handle, class Make> shd_error* create(Handle** place, Make make) {
    return attempt([&] {
        required(place, "the place for the handle") = nullptr;
        *place = new Handle{make()};
    });
}

const Shader& inner(const shd_shader* handle) { return required(handle, "the shader").shader; }
const Function& inner(const shd_function* handle) { return required(handle, "the function").function; }
Bindings& inner(shd_bindings* handle) { return required(handle, "the handle of the bindings").bindings; }

MutableImageView coloured(MutableImageView picture, shd_bindings* bindings, ColourSpace shd_bindings::*colours) {
    picture.shape.tags.colours = required(bindings, "the handle of the bindings").*colours;
    return picture;
}

Shape target_shape(const shd_shape* target, shd_bindings* bindings) {
    return coloured({shape_of(target)}, bindings, &shd_bindings::target_colours).shape;
}

std::string_view source_of(const char* source, size_t size) {
    return {span_of(source, size, "the source").data(), size};
}

void deliver(const std::vector<double>& numbers, double* to, size_t count) {
    if (count != numbers.size()) reject("there are {} numbers to give, but room for {}", numbers.size(), count);
    std::copy(numbers.begin(), numbers.end(), span_of(to, count, "the room for the numbers").begin());
}

template <class View> std::span<const View> views_of(const shd_array* arrays, size_t count, std::vector<View>& views) {
    views.clear();
    for (const shd_array& array : span_of(arrays, count, "the list of arrays")) {
        View& view = views.emplace_back(static_cast<float*>(array.data), array.count, array.stride);
        view.type = choice<ArrayType>(array.type);
    }
    return views;
}

}  // namespace

const char* shd_version() { return version().data(); }

const char* shd_host_name(int host) {
    const std::string_view name = host >= 0 && host <= UINT8_MAX ? name_of(static_cast<Host>(host)) : "";
    return name.empty() ? nullptr : name.data();
}

void shd_error_free(shd_error* error) {
    if (error != &out_of_memory) delete static_cast<OwnedError*>(error);
}

const shd_library_shader* const* shd_library() {
    static constexpr const shd_library_shader* none = nullptr;
    static Mirror mirror;
    const shd_library_shader* const* shaders = &none;
    shd_error_free(attempt([&] {
        static const auto* const all = mirror.list(library());
        shaders = all;
    }));
    return shaders;
}

shd_error* shd_compile(const char* source, size_t size, const shd_compile_options* options, shd_shader** shader) {
    return create(shader, [&] { return take(compile(source_of(source, size), options_of(options))); });
}

shd_error* shd_compile_library(const char* name, const shd_compile_options* options, shd_shader** shader) {
    return create(shader, [&] { return take(compile_library(text_of(name, "the name"), options_of(options))); });
}

shd_error* shd_chain(shd_shader* const* shaders, size_t count, shd_shader** shader) {
    return create(shader, [&] {
        std::vector<Shader> links;
        for (const shd_shader* link : span_of(shaders, count, "the list of shaders")) links.push_back(inner(link));
        return take(chain(links));
    });
}

void shd_shader_free(shd_shader* shader) { delete shader; }

const shd_reflection* shd_shader_reflection(const shd_shader* shader) {
    return shader != nullptr ? &shader->reflection : nullptr;
}

const shd_parameter* shd_find_parameter(const shd_reflection* reflection, const char* name) {
    if (reflection == nullptr || name == nullptr) return nullptr;
    const shd_parameter* const* parameter = reflection->parameters;
    while (*parameter != nullptr && std::strcmp((*parameter)->name, name) != 0) ++parameter;
    return *parameter;
}

shd_error* shd_measure(const shd_shape* shape, size_t row_bytes[4], int rows[4]) {
    return attempt([&] {
        const Shape own = shape_of(shape);
        check_shape(own, "the picture");
        for (int n = 0; n < 4; ++n) {
            span_of(row_bytes, 4, "the room for sizes")[n] = n < own.plane_count() ? own.row_bytes(n) : 0;
            span_of(rows, 4, "the room for sizes")[n] = n < own.plane_count() ? own.rows(n) : 0;
        }
    });
}

shd_error* shd_shader_bind(const shd_shader* shader, shd_bindings** bindings) {
    return create(bindings, [&] { return inner(shader); });
}

void shd_bindings_free(shd_bindings* bindings) { delete bindings; }

shd_error* shd_set(shd_bindings* bindings, const char* name, const double* values, size_t count) {
    return attempt([&] { take(inner(bindings).set(text_of(name, "the name"), span_of(values, count, "the value"))); });
}

shd_error* shd_set_parameter(shd_bindings* bindings, const shd_parameter* parameter, const double* values,
                             size_t count) {
    return attempt([&] {
        Bindings& own = inner(bindings);
        const size_t n = required(parameter, "the parameter").index;
        const std::span numbers = span_of(values, count, "the value");
        const bool is_own = n < bindings->parameters.size() && bindings->parameters[n].name.c_str() == parameter->name;
        take(is_own ? own.set(bindings->parameters[n], numbers)
                    : own.set(text_of(parameter->name, "the name"), numbers));
    });
}

shd_error* shd_set_text(shd_bindings* bindings, const char* name, const char* text) {
    return attempt([&] { take(inner(bindings).set(text_of(name, "the name"), text_of(text, "the text"))); });
}

shd_error* shd_get(const shd_bindings* bindings, const char* name, double* values, size_t count) {
    return attempt([&] {
        deliver(take(required(bindings, "the handle of the bindings").bindings.get(text_of(name, "the name"))), values,
                count);
    });
}

shd_error* shd_set_input(shd_bindings* bindings, const shd_image* picture) {
    return attempt(
        [&] { take(inner(bindings).set_input(coloured(view_of(picture), bindings, &shd_bindings::input_colours))); });
}

shd_error* shd_set_texture(shd_bindings* bindings, const char* name, const shd_image* picture) {
    return attempt([&] {
        take(inner(bindings).set_texture(text_of(name, "the name"),
                                         coloured(view_of(picture), bindings, &shd_bindings::input_colours)));
    });
}

shd_error* shd_set_time(shd_bindings* bindings, int64_t frame, double seconds) {
    return attempt([&] { inner(bindings).set_time(frame, seconds); });
}

shd_error* shd_set_duration(shd_bindings* bindings, double seconds) {
    return attempt([&] { inner(bindings).set_duration(seconds); });
}

shd_error* shd_set_next_input(shd_bindings* bindings, const shd_image* picture) {
    return attempt([&] {
        take(inner(bindings).set_next_input(coloured(view_of(picture), bindings, &shd_bindings::input_colours)));
    });
}

shd_error* shd_set_field(shd_bindings* bindings, int field) {
    return attempt([&] { inner(bindings).set_field(field); });
}

shd_error* shd_set_colours(shd_bindings* bindings, const shd_colours* input, const shd_colours* target) {
    return attempt([&] {
        shd_bindings& own = required(bindings, "the handle of the bindings");
        std::tie(own.input_colours, own.target_colours) = std::pair(colours_from(input), colours_from(target));
    });
}

int shd_get_reduction(const shd_bindings* bindings, size_t index, shd_reduction* reduction) {
    if (bindings == nullptr || reduction == nullptr || index >= bindings->bindings.reductions().size()) return 0;
    const Reduction& own = bindings->bindings.reductions()[index];
    *reduction = {own.name.c_str(), own.values.size(), own.values.data()};
    return 1;
}

int shd_is_available(int backend) { return static_cast<int>(is_available(choice<Backend>(backend))); }
int shd_best_backend(void) { return static_cast<int>(best_backend()); }

shd_error* shd_stop_new(shd_stop** stop) {
    return create(stop, [] { return std::stop_source(); });
}

void shd_stop_request(shd_stop* stop) {
    if (stop != nullptr) stop->source.request_stop();
}

void shd_stop_free(shd_stop* stop) { delete stop; }

shd_error* shd_output_shape(const shd_shader* shader, shd_bindings* bindings, shd_shape* shape) {
    return attempt(
        [&] { required(shape, "the shape") = c_shape_of(take(inner(shader).output_shape(inner(bindings)))); });
}

shd_error* shd_output_colours(const shd_shader* shader, shd_bindings* bindings, shd_colours* colours) {
    return attempt([&] {
        const ColourSpace own = take(inner(shader).output_shape(inner(bindings))).tags.colours;
        required(colours, "the colours") = {name_of(own.transfer), name_of(own.primaries), own.peak};
    });
}

shd_error* shd_is_pointwise(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target, int* answer) {
    return attempt([&] {
        required(answer, "the answer") =
            static_cast<int>(take(inner(shader).is_pointwise(inner(bindings), shape_of(target))));
    });
}

shd_error* shd_draws_fields(const shd_shader* shader, shd_bindings* bindings, int* answer) {
    return attempt(
        [&] { required(answer, "the answer") = static_cast<int>(take(inner(shader).draws_fields(inner(bindings)))); });
}

shd_error* shd_is_opaque(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target,
                         const shd_run_options* options, int* answer) {
    return attempt([&] {
        required(answer, "the answer") =
            static_cast<int>(take(inner(shader).is_opaque(inner(bindings), shape_of(target), options_of(options))));
    });
}

shd_error* shd_prepare(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target,
                       const shd_run_options* options) {
    return attempt(
        [&] { take(inner(shader).prepare(inner(bindings), target_shape(target, bindings), options_of(options))); });
}

shd_error* shd_run(const shd_shader* shader, shd_bindings* bindings, const shd_image* target,
                   const shd_run_options* options) {
    return attempt([&] {
        take(inner(shader).run(inner(bindings), coloured(view_of(target), bindings, &shd_bindings::target_colours),
                               options_of(options)));
    });
}

shd_error* shd_dump(const shd_shader* shader, int stage, shd_bindings* bindings, const shd_shape* target,
                    const shd_run_options* options, const char** text) {
    return attempt([&] {
        const Shape shape =
            stage >= SHD_STAGE_ASSEMBLY && stage <= SHD_STAGE_LOWERED ? target_shape(target, bindings) : Shape{};
        std::string code = take(inner(shader).dump(choice<Stage>(stage), inner(bindings), shape, options_of(options)));
        bindings->dump = std::move(code);
        required(text, "the place for the text") = bindings->dump.c_str();
    });
}

shd_error* shd_compile_script(const char* source, size_t size, const shd_compile_options* options,
                              shd_script** script) {
    return create(script, [&] { return take(compile_script(source_of(source, size), options_of(options))); });
}

void shd_script_free(shd_script* script) { delete script; }

const shd_signature* const* shd_script_functions(const shd_script* script) {
    return script != nullptr ? script->functions : nullptr;
}

shd_error* shd_script_find(const shd_script* script, const char* name, shd_function** function) {
    return create(function,
                  [&] { return take(required(script, "the script").script.find(text_of(name, "the name"))); });
}

void shd_function_free(shd_function* function) { delete function; }

const shd_signature* shd_function_signature(const shd_function* function) {
    return function != nullptr ? &function->signature : nullptr;
}

const shd_reflection* shd_function_reflection(const shd_function* function) {
    return function != nullptr ? &function->reflection : nullptr;
}

shd_error* shd_function_bind(const shd_function* function, shd_bindings** bindings) {
    return create(bindings, [&] { return inner(function); });
}

shd_error* shd_call(const shd_function* function, shd_bindings* bindings, const double* arguments,
                    size_t argument_count, double* results, size_t result_count, const shd_run_options* options) {
    return attempt([&] {
        const std::span given = span_of(arguments, argument_count, "the list of arguments");
        deliver(take(inner(function).call(inner(bindings), given, options_of(options))), results, result_count);
    });
}

shd_error* shd_map(const shd_function* function, shd_bindings* bindings, const shd_array* inputs, size_t input_count,
                   const shd_array* outputs, size_t output_count, const shd_run_options* options) {
    return attempt([&] {
        shd_bindings& own = required(bindings, "the handle of the bindings");
        take(inner(function).map(own.bindings, views_of(inputs, input_count, own.inputs),
                                 views_of(outputs, output_count, own.outputs), options_of(options)));
    });
}
