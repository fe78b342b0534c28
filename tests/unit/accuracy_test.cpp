// The error bounds that docs/language.md gives, against the C library in double precision.
#include <cmath>
#include <numbers>
#include <random>

#include "support/catch.h"
#include "support/render.h"

namespace shd::test {
namespace {

struct Bound {
    std::string code;  ///< of x and y
    double (*exact)(double x, double y);
    double low;
    double high;
    double absolute;
    double relative;
};

void check_bounds(const std::vector<Bound>& bounds, const std::vector<Way>& ways) {
    constexpr int side = 256;
    for (const Bound& bound : bounds) {
        // Wide positive ranges are covered evenly in the logarithm.
        const auto spread = [&](double t) {
            return static_cast<float>(bound.low > 0 ? bound.low * std::pow(bound.high / bound.low, t)
                                                    : std::lerp(bound.low, bound.high, t));
        };
        const Picture input(side, side, [&](int x, int y) {
            return Pixel{spread((y * side + x) / (side * side - 1.0)), static_cast<float>(x - 127.5) / 32};
        });
        for (const Way way : ways) {
            const Picture output = filter("float x = pixel.r, y = pixel.g; " + bound.code, way, input);
            double worst = 0;
            for (size_t n = 0; n < input.pixels.size(); ++n) {
                const double exact = bound.exact(input.pixels[n][0], input.pixels[n][1]);
                const double share = std::fabs(output.pixels[n][0] - exact) /
                                     (bound.absolute + bound.relative * std::fabs(exact) + 1e-300);
                if (!(share <= worst)) worst = std::isnan(share) ? INFINITY : share;
            }
            INFO(bound.code << " from " << bound.low << ", " << way.name());
            CHECK(worst <= 1);
        }
    }
}

#define EXACT(formula) [](double x, [[maybe_unused]] double y) -> double { return formula; }

}  // namespace

TEST_CASE("transcendental functions keep their error bounds") {
    check_bounds({{"sin(x)", EXACT(std::sin(x)), -7, 7, 2e-7, 0},
                  {"cos(x)", EXACT(std::cos(x)), -7, 7, 2e-7, 0},
                  {"sin(x)", EXACT(std::sin(x)), -1e5, 1e5, 2e-7, 0},
                  {"cos(x)", EXACT(std::cos(x)), -1e5, 1e5, 2e-7, 0},
                  {"tan(x)", EXACT(std::tan(x)), -100, 100, 0, 4e-7},
                  {"asin(x)", EXACT(std::asin(x)), -1, 1, 0, 4e-7},
                  {"acos(x)", EXACT(std::acos(x)), -1, 1, 0, 4e-7},
                  {"atan(x)", EXACT(std::atan(x)), -50, 50, 0, 1.5e-6},
                  {"atan2(y, x)", EXACT(std::atan2(y, x)), -5, 5, 0, 1.5e-6},
                  {"exp2(x)", EXACT(std::exp2(x)), -125, 127.9, 0, 3e-7},
                  {"exp(x)", EXACT(std::exp(x)), -10, 10, 0, 1e-6},
                  {"sinh(x)", EXACT(std::sinh(x)), -10, 10, 0, 1e-6},
                  {"cosh(x)", EXACT(std::cosh(x)), -10, 10, 0, 1e-6},
                  {"tanh(x)", EXACT(std::tanh(x)), -20, 20, 0, 4e-7},
                  {"log2(x)", EXACT(std::log2(x)), 1e-37, 1e38, 0, 4e-7},
                  {"log2(x)", EXACT(std::log2(x)), 0.5, 2, 0, 4e-7},
                  {"log(x)", EXACT(std::log(x)), 1e-3, 1e3, 0, 4e-7},
                  {"log10(x)", EXACT(std::log10(x)), 1e-3, 1e3, 0, 4e-7},
                  {"pow(x, y)", EXACT(std::pow(x, y)), 1e-3, 1e3, 0, 4e-6}},
                 every_way());
}

TEST_CASE("transcendental functions give the limits at the ends of their ranges") {
    const Picture zero(1, 1);
    for (const Way way : every_way()) {
        INFO(way.name());
        const auto gives = [&](const std::string& code) {
            return filter("float z = pixel.r, inf = 1 / z; float4(" + code + ")", way, zero).pixels[0];
        };
        CHECK(gives("exp2(z - 200), exp2(z + 200), log2(z), log2(inf)") == Pixel{0, INFINITY, -INFINITY, INFINITY});
        CHECK(gives("exp2(z + 10), log2(z + 8), sin(z), cos(z)") == Pixel{1024, 3, 0, 1});
        CHECK(gives("pow(z, 2.2), pow(z + 1, 2.2), atan2(z, z), tanh(inf)") == Pixel{0, 1, 0, 1});
        CHECK(gives("isnan(log(z - 1)), isnan(asin(z + 2)), isnan(sin(sqrt(z - 1))), abs(sin(inf)) <= 1") ==
              Pixel{1, 1, 1, 1});
    }
}

TEST_CASE("pow gives C's result for a whole exponent, however that arrives") {
    const std::vector<float> bases{-INFINITY, -10, -3, -2, -1.01F, -1, -0.5F, -0.0F, 0, 0.3F, 1, 7, INFINITY, NAN};
    for (const float exponent : {-1001.0F, -16.0F, -3.0F, -1.0F, 0.0F, 1.0F, 2.0F, 7.0F, 15.0F, 17.0F, 300.0F, 4e9F}) {
        const Picture input(static_cast<int>(bases.size()), 1, [&](int x, int) { return Pixel{bases[x], exponent}; });
        const std::string source = fmt::format(R"(sampler s; float given = {0:.1f};
            float4 main(float2 uv : TEXCOORD) : COLOR {{
                float2 c = tex2D(s, uv).rg;
                return float4(pow(c.x, {0:.1f}), pow(c.x, given), pow(c.x, c.y), 1);
            }})",
                                               exponent);
        for (const Way way : every_way()) {
            Picture output = input;
            render(source, way, input.view(), output.view());
            for (size_t n = 0; n < bases.size() * 3; ++n) {
                const double exact = std::pow(double{bases[n / 3]}, double{exponent});
                const auto wanted = static_cast<float>(exact);
                const float got = output.pixels[n / 3][n % 3];
                INFO("pow(" << bases[n / 3] << ", " << exponent << ") in form " << n % 3 << ", " << way.name());
                if (std::isnan(wanted)) CHECK(std::isnan(got));
                else if (wanted == exact || !std::isnormal(wanted))
                    CHECK(std::pair(got, std::signbit(got)) == std::pair(wanted, std::signbit(wanted)));
                else CHECK(got == Approx(exact).epsilon(4e-6));
            }
        }
    }
}

TEST_CASE("each inexact rewrite costs at most a rounding or two") {
    constexpr double rounding = 0x1p-24;
    check_bounds({{"x * y + 3", EXACT(x * y + 3), 0, 0.5, 0, 3 * rounding},                        // fused
                  {"x * 0.3 * 7", EXACT(x * 0.3F * 7), 1e-3, 1e3, 0, 2 * rounding},                // refolded
                  {"x / (shd_size.x + 1)", EXACT(x / 257), 1e-3, 1e3, 0, 2 * rounding},            // reciprocal
                  {"(x / 255 + 0.25) * 3", EXACT((x / 255 + 0.25) * 3), 1, 1e3, 0, 4 * rounding},  // sunk division
                  {"sqrt(x / 49) / 5", EXACT(std::sqrt(x / 49) / 5), 1, 1e3, 0, 4 * rounding}},
                 every_backend(passes::Level::Fast));
}

TEST_CASE("a sine reaches 1, and never passes it") {
    const Picture angles(256, 1, [](int x, int) {
        return Pixel{std::pow(1.4F, static_cast<float>(x)), std::numbers::pi_v<float> / 2, 0};
    });
    for (const Way way : every_way()) {
        const Picture result = filter("float4(sin(pixel.r), cos(-pixel.r), sin(pixel.g), cos(pixel.b))", way, angles);
        INFO(way.name());
        CHECK(std::ranges::all_of(result.pixels, [](const Pixel& pixel) {
            return std::fabs(pixel[0]) <= 1 && std::fabs(pixel[1]) <= 1 && pixel[2] == 1 && pixel[3] == 1;
        }));
    }
}

TEST_CASE("sums that are multiplied out stay within 0.03 of a code") {
    Image video({256, 256, Format::Yuv444p16});
    for (size_t n = 0; n < video.bytes().size(); ++n) video.bytes()[n] = static_cast<std::byte>(n * n / 7);
    const std::string source =
        "sampler s; float4 main(float2 uv : TEXCOORD) : COLOR {"
        " return mul(tex2D(s, uv), float4x4(.3, .2, 0, 0, .6, -.4, 1, 0, .1, .9, -.2, 0, 0, .1, 0, 1)); }";
    Picture exact(256, 256);
    render(source, {}, std::as_const(video).view(), exact.view());
    for (const Way way : every_backend(passes::Level::Fast)) {
        Image result({256, 256, Format::Rgba64});
        render(source, way, std::as_const(video).view(), result.view());
        const auto* const codes = reinterpret_cast<const uint16_t*>(result.bytes().data());
        double worst = 0;
        for (size_t n = 0; n < 4 * exact.pixels.size(); ++n)
            worst = std::max(worst, std::fabs(codes[n] - 65535.0 * std::clamp(exact.pixels[n / 4][n % 4], 0.0F, 1.0F)));
        CHECK(worst < 0.53);
    }
}

TEST_CASE("sums of bytes in 16 bits stay within 0.03 of a code") {
    const auto check = [](const std::string& colour, const Shape& shape, Format format) {
        const std::string source = "sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { float2 d = shd_size.zw;"
                                   "float4 c = tex2D(s, uv), l = tex2D(s, uv - d), r = tex2D(s, uv + d);"
                                   "return float4((" +
                                   colour + ").rgb, c.a); }";
        const RunOptions options{.threads = 1, .chroma = Filter::Point};
        Image video(shape);
        std::mt19937 random(1);
        for (std::byte& code : video.bytes())
            code = static_cast<std::byte>(random() % 3 == 0 ? 255 * (random() % 2) : random());
        Picture exact(shape.width, shape.height);
        render(source, {}, std::as_const(video).view(), exact.view(), options);
        for (const Way way : every_backend(passes::Level::Fast)) {
            Image result({shape.width, shape.height, format, {.range = Range::Full}});
            render(source, way, std::as_const(video).view(), result.view(), options);
            const size_t channels = result.bytes().size() / exact.pixels.size();
            double worst = 0;
            for (size_t n = 0; n < result.bytes().size(); ++n)
                worst = std::max(worst,
                                 std::fabs(std::to_integer<int>(result.bytes()[n]) -
                                           255.0 * std::clamp(exact.pixels[n / channels][n % channels], 0.0F, 1.0F)));
            INFO(colour << ", " << name_of(shape.format) << " to " << name_of(format) << ", " << way.name());
            CHECK(worst < 0.53);
        }
    };
    for (const Matrix matrix : {Matrix::Bt601, Matrix::Bt709, Matrix::Bt2020})
        for (const Range range : {Range::Limited, Range::Full})
            for (const Format format : {Format::Yuv420p, Format::Yuv444p, Format::Yuva420p})
                for (const Format output : {Format::Rgba, Format::Rgb24})
                    check("c", {203, 100, format, {.matrix = matrix, .range = range}}, output);
    for (const char* colour : {"(l + c + r) / 3", "(l + 2 * c + r) / 4", "0.3 * l + 0.6 * c + 0.1 * r - 0.01",
                               "3 * c - l - r", "1 - l - c - r", "1.9 * l + c + 1.1 * r", "64 * (l + c) - r",
                               "100 * (l + c) - r", "r - 100 * (l + c)", "(l - c) * 0.7 + r * 1e-9"})
        for (const Format output : {Format::Gray, Format::Rgba})
            check(colour, {203, 100, Format::Gray, {.range = Range::Full}}, output);
}

TEST_CASE("filters of bytes give their formula's codes, up to the largest weights that 16 bits hold") {
    constexpr int width = 67;
    Image codes({width, 1});
    std::mt19937 random(1);
    for (std::byte& code : codes.bytes())
        code = static_cast<std::byte>(random() % 3 == 0 ? random() : 255 * (random() % 2));
    const std::vector<std::array<double, 3>> filters{{-1, 3, -1},     {0.25, 0.5, 0.25}, {42, 43, 43},  {43, 43, 43},
                                                     {-42, -43, -43}, {-63, 64, 1},      {0.125, -2, 3}};
    for (const auto& weights : filters) {
        std::vector<std::byte> expected;
        for (int at = 0; at < 4 * width; ++at) {
            double sum = 0;
            for (int n = 0; n < 3; ++n)
                sum += weights[n] *
                       std::to_integer<int>(codes.bytes()[4 * std::clamp(at / 4 + n - 1, 0, width - 1) + at % 4]);
            expected.push_back(static_cast<std::byte>(std::clamp(std::rint(sum), 0.0, 255.0)));
        }
        const std::string source =
            fmt::format("sampler s; float4 main(float2 uv : TEXCOORD) : COLOR {{ float2 d = float2(shd_size.z, 0);"
                        " return {} * tex2D(s, uv - d) + {} * tex2D(s, uv) + {} * tex2D(s, uv + d); }}",
                        weights[0], weights[1], weights[2]);
        for (const Way way : every_backend(passes::Level::Fast)) {
            Image result(codes.shape());
            render(source, way, std::as_const(codes).view(), result.view());
            INFO(source << ", " << way.name());
            CHECK(std::equal(expected.begin(), expected.end(), result.bytes().begin()));
        }
    }
}

TEST_CASE("minima, maxima, conversions and shifts mean the same at their edges on every back end") {
    constexpr std::array<uint32_t, 14> magnitudes{0,          1,          31,         32,         256,
                                                  0x3F000000, 0x3F800000, 0x437F8000, 0x4EFFFFFF, 0x4F000000,
                                                  0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000};
    const auto edge = [&](int n) { return std::bit_cast<float>(magnitudes[n / 2] | static_cast<uint32_t>(n) << 31); };
    constexpr int side = 2 * magnitudes.size();
    const Picture input(side, side, [&](int x, int y) { return Pixel{edge(x), edge(y)}; });
    for (const std::string_view operand :
         {"pixel.r", "pixel.r * 2", "-abs(pixel.r + pixel.g)", "clamp(pixel.r, -9, 9)"})
        for (const std::string_view code :
             {"min(x, 0), max(x, 0), min(0, x), max(0, x)", "min(x, -0.0), max(x, -0.0), min(x, 255), max(-1, x)",
              "min(x, y), max(x, y), saturate(x), clamp(x, y, 1)", "(int)x, (uint)x, (int)round(x), tex2D(src, x).r",
              "asint(y) >> (int)x, asuint(y) >> (uint)x, 3 << asuint(y), x / 255"})
            for (const Format format : {Format::RgbaF32, Format::Rgba, Format::Gray16}) {
                const std::string source = fmt::format(
                    "sampler src; float4 main(float2 uv : TEXCOORD0) : COLOR {{ float4 pixel = tex2D(src, uv);"
                    "float x = {}, y = pixel.g; return float4({}); }}",
                    operand, code);
                const auto drawn = [&](Way way) {
                    Image output({side, side, format});
                    render(source, way, input.view(), output.view());
                    return std::vector(output.bytes().begin(), output.bytes().end());
                };
                for (const Way way : every_backend(passes::Level::Precise)) {
                    CAPTURE(source, way.name(), name_of(format));
                    CHECK((drawn(way) == drawn({})));
                }
            }
}

TEST_CASE("fast code flushes a denormal even if only lowering finds it constant") {
    const float wanted = is_available(Backend::Neon) ? 1e-30F * 1e-10F : 0;  // ARM never flushes
    for (const Way way : every_backend(passes::Level::Fast))
        CHECK(filter("((0 << (int)pixel.r) + 1e-30) * 1e-10", way, Picture(1, 1)).pixels[0][0] == wanted);
}

TEST_CASE("fast code treats every 8-bit code as precise code does") {
    Image codes({256, 1});
    for (size_t n = 0; n < codes.bytes().size(); ++n) codes.bytes()[n] = static_cast<std::byte>(n / 4);
    const std::vector<std::pair<std::string, int (*)(int)>> cases{
        {"1 - c", [](int c) { return 255 - c; }},
        {"c == 1 ? 0 : c", [](int c) { return c == 255 ? 0 : c; }},
        {"floor(c * 255) / 255", [](int c) { return c; }},
        {"(int)(c * 255) % 2", [](int c) { return c % 2 * 255; }},
        {"floor(c * 5) / 5", [](int c) { return c / 51 * 51; }},
        {"c * c", [](int c) { return (2 * c * c + 255) / 510; }},
        {"c > 0.5", [](int c) { return c > 127 ? 255 : 0; }}};
    for (const auto& [code, expected] : cases) {
        for (const Way way : every_way()) {
            Image result(codes.shape());
            render("sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { float4 c = tex2D(s, uv); return " + code +
                       "; }",
                   way, std::as_const(codes).view(), result.view());
            int wrong = 0;
            for (int c = 0; c < 256; ++c)
                wrong += std::to_integer<int>(result.bytes()[4 * size_t{1} * c]) != expected(c) ? 1 : 0;
            INFO(code << ", " << way.name());
            CHECK(wrong == 0);
        }
    }
}

}  // namespace shd::test
