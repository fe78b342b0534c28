#include "embedding/support.h"

namespace shd::test {

TEST_CASE("a library shader is found by name, and its parameters by name or handle") {
    CHECK_THAT(complaint(compile_library("greyscale")), Contains("did you mean 'grayscale'"));
    const Shader shader = take(compile_library("colorkey"));
    Bindings bindings(shader);
    const Parameter* const colour = shader.reflection().parameter("color");
    REQUIRE(colour != nullptr);
    CHECK(shader.reflection().parameter("colour") == nullptr);
    CHECK(take(bindings.get("color")) == std::vector<double>{0, 1, 0});
    take(bindings.set(*colour, {0.25, 0.5, 1}));
    CHECK(take(bindings.get("color")) == std::vector<double>{0.25, 0.5, 1});
    take(bindings.set(Parameter(*colour), 0));
    CHECK(take(bindings.get("color")) == std::vector<double>{0, 0, 0});
    CHECK_THAT(complaint(bindings.set(*colour, {1, 2})), Contains("takes 3 numbers"));
    Bindings other(snippet("pixel"));
    CHECK_THAT(complaint(other.set(*colour, 1)), Contains("no parameter 'color'"));
}

TEST_CASE("of the library, only resize says that it scales") {
    for (const LibraryShader& shader : library())
        CHECK(take(compile_library(shader.name)).reflection().scales == (shader.name == "resize"));
}

TEST_CASE("defines and includes reach the source, and faults come back as data") {
    CompileOptions options{.name = "main.fx", .defines = {{"GAIN", "3"}}};
    options.include = [](std::string_view name, std::string_view includer) -> std::optional<Source> {
        if (name == "locked.h") throw std::runtime_error("no access");
        if (name == "private.h") throw Error{Error::Cause::Shader, "that is private"};
        return Source{std::string(includer) + "/" + std::string(name),
                      name == "good.h" ? "float gain = GAIN;" : "\n  oops;"};
    };
    const std::string main = "\nfloat4 main() : COLOR { return gain; }";
    CHECK(take(compile("#include \"good.h\"" + main, options)).reflection().parameters[0].default_value[0] == 3);
    CHECK(complaint(compile("#include \"locked.h\"" + main, options)) == "#include failed: no access");
    CHECK(complaint(compile("#include \"private.h\"" + main, options)) == "main.fx:1:10: that is private");
    const Diagnostic fault = compile("#include \"bad.h\"" + main, options).error().diagnostics.at(0);
    CHECK(std::tie(fault.file, fault.line) == std::tuple("main.fx/bad.h", 2));
}

TEST_CASE("planes may have any stride and alignment, in every format") {
    const Shader shader = snippet("tex2D(src, uv + shd_size.zw) * 0.8");
    for (const Format format : all_formats()) {
        if (format == Format::Sand128) continue;  // its columns are never upside down
        INFO(name_of(format));
        const Shape shape{50, 6, format};
        const Image input = random_picture(shape);
        const auto upside_down = [&](std::vector<std::byte>& memory) {
            MutableImageView view{shape};
            std::byte* next = memory.data() + 1;
            for (int n = 0; n < shape.plane_count(); ++n) {
                const auto stride = static_cast<ptrdiff_t>(shape.row_bytes(n) + 3);
                view.planes[n] = {next + stride * (shape.rows(n) - 1), -stride};
                next += stride * shape.rows(n);
            }
            return view;
        };
        std::vector<std::byte> first(2 * shape.bytes());
        std::vector<std::byte> second = first;
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        take(shader.run(bindings, upside_down(first)));
        take(bindings.set_input(upside_down(first)));
        take(shader.run(bindings, upside_down(second)));
        Image result;
        result.assign(upside_down(second));
        CHECK(same(result, filtered(shader, filtered(shader, input.view(), shape).view(), shape)));
    }
}

TEST_CASE("a run in place gives what a run elsewhere does") {
    const Shader shader = GENERATE(snippet("tex2D(src, 1 - uv)"), take(compile_library("histeq")),
                                   take(compile_library("gaussian_blur")));
    const Shape shape{130, 70, GENERATE(Format::Rgba, Format::Yuv420p)};
    Image picture = random_picture(shape);
    Bindings bindings(shader);
    take(bindings.set_input(picture.view()));
    for (int frame = 0; frame < 2; ++frame) {
        const Image wanted = filtered(shader, picture.view(), shape);
        take(shader.run(bindings, picture.view()));
        CHECK(same(picture, wanted));
    }
}

TEST_CASE("each set of bindings has its own earlier frames") {
    const Shader shader = take(compile(R"(Texture2D before < string previous = "output"; >;
        float4 main(float4 at : SV_Position) : COLOR { return before[at.xy] + 1 / 255.0; })"));
    std::array streams{Bindings(shader), Bindings(shader)};
    Image frame({3, 3});
    for (const auto& [stream, code] : {std::pair(0, 1), {0, 2}, {1, 1}, {0, 3}, {1, 2}}) {
        take(shader.run(streams[stream], frame.view()));
        CHECK(std::to_integer<int>(frame.bytes()[0]) == code);
    }
}

TEST_CASE("whatever a caller passes is an error at worst") {
    const Shader shader = snippet("pixel");
    Image picture({4, 4});
    Bindings bindings(shader);
    take(bindings.set_input(picture.view()));
    const auto run = [&](const RunOptions& options) {
        return complaint(shader.run(bindings, picture.view(), options));
    };
    CHECK(run({.backend = Backend{99}}) == "there is no such back end");
    CHECK(run({.filter = Filter{99}}) == "there is no such filter");
    CHECK(run({.address = Address{99}}) == "there is no such address mode");
    CHECK(run({.threads = -1}) == "the number of threads is -1");
    CHECK(run({.threads = INT32_MAX}).empty());
    CHECK(complaint(compile("", {.host = Host{99}})) == "there is no such host");
    CHECK(complaint(shader.dump(Stage{99}, bindings, {})) == "there is no such stage");
    CHECK_THAT(complaint(shader.prepare(bindings, {4, 4, Format{200}})), Contains("no known format"));
    CHECK(complaint(shader.prepare(bindings, {4, 4, Format::Nv12, {Matrix{9}}})) == "there is no such matrix");
    CHECK_THAT(complaint(bindings.set_input({{4, 4}, {{{picture.bytes().data(), PTRDIFF_MIN}}}})), Contains("stride"));
    CHECK_THAT(complaint(snippet("pixel").run(bindings, picture.view())), Contains("another shader"));

    const Bindings heir = std::move(bindings);
    bindings.set_time(1, 1);  // NOLINT(bugprone-use-after-move): that is the test
    CHECK_THAT(complaint(bindings.set("x", 1)), Contains("moved from"));
    CHECK_THAT(run({}), Contains("moved from"));
}

}  // namespace shd::test
