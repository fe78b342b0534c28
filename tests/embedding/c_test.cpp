// What the Python module and the C sample leave untried.
#include <cmath>

#include "embedding/support.h"
#include "shd/shd.h"

namespace shd::test {
namespace {

/// Frees the error.
std::string message(shd_error* error) {
    std::string text = error != nullptr ? error->message : "";
    shd_error_free(error);
    return text;
}

}  // namespace

TEST_CASE("C reflects, sets by handle, schedules, cancels and dumps") {
    const std::string_view source = R"(#include "gain.h"
        texture half_way; sampler s = sampler_state { Texture = <half_way>; };
        float4 first() : COLOR { return gain; }
        float4 second(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv); }
        technique { pass one < string target = "half_way"; > { PixelShader = compile ps_3_0 first(); }
                    pass two { PixelShader = compile ps_3_0 second(); } })";
    const std::array<const char*, 2> defines{"TOP=4", nullptr};
    shd_compile_options compilation{};
    compilation.size = sizeof compilation;
    compilation.defines = defines.data();
    compilation.include = [](void*, const char*, const char*, shd_source* found) {
        constexpr std::string_view text = "float gain < float max = TOP; >;";
        *found = {nullptr, text.data(), text.size()};
        return 1;
    };
    shd_shader* shader = nullptr;
    shd_bindings* bindings = nullptr;
    REQUIRE(message(shd_compile(source.data(), source.size(), &compilation, &shader)).empty());
    REQUIRE(message(shd_shader_bind(shader, &bindings)).empty());

    const shd_reflection* reflection = shd_shader_reflection(shader);
    const shd_parameter* gain = shd_find_parameter(reflection, "gain");
    CHECK((gain->maximum == 4 && std::isnan(gain->minimum) && reflection->parameters[1] == nullptr));
    CHECK(std::string(reflection->passes[0]->target) == "half_way");
    CHECK(reflection->textures[0]->role == SHD_ROLE_TARGET);
    const shd_parameter copy = *gain;
    double value = 0.25;
    CHECK(message(shd_set_parameter(bindings, &copy, &value, 1)).empty());
    CHECK(message(shd_set_parameter(bindings, gain, &value, 1)).empty());
    value = 0;
    CHECK(message(shd_get(bindings, "gain", &value, 1)).empty());
    CHECK(value == 0.25);

    std::array<uint8_t, 18> pixels{};
    const shd_image target{{2, 9, "gray", 0, 0, 0, 0, {}}, {pixels.data()}, {2}};
    int calls = 0;
    shd_stop* stop = nullptr;
    REQUIRE(message(shd_stop_new(&stop)).empty());
    shd_run_options options{};
    options.size = sizeof options;
    options.stop = stop;
    options.scheduler_context = &calls;
    options.scheduler = [](void* context, int rows, shd_draw* draw, const void* pass) {
        ++*static_cast<int*>(context);
        for (int row = 0; row < rows; ++row) draw(pass, row, row + 1);
    };
    CHECK(message(shd_prepare(shader, bindings, &target.shape, &options)).empty());
    CHECK(message(shd_run(shader, bindings, &target, &options)).empty());
    CHECK(calls == 1);  // its two passes are one group
    CHECK(std::count(pixels.begin(), pixels.end(), 64) == 18);
    shd_stop_request(stop);
    CHECK(message(shd_run(shader, bindings, &target, &options)) == "the run was cancelled");

    const char* text = nullptr;
    int is_pointwise = 1;
    CHECK(message(shd_dump(shader, SHD_STAGE_SCALAR, bindings, nullptr, nullptr, &text)).empty());
    CHECK_THAT(text, Contains("; pass 1 two"));
    CHECK(message(shd_is_pointwise(shader, bindings, &target.shape, &is_pointwise)).empty());
    CHECK(is_pointwise == 0);
    shd_shader_free(shader);
    shd_stop_free(stop);
    shd_bindings_free(bindings);
}

TEST_CASE("C calls a function, and refuses what makes no sense") {
    const std::string_view source = "float2 f(float x) { return x * float2(2, 3); }";
    shd_script* script = nullptr;
    shd_function* function = nullptr;
    shd_bindings* bindings = nullptr;
    REQUIRE(message(shd_compile_script(source.data(), source.size(), nullptr, &script)).empty());
    REQUIRE(message(shd_script_find(script, "f", &function)).empty());
    shd_script_free(script);
    REQUIRE(message(shd_function_bind(function, &bindings)).empty());
    const double argument = 5;
    std::array<double, 2> results{};
    const auto call = [&](size_t room, const shd_run_options* options) {
        return message(shd_call(function, bindings, &argument, 1, results.data(), room, options));
    };
    CHECK(call(2, nullptr).empty());
    CHECK(results == std::array<double, 2>{10, 15});
    CHECK(call(1, nullptr) == "there are 2 numbers to give, but room for 1");

    struct {
        shd_run_options known;
        size_t later;
    } options{};
    CHECK_THAT(call(2, &options.known), Contains("their sizeof"));
    options.known.size = sizeof options;
    CHECK(call(2, &options.known).empty());
    options.known.backend = 256;
    CHECK(call(2, &options.known) == "there is no such back end");
    options.later = 1;
    CHECK_THAT(call(2, &options.known), Contains("does not have"));

    shd_shader* shader = nullptr;
    const shd_image picture{{1, 1, "rbga", 0, 0, 0, 0, {}}, {}, {}};
    CHECK(message(shd_compile(nullptr, 5, nullptr, &shader)) == "the source is NULL");
    CHECK(message(shd_compile_library("identity", nullptr, nullptr)) == "the place for the handle is NULL");
    CHECK(message(shd_run(nullptr, nullptr, nullptr, nullptr)) == "the shader is NULL");
    CHECK(message(shd_set(nullptr, "x", &argument, 1)) == "the handle of the bindings is NULL");
    CHECK_THAT(message(shd_set_input(bindings, &picture)), Contains("no pixel format 'rbga'"));
    CHECK((shd_shader_reflection(nullptr) == nullptr && shd_find_parameter(nullptr, nullptr) == nullptr));
    CHECK((shd_is_available(SHD_BACKEND_SSE2) + shd_is_available(SHD_BACKEND_NEON) == 1 && shd_is_available(-1) == 0));
    shd_function_free(function);
    shd_bindings_free(bindings);
}

}  // namespace shd::test
