#include <cmath>
#include <numeric>

#include "embedding/support.h"

namespace shd::test {
namespace {

using Numbers = std::vector<double>;

struct Callable {
    Function function;
    Bindings bindings{function};

    Numbers operator()(std::initializer_list<double> arguments) { return take(function.call(bindings, arguments)); }
};

Callable find(const std::string& source, std::string_view name = "f") {
    return {take(take(compile_script(source)).find(name))};
}

}  // namespace

TEST_CASE("a function takes and gives every type") {
    CHECK(find("float f() { return 1.5; }")({}) == Numbers{1.5});
    CHECK(find("float3 f(float3 a, float3 b) { return cross(a, b); }")({1, 0, 0, 0, 2, 0}) == Numbers{0, 0, 2});
    CHECK(find("float2 f(float2x2 m, float2 v) { return mul(m, v); }")({1, 2, 3, 4, 10, 100}) == Numbers{210, 430});
    CHECK(find("int f(int a, uint b, out uint c) { c = b + 1; return a / 2; }")({-7, 4e9}) == Numbers{-3, 4e9 + 1});
    CHECK(find("bool2 f(bool a, float b) { return bool2(!a, b > 1); }")({5, 2}) == Numbers{0, 1});
    CHECK(find("void f(inout int a[3], int n) { a[n] *= 10; }")({1, 2, 3, 1}) == Numbers{1, 20, 3});
    CHECK(find("struct S { int n; float x; }; S f(S s) { s.x *= s.n++; return s; }")({3, 0.5}) == Numbers{4, 1.5});
    CHECK(find("static float k = 2; float g(float x) { return x * k++; } float f(float x) { return g(x) + g(x); }")(
              {1}) == Numbers{5});
    CHECK(find("float f(float x, float y) { if (x > 0) return y; return x; }")({1, 7}) == Numbers{7});
}

TEST_CASE("a function sees the script's parameters, textures and time") {
    Callable f = find(R"(sampler curve; float gain = 2; bool doubles;
        float f(float x, uniform float lift) { if (doubles) gain *= 2; return tex1D(curve, x).r * gain + lift + shd_time; }
        float4 main() : COLOR { return f(1, 2); })");
    CHECK_THAT(complaint(f.function.call(f.bindings, {0.5})), Contains("'curve'"));
    const std::array<std::byte, 2> ramp{std::byte{0}, std::byte{255}};
    take(f.bindings.set_texture("curve", ImageView::packed({2, 1, Format::Gray}, ramp.data())));
    CHECK(f({0.5})[0] == Approx(1));
    take(f.bindings.set("doubles", 1));
    take(f.bindings.set("lift", 10));
    f.bindings.set_time(0, 100);
    CHECK(f({0.5})[0] == Approx(112));
    CHECK(find("float gain : register(c0) = 2; float f() { return gain; }")({}) == Numbers{2});
}

TEST_CASE("a map may write over a texture that it reads") {
    Callable f = find("Texture2D t; float4 f(int n) { return t[int2(n, 0)]; }");
    std::vector<int32_t> places(9000);
    std::iota(places.rbegin(), places.rend(), 0);
    std::vector<float> texels(4 * places.size());
    std::iota(texels.begin(), texels.end(), 0.0F);
    take(f.bindings.set_texture("t", ImageView::packed({9000, 1, Format::RgbaF32}, texels.data())));
    take(f.function.map(f.bindings, {places}, {texels}));
    for (size_t n = 0; n < places.size(); ++n) REQUIRE(texels[4 * n] == static_cast<float>(4 * places[n]));
}

TEST_CASE("a script lists its functions, and names tell overloads apart") {
    const Script script =
        take(compile_script(R"(float f(float x) { return 1; } float f(float3 x, inout int n) { return 2; }
        void idle() {} float cut(float x) { clip(x); return x; } float slope(float x) { return ddx(x); }
        float sum(float many[2000]) { return many[0]; })"));
    REQUIRE(script.functions().size() == 6);
    const Signature& second = script.functions()[1];
    CHECK(second.name == "f(float3, int)");
    CHECK(std::tie(second.inputs[0].name, second.inputs[0].type, second.inputs[0].kinds) ==
          std::tuple("x", "float3", "fff"));
    CHECK(second.outputs.at(1).kinds == "i");
    CHECK(Callable{take(script.find("f(float)"))}({0}) == Numbers{1});
    CHECK(Callable{take(script.find("f( float3,int )"))}({0, 0, 0, 4}) == Numbers{2, 4});
    CHECK(complaint(script.find("f")) == "'f' must be one of f(float), f(float3, int)");
    CHECK_THAT(complaint(script.find("slop")), Contains("did you mean 'slope'"));
    CHECK_THAT(complaint(script.find("idle")), Contains("gives nothing"));
    CHECK_THAT(complaint(script.find("cut")), Contains("can discard"));
    CHECK_THAT(complaint(script.find("slope")), Contains("derivatives"));
    CHECK_THAT(complaint(script.find("sum")), Contains("limit of 1024"));
    CHECK(compile_script("float f() { return x; }").error().diagnostics.at(0).column == 20);
}

TEST_CASE("a script keeps its includes") {
    auto text = std::make_unique<std::string>("float f() { return 7; }");
    const auto include = [&](std::string_view, std::string_view) { return Source{"f.h", *text}; };
    const Script script = take(compile_script("#include \"f.h\"", {.include = include}));
    text.reset();
    CHECK(Callable{take(script.find("f"))}({}) == Numbers{7});
}

TEST_CASE("a map serves every length, and touches nothing else") {
    Callable f = find("int f(int n, float k, out float2 v) { v = float2(n * k, -n); int steps = 0;"
                      " for (; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2; return steps; }");
    for (const Backend backend : backends())
        for (const int count : {0, 1, 15, 16, 17, 511, 512, 513, 1024, 4095, 4096, 4097, 50'001}) {
            INFO(name_of(backend) << ", " << count);
            std::vector<int32_t> starts(count);
            std::iota(starts.begin(), starts.end(), 1);
            std::vector<int32_t> steps(count + 1, -1);
            std::vector<float> pairs(2 * count + 1, -1);
            take(f.function.map(f.bindings, {starts, 0.5F},
                                {std::span(steps).first(count), std::span(pairs).first(2 * count)}, {backend}));

            std::vector<int32_t> wanted_steps(count);
            std::vector<float> wanted_pairs;
            for (const int32_t start : starts) {
                for (int32_t n = start; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) ++wanted_steps[start - 1];
                wanted_pairs.insert(wanted_pairs.end(), {static_cast<float>(start) / 2, static_cast<float>(-start)});
            }
            wanted_steps.push_back(-1);
            wanted_pairs.push_back(-1);
            CHECK((steps == wanted_steps));
            CHECK((pairs == wanted_pairs));
        }
}

TEST_CASE("a map reaches fields of structs, either way round, and in place") {
    struct Body {
        float place[2];
        char name[4];
        float speed[2];
    };
    std::vector<Body> bodies(5000, {{1, 2}, "abc", {10, 20}});
    std::vector<float> seconds(bodies.size());
    std::iota(seconds.begin(), seconds.end(), 0.0F);
    const size_t size = bodies.size();
    Callable move = find("void f(inout float2 place, float2 speed, float t) { place += speed * t; }");
    take(move.function.map(move.bindings,
                           {{bodies[0].place, size, sizeof(Body)},
                            {bodies[0].speed, size, sizeof(Body)},
                            {&seconds.back(), seconds.size(), -4}},
                           {{bodies[0].place, size, sizeof(Body)}}));
    for (size_t n = 0; n < bodies.size(); ++n) {
        const Body& body = bodies[n];
        const float t = seconds[seconds.size() - 1 - n];
        REQUIRE(std::tuple(body.place[0], body.place[1], std::string(body.name), body.speed[0]) ==
                std::tuple(1 + 10 * t, 2 + 20 * t, "abc", 10));
    }

    Callable swap = find("void f(inout float a, inout float b) { float c = a; a = b; b = c; }");
    std::vector<float> ones(seconds.size(), 1);
    const std::vector<float> before = seconds;
    take(swap.function.map(swap.bindings, {seconds, ones}, {seconds, ones}));
    CHECK((ones == before));
    CHECK(std::count(seconds.begin(), seconds.end(), 1) == 5000);
}

TEST_CASE("arrays that do not suit are errors that name the cause") {
    Callable f = find("float f(float2 x, int n) { while (n > 0) x.x += 1; return x.x; }");
    std::vector<float> floats(8);
    std::vector<float> results(4);
    const auto map = [&](std::initializer_list<ArrayView> inputs, MutableArrayView output) {
        return complaint(f.function.map(f.bindings, inputs, {output}));
    };
    CHECK(map({floats, 0}, results).empty());
    CHECK_THAT(map({floats}, results), Contains("needs 2 and 1 arrays"));
    CHECK(map({floats, 0.0F}, results) == "n is of type int, but its array holds floats");
    CHECK_THAT(map({std::span(floats).first(7), 0}, results), Contains("no multiple of 2"));
    CHECK(map({std::span(floats).first(6), 0}, results) == "x has 3 values, but the result has 4");
    CHECK_THAT(map({{floats.data(), 4, 4}, 0}, results), Contains("a value has 8 bytes"));
    CHECK_THAT(map({{static_cast<float*>(nullptr), 8}, 0}, results), Contains("no data"));
    CHECK_THAT(map({floats, 0}, std::span(floats).last(4)), Contains("overlap"));
    CHECK_THAT(map({floats, 1}, results), Contains("limit of 1000000 iterations"));
    CHECK(complaint(f.function.call(f.bindings, {1})) == "'f' takes 3 numbers, not 1");
    CHECK_THAT(complaint(f.function.call(f.bindings, {1, 2, 0.5})), Contains("cannot hold 0.5"));
}

}  // namespace shd::test
