#include <cfenv>
#include <fstream>
#include <thread>

#include "support/catch.h"
#include "support/render.h"

namespace shd::test {

TEST_CASE("a map reads nothing past the end of its array") {
    const Function function = take(take(compile_script(R"(Texture2D t; float f(float x) {
        return x + dot(sin(t[int2(0, 0)]), cos(t[int2(1, 0)])) * t[int2(2, 0)].r; })"))
                                       .find("f"));
    Bindings bindings(function);
    const Picture zeros(3, 1);
    take(bindings.set_texture("t", zeros.view()));
    for (int count = 512; count <= 4096; count += 512) {
        const GuardedImage memory({count / 4, 1, Format::RgbaF32}, GuardedImage::AtEnd);
        const std::span given(reinterpret_cast<float*>(memory.planes()[0].data()), count);
        std::ranges::fill(given, 7.0F);
        std::vector<float> results(count);
        take(function.map(bindings, {given}, {results}));
        CHECK(std::ranges::equal(results, given));
    }
}

TEST_CASE("any number of threads, and of callers, give the same bits") {
    const Shader shader = take(compile("tex2D(src, uv + sin(uv.yx * 9) * 0.05) * pixel", {.is_snippet = true}));
    const Picture input = noise(301, 203);
    const auto run = [&](Picture& output, int threads) {
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        take(shader.run(bindings, output.view(), {.threads = threads}));
    };
    std::vector<Picture> outputs(4, input);
    {
        std::vector<std::jthread> callers;
        for (size_t n = 0; n < outputs.size(); ++n) callers.emplace_back(run, std::ref(outputs[n]), n + 1);
    }
    CHECK((outputs[0].pixels != input.pixels));
    for (const Picture& output : outputs) CHECK((output.pixels == outputs[0].pixels));
}

TEST_CASE("the caller's floating-point mode is neither used nor changed") {
    const Shader third = take(compile("float4 main() : COLOR { return 1 / (shd_size.x + 2); }"));
    Bindings bindings(third);
    Picture output(1, 1);
    std::fesetround(FE_TOWARDZERO);
    const Result<> result = third.run(bindings, output.view());
    const volatile float three = 3;
    const volatile float after = 1 / three;
    std::fesetround(FE_TONEAREST);
    CHECK(result);
    CHECK(float{after} == 0x1.555554p-2F);
    CHECK(output.pixels[0][0] == 0x1.555556p-2F);
}

TEST_CASE("no page is writable and executable") {
    const Shader shader = take(compile("float4 main() : COLOR { return 1; }"));
    Bindings bindings(shader);
    take(shader.prepare(bindings, {8, 8}));
    std::ifstream maps("/proc/self/maps");
    std::string all;
    std::getline(maps, all, '\0');
    CHECK_THAT(all, Contains("r-xp") && !Contains("rwx"));
}

TEST_CASE("an endless loop is an error on every back end, at any rate") {
    const std::string start = GENERATE("pixel.r", "uv.x", "shd_time");
    for (const Way way : every_way())
        CHECK_THROWS_WITH(filter("float x = " + start + "; while (x >= 0) x += 1; x", way, Picture(3, 1)),
                          Contains("limit of 1000000 iterations"));
}

TEST_CASE("a changed parameter or size reaches the next frame") {
    const Shader shader = take(compile("sampler s; float shift; float4 main(float2 uv : TEXCOORD) : COLOR {"
                                       " return tex2D(s, uv + float2(shift * shd_size.z, 0)); }"));
    Bindings bindings(shader);
    for (const auto& [width, shift] : {std::pair(40, 0.0F), {40, 2.0F}, {40, 0.5F}, {23, 0.5F}, {23, 0.0F}}) {
        const Picture ramp(width, 1, [](int x, int) { return Pixel{static_cast<float>(x)}; });
        Picture output = ramp;
        take(bindings.set_input(ramp.view()));
        take(bindings.set("shift", shift));
        take(shader.run(bindings, output.view()));
        CHECK(output.at(17, 0)[0] == 17 + shift);
    }
}

TEST_CASE("wrong arguments are errors that name the cause") {
    const Shader shader = take(compile("sampler a, b; int steps; float4 main(float2 uv : TEXCOORD) : COLOR {"
                                       " return tex2D(a, uv) + tex2D(b, uv); }"));
    Bindings bindings(shader);
    Picture picture(2, 2);
    Picture other(2, 2);
    CHECK_THAT(bindings.set("step", 1).error().message, Contains("did you mean 'steps'"));
    CHECK_THAT(bindings.set("steps", 1.5).error().message, Contains("cannot hold 1.5"));
    CHECK_THAT(shader.run(bindings, other.view()).error().message, Contains("no input"));
    take(bindings.set_input(picture.view()));
    CHECK_THAT(shader.run(bindings, other.view()).error().message, Contains("'b', which has not been set"));
    take(bindings.set_texture("b", picture.view()));
    CHECK_THAT(bindings.set_input({{2, 2}}).error().message, Contains("no data"));
    CHECK_THAT(shader.run(bindings, {{40000, 1}}).error().message, Contains("32768"));
    CHECK(shader.run(bindings, other.view()));
}

TEST_CASE("an RGB-to-YUV shader is left with only its arithmetic") {
    const Shader shader = take(compile(R"(sampler s;
        static const float4x4 to_yuv = {0.299, 0.587, 0.114, 0, -0.169, -0.331, 0.5, 0, 0.5, -0.419, -0.081, 0, 0, 0, 0, 1};
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 copy = tex2D(s, uv).bgra;
            return mul(to_yuv, copy.bgra * 1) + float4(0, 0.5, 0.5, 0);
        })"));
    Bindings bindings(shader);
    const std::string code = take(shader.dump(Stage::ScalarOptimised, bindings, {}));
    const auto count = [&](const std::string& word) {
        size_t found = 0;
        for (size_t at = 0; (at = code.find(word, at)) != std::string::npos; ++at) ++found;
        return found;
    };
    INFO(code);
    CHECK(count("compose") == 0);
    CHECK(count("fmul") == 9);
    CHECK(count("const") == 8);  // the different coefficients, among them the half that also centres uv
}

}  // namespace shd::test
