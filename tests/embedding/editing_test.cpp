// What an editor asks of the library.
#include "embedding/support.h"

namespace shd::test {
namespace {

/// With | for the cursor. Each is a name and its detail.
std::vector<std::string> offered(std::string text, const CompileOptions& options = {}) {
    const size_t offset = text.find('|');
    std::vector<std::string> all;
    for (const Completion& each : take(complete(text.erase(offset, 1), offset, options)))
        all.push_back(each.name + (each.detail.starts_with('(') || each.detail.empty() ? "" : " ") + each.detail);
    return all;
}

bool offers(const std::string& text, std::string_view wanted, const CompileOptions& options = {}) {
    return std::ranges::count(offered(text, options), wanted) == 1;
}

}  // namespace

TEST_CASE("completion has what is in scope, wherever the text breaks off") {
    const std::string start = "float gain; float4 main(float2 uv : TEXCOORD) : COLOR { { int gone; } int own; ";
    for (const char* rest : {"|", "ow| return 1; }", "own = 1 + max(2, |", "if (o|", "for (int n = |", "for (;; |",
                             "own = own ? |", "float a[] = {1, |", "do { switch (own) { case 1: |", "own = unknown; |",
                             "own = = 2; return |; }", "while (true) if (gain > 1) own += sin(|) }"}) {
        CAPTURE(rest);
        for (const char* name :
             {"own int", "uv float2", "gain float", "shd_time float", "lerp(from, to, amount)", "sin(x)"})
            CHECK(offers(start + rest, name));
        CHECK(!offers(start + rest, "gone int"));
    }
    CHECK(offers("struct Light { float3 at; }; |", "Light"));
    CHECK(offered(start + "// |").empty());
    CHECK(offered(start + "float3 |").empty());
}

TEST_CASE("after a dot it has only members") {
    const std::string start = "struct S { float2 at; float size(int n) { return n; } }; S all[2]; Texture2D t;"
                              "float4 main() : COLOR { return ";
    CHECK(offered(start + "all[1].|") == std::vector<std::string>{"at float2", "size(int n)"});
    CHECK(offered(start + "1 + all[0].at.|; }") ==
          std::vector<std::string>{"g float", "r float", "rg float2", "x float", "xy float2", "y float"});
    CHECK(offers(start + "t.Sa|", "SampleLevel(sampler, uv, level)"));
    for (const char* mistake : {"nope + ", "1\n"}) CHECK(offered(start + mistake + "all[1].|").size() == 2);
    CHECK(offered(start + "nope.|").empty());
    CHECK(offers("void mainImage(out vec4 c, vec2 xy) { float a = 1\nc = xy.|", "xy vec2"));
    CHECK(offers("pixel.|", "rgb float3", {.is_snippet = true}));
}

TEST_CASE("it knows includes, macros, and each host's names and language") {
    const CompileOptions options{.include = [](std::string_view name, std::string_view) {
        return Source{std::string(name), "#define TWICE(x) 2 * x\nvoid split(float3 c, out float y) { y = c.g; }"};
    }};
    for (const char* name : {"TWICE(x)", "split(float3 c, out float y)"})
        CHECK(offers("#include \"a.h\"\nfloat4 main() : COLOR { |", name, options));
    CHECK(offers("float4 mainImage(VertData v_in) : TARGET { return v_in.|", "uv float2"));
    for (const char* name : {"xy vec2", "iResolution vec3", "mix(from, to, amount)", "fract(x)"})
        CHECK(offers("void mainImage(out vec4 c, vec2 xy) { c = |; }", name));
}

TEST_CASE("the reflection says whether time and earlier frames count") {
    const auto of = [](const std::string& value) {
        return take(compile("sampler s0 : register(s0); float4 p0 : register(c0); Texture2D old < string previous = "
                            "\"output\"; >;"
                            "float4 main() : COLOR { return " +
                            value + "; }"))
            .reflection();
    };
    CHECK((of("p0[3]").reads_time && !of("p0[0]").reads_time));
    CHECK((of("old.Load(0)").feeds_back && !of("tex2D(s0, 0)").feeds_back));
}

TEST_CASE("a run can capture a target, or what a link hands on") {
    const Shader first = take(compile(R"(
        texture small < int2 size = {3, 2}; >; sampler made = sampler_state { Texture = <small>; };
        float4 fill() : COLOR { return float4(2, -1, 0.25, 0.5); }
        float4 use() : COLOR { return tex2D(made, 0.5) * 2; }
        technique { pass < string target = "small"; > { PixelShader = compile ps_3_0 fill(); }
                    pass { PixelShader = compile ps_3_0 use(); } })"));
    const Shader both = take(chain({first, snippet("pixel.g")}));
    Image picture({5, 4});
    Bindings bindings(both);
    take(bindings.set_input(picture.view()));
    for (const auto& [name, width, red] :
         {std::tuple("1.small", 3, 2.0F), {"1.output", 5, 4.0F}, {"2.small", 0, 0.0F}}) {
        Capture capture{name};
        take(both.run(bindings, picture.view(), {.capture = &capture}));
        REQUIRE(capture.picture.shape().width == width);
        if (width == 0) continue;
        const auto* const pixel = reinterpret_cast<const float*>(capture.picture.bytes().data());
        CHECK((std::fabs(pixel[0] - red) < 1e-5F && std::fabs(pixel[1] + red / 2) < 1e-5F && pixel[3] == red / 4));
    }
}

TEST_CASE("loops that pass the limit are pointed out") {
    const Shader endless = snippet("float x = uv.x;\n  while (x < 2) x *= 0.5;\nx");
    Bindings bindings(endless);
    Image output({2, 2});
    const Result<> done = endless.run(bindings, output.view(), {.max_iterations = 100});
    REQUIRE(!done);
    REQUIRE(done.error().diagnostics.size() == 1);
    CHECK((done.error().diagnostics[0].line == 2 && done.error().diagnostics[0].column == 3));
}

}  // namespace shd::test
