#include <fmt/ranges.h>

#include <cmath>

#include "support/catch.h"
#include "support/render.h"

namespace shd::test {
namespace {

/// Direct3D's rules, on whole texels.
std::optional<int> addressed(int index, int size, Address address) {
    const int in_two_periods = (index % (2 * size) + 2 * size) % (2 * size);
    switch (address) {
    case Address::Clamp: return std::clamp(index, 0, size - 1);
    case Address::Wrap: return in_two_periods % size;
    case Address::Mirror: return std::min(in_two_periods, 2 * size - 1 - in_two_periods);
    default: return index >= 0 && index < size ? std::optional(index) : std::nullopt;
    }
}

double sample(const Picture& picture, double u, double v, Filter filter, Address address) {
    const auto texel = [&](double x, double y) -> double {
        const auto column = addressed(static_cast<int>(std::floor(x)), picture.width, address);
        const auto row = addressed(static_cast<int>(std::floor(y)), picture.height, address);
        return column && row ? picture.at(*column, *row)[0] : 0;
    };
    const double x = u * picture.width - 0.5;
    const double y = v * picture.height - 0.5;
    if (filter == Filter::Point) return texel(x + 0.5, y + 0.5);
    const auto row = [&](double at) { return std::lerp(texel(x, at), texel(x + 1, at), x - std::floor(x)); };
    return std::lerp(row(y), row(y + 1), y - std::floor(y));
}

bool is_near_boundary(double coordinate, int size) {
    return std::fabs(std::remainder(coordinate * size, 1)) < 1.0 / 256;
}

std::string assembly_of(const std::string& snippet, const Shape& input, const Shape& output) {
    const Shader shader = take(compile(snippet, {.is_snippet = true}));
    Bindings bindings(shader);
    const Image picture(input);
    take(bindings.set_input(picture.view()));
    return take(shader.dump(Stage::Assembly, bindings, output, {.backend = Backend::Avx512}));
}

}  // namespace

TEST_CASE("samplers follow Direct3D in every filter, address mode and class of access") {
    // u and v as multiples of the pixel's u, its v, and 1.
    const auto map = GENERATE(std::array{1.0, 0.0, 0.0, 0.0, 1.0, 0.0}, std::array{1.0, 0.0, 3.0 / 67, 0.0, 1.0, -0.2},
                              std::array{-1.0, 0.0, 1.0, 0.0, 1.0, 0.0}, std::array{0.41, 0.0, -0.1, 0.0, 0.5, 0.7},
                              std::array{3.3, 0.0, -1.2, 0.0, 2.9, -0.9}, std::array{0.0, 1.0, 0.0, 1.0, 0.0, 0.0},
                              std::array{0.0, 0.0, 0.31, 0.0, 0.0, 1.13}, std::array{1.9, -0.7, -0.3, 0.6, 1.4, -0.5});
    const Filter filter = GENERATE(Filter::Point, Filter::Linear);
    const Address address = GENERATE(Address::Clamp, Address::Wrap, Address::Mirror, Address::Border);
    const std::string source = fmt::format(
        "sampler s; float4 main(float2 uv : TEXCOORD) : COLOR {{ return tex2D(s, mul(float2x3({}), float3(uv, 1))); }}",
        fmt::join(map, ", "));
    const Picture input = noise(67, 5);
    for (const Way way : every_way()) {
        Picture output(input.width, input.height);
        render(source, way, input.view(), output.view(), {.threads = 1, .filter = filter, .address = address});
        double worst = 0;
        for (int n = 0; n < output.width * output.height; ++n) {
            const auto [y, x] = std::div(n, output.width);
            const double u = map[0] * (x + 0.5) / output.width + map[1] * (y + 0.5) / output.height + map[2];
            const double v = map[3] * (x + 0.5) / output.width + map[4] * (y + 0.5) / output.height + map[5];
            if (filter == Filter::Point && (is_near_boundary(u, input.width) || is_near_boundary(v, input.height)))
                continue;
            worst = std::max(worst, std::fabs(output.at(x, y)[0] - sample(input, u, v, filter, address)));
        }
        INFO(source << ", address " << static_cast<int>(address) << ", " << way.name());
        CHECK(worst <= (filter == Filter::Point ? 0 : 1.01 / 256));  // each weight is within 1/512
    }
}

TEST_CASE("a tap of weight zero never contributes") {
    const Picture input(21, 3, [](int x, int) { return Pixel{x % 2 == 0 ? 0.5F : INFINITY}; });
    for (const Way way : every_way())  // the second coordinate is one that cannot be known ahead
        for (const std::string coordinate : {"uv", "uv + pixel.g"})
            CHECK(filter("tex2D(src, " + coordinate + ")", way, input).pixels == input.pixels);
}

TEST_CASE("the alpha that a format lacks is 0 outside it, even as the coordinate of another read") {
    // Outside, alpha is 0, so the second read falls midway between the two texels. With 1 it would hit the first.
    const std::string source = R"(Texture2D picture; sampler s;
        float4 main() : COLOR { return picture.Sample(s, 0.5 - picture[int2(5, 0)].a / 4); })";
    const std::array<uint8_t, 2> texels{0, 255};
    for (const Way way : every_way()) {
        INFO(way.name());
        Picture result(1, 1);
        render(source, way, ImageView::packed({2, 1, Format::Gray}, texels.data()), result.view());
        CHECK(result.at(0, 0)[0] == Approx(0.5));
    }
}

TEST_CASE("wild coordinates read a texel of the picture") {
    const Picture input(21, 3, [](int x, int) {
        return Pixel{0.25F, std::array{NAN, INFINITY, -INFINITY, 1e30F, -3e9F}[x % 5]};
    });
    for (const Way way : every_way())
        for (const Pixel& pixel : filter("tex2D(src, pixel.gg)", way, input).pixels) REQUIRE(pixel[0] == 0.25F);
}

TEST_CASE("the methods of a texture read the texels that Direct3D names") {
    const Picture input(4, 4, [](int x, int y) { return Pixel{static_cast<float>(10 * y + x), 1}; });
    for (const Way way : every_way()) {
        const auto gives = [&](const std::string& code) {
            Picture output(1, 1);
            render("Texture2D t; SamplerState s; sampler old = sampler_state { Texture = <t>; };"
                   "float4 main() : SV_Target { float w, h; t.GetDimensions(w, h); return " +
                       code + "; }",
                   way, input.view(), output.view());
            return output.pixels[0];
        };
        CHECK(gives("t.Gather(s, 0.5)") == Pixel{21, 22, 12, 11});
        CHECK(gives("t.GatherGreen(s, 0.5) * w + h") == Pixel{8, 8, 8, 8});
        CHECK(gives("float4(t.Load(int3(1, 2, 0)).r, t.Load(0, int2(3, 1)).r, t[int2(2, 3)].r, t[int2(4, 0)].g)") ==
              Pixel{21, 13, 32, 0});
        CHECK(
            gives(
                "float4(t.Sample(s, 0.5).r, t.SampleLevel(s, 0.125, 3, int2(2, 1)).r, t.SampleGrad(s, 0.375, 1, 1).r, "
                "t.SampleBias(s, 0.625, 1).r)") == Pixel{16.5, 12, 11, 22});
        CHECK(
            gives("float4(tex2Dlod(old, 0.375).r, tex2Dproj(old, float4(0.75, 0.25, 0, 2)).r, tex2Dbias(old, 0.875).r, "
                  "tex1D(old, 0.125).r)") == Pixel{11, 1, 33, 15});
    }
}

TEST_CASE("a read gets the cheapest class of access that serves it") {
    const Shape frame{640, 8};
    const auto uses = [&](const std::string& snippet, const Shape& input) {
        const std::string code = assembly_of(snippet, input, frame);
        std::string found;
        for (const std::string_view name : {"vbroadcast", "vperm", "vpgather"})
            if (code.find(name) != std::string::npos) found += name;
        return found;
    };
    CHECK(uses("tex2D(src, (xy + float2(16, -1)) / shd_size.xy)", frame).empty());
    const std::string aside = "tex2D(src, (xy + float2(2, -1)) / shd_size.xy)";
    CHECK_THAT(assembly_of(aside, frame, frame), Contains("plain, shifted in registers"));
    CHECK_THAT(assembly_of(aside, {1928, 8}, {1928, 8}), Contains(": plain\n"));
    CHECK(uses("tex2D(src, float2(0.3, uv.y))", frame) == "vbroadcast");
    CHECK(uses("tex2D(src, 1 - uv)", frame) == "vperm");
    CHECK(uses("pixel", {427, 6}) == "vperm");
    CHECK(uses("tex2D(src, pixel.xy)", frame) == "vpgather");
}

TEST_CASE("rows that are drawn together read nothing outside the picture") {
    for (int height = 1; height <= 9; ++height) {
        const GuardedImage input({64, height, Format::Gray}, GuardedImage::AtEnd);
        std::ranges::fill(input.planes()[0], std::byte{85});
        for (const Way way : every_way()) {
            Picture output(64, height);
            render("sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { float2 down = float2(0, shd_size.w);"
                   "return uv.y * (tex2D(s, uv) + tex2D(s, uv + down) + tex2D(s, uv - down)); }",
                   way, input.view(), output.view());
            for (int y = 0; y < height; ++y) REQUIRE(output.at(5, y)[0] == Approx((y + 0.5) / height));
        }
    }
}

TEST_CASE("a weighted sum that is divided by 0 is not lost in the terms that are 0") {
    const Picture input(8, 2, [](int, int) { return Pixel{0, 1, 0, 1}; });
    for (const Way way : every_way()) {
        Picture output(8, 2);
        render("sampler s; float k; float4 main(float2 uv : TEXCOORD) : COLOR { float4 c = tex2D(s, uv);"
               "return (c.r * uv.x + c.g * (1 - uv.x)) / k; }",
               way, input.view(), output.view());
        CHECK(output.at(3, 1)[0] > 1e20F);
    }
}

TEST_CASE("a curve on bytes takes a whole vector of them at each step") {
    const Shape gray{1003, 2, Format::Gray};
    CHECK_THAT(assembly_of("pow(pixel, 0.4)", gray, gray), Contains("add r8, 64"));
    const GuardedImage input(gray, GuardedImage::AtEnd);
    const std::span<std::byte> codes = input.planes()[0];
    for (size_t n = 0; n < codes.size(); ++n) codes[n] = static_cast<std::byte>(n * 7);
    for (const Way way : every_way()) {
        const GuardedImage output(gray, GuardedImage::AtEnd);
        render("sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { return pow(tex2D(s, uv), 0.4); }", way,
               input.view(), output.view());
        for (size_t n = 0; n < codes.size(); ++n)
            REQUIRE(std::to_integer<int>(output.planes()[0][n]) ==
                    Approx(255 * std::pow(std::to_integer<int>(codes[n]) / 255.0, 0.4)).margin(0.501));
    }
}

}  // namespace shd::test
