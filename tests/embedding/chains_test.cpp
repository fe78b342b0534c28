#include "embedding/support.h"
#include "shd/shd.h"

namespace shd::test {
namespace {

Shader from_library(std::string_view name) { return take(compile_library(name, {.precise = true})); }

}  // namespace

TEST_CASE("a chain gives what its links give one by one through floats") {
    const std::vector links{from_library("gaussian_blur"), from_library("levels"), from_library("sharpen"),
                            from_library("histeq"), from_library("sharpen")};
    const Image input = random_picture({61, 47});
    Image wanted = input;
    for (const Shader& link : links) wanted = filtered(link, wanted.view(), {61, 47, Format::GbrapF32});

    const Shader nested = take(chain({take(chain(std::span(links).first(3))), take(chain(std::span(links).last(2)))}));
    for (const Backend backend : backends())
        CHECK(same(filtered(nested, input.view(), wanted.shape(), {.backend = backend}), wanted));
    CHECK_THAT(complaint(chain(std::span<const Shader>())), Contains("at least one"));
}

TEST_CASE("the parameters of a chain go by link, by place, or to all") {
    const Shader shader =
        take(chain({from_library("sharpen"), from_library("gaussian_blur"), from_library("sharpen")}));
    CHECK(shader.reflection().links == std::vector<std::string>{"1", "gaussian_blur", "3"});
    Bindings bindings(shader);
    const auto amounts = [&] {
        return std::pair(take(bindings.get("1.amount"))[0], take(bindings.get("3.amount"))[0]);
    };
    take(bindings.set("amount", 2));
    CHECK(amounts() == std::pair(2.0, 2.0));
    take(bindings.set("3.amount", 1));
    CHECK(amounts() == std::pair(2.0, 1.0));
    take(bindings.set(*shader.reflection().parameter("1.amount"), 3));
    CHECK(amounts() == std::pair(3.0, 1.0));
    take(bindings.set("gaussian_blur.sigma", 4));
    CHECK(take(bindings.get("2.sigma"))[0] == 4);
    CHECK_THAT(complaint(bindings.set("2.amount", 1)), Contains("gaussian_blur has no parameter 'amount'"));
}

TEST_CASE("a scheduler that takes one row at a time is called once for a group, and changes nothing") {
    const Shader shader =
        take(chain({from_library("sharpen"), from_library("gaussian_blur"), from_library("sharpen")}));
    const Image input = random_picture({40, 90, Format::Yuv420p});
    int calls = 0;
    const Scheduler backwards = [&](int rows, const std::function<void(int, int)>& draw) {
        ++calls;
        for (int row = rows; row-- > 0;) draw(row, row + 1);
    };
    CHECK(same(filtered(shader, input.view(), input.shape(), {.scheduler = backwards}),
               filtered(shader, input.view(), input.shape())));
    CHECK(calls == 1);
}

TEST_CASE("a shader says whether it is opaque, and a run whether it lost transparency") {
    const Shader fade = snippet("float4(pixel.rgb, 2 - shd_time)");
    const Image input = random_picture({8, 8, Format::Rgb24});
    Bindings bindings(fade);
    take(bindings.set_input(input.view()));
    CHECK(!take(fade.is_opaque(bindings, input.shape())));
    CHECK(take(fade.is_opaque(bindings, input.shape(), {.alpha = Alpha::Source})));
    Image output(input.shape());
    for (const int seconds : {0, 1, 2}) {
        bool has_lost = false;
        bindings.set_time(seconds, seconds);
        take(fade.run(bindings, output.view(), {.lost_transparency = &has_lost}));
        CHECK(has_lost == (seconds == 2));
    }
}

TEST_CASE("C makes a chain, which outlives its links") {
    std::array<shd_shader*, 2> links{};
    const shd_compile_options options = [] {
        shd_compile_options made{};
        made.size = sizeof made;
        made.is_snippet = 1;
        return made;
    }();
    REQUIRE(shd_compile("0.25", 4, &options, links.data()) == nullptr);
    REQUIRE(shd_compile_library("levels", nullptr, &links[1]) == nullptr);
    shd_shader* whole = nullptr;
    REQUIRE(shd_chain(links.data(), links.size(), &whole) == nullptr);
    for (shd_shader* link : links) shd_shader_free(link);

    shd_bindings* bindings = nullptr;
    REQUIRE(shd_shader_bind(whole, &bindings) == nullptr);
    CHECK(shd_set_text(bindings, "levels.white", "0.625") == nullptr);
    uint8_t pixel = 0;
    const shd_image target{{1, 1, "gray", 0, 0, 0, 0, {}}, {&pixel}, {1}};
    CHECK(shd_run(whole, bindings, &target, nullptr) == nullptr);
    CHECK(pixel == 102);
    int is_opaque = 0;
    CHECK(shd_is_opaque(whole, bindings, &target.shape, nullptr, &is_opaque) == nullptr);
    CHECK(is_opaque == 1);
    shd_bindings_free(bindings);
    shd_shader_free(whole);
}

}  // namespace shd::test
