#include "work.h"

#include <cstring>

#include "media/cube.h"
#include "media/failure.h"
#include "media/streams.h"

namespace shd::bench {
namespace {

using media::take;

Shader shader_of(const std::string& name_or_source, Space space) {
    return take(name_or_source.find('{') == std::string::npos ? compile_library(name_or_source)
                                                              : compile(name_or_source, {.space = space}));
}

Shader chain_of(const Work& work) {
    std::vector links{shader_of(work.shader, work.space)};
    for (const std::string& link : work.later_links) links.push_back(shader_of(link, work.space));
    return links.size() > 1 ? take(chain(links)) : links[0];
}

Image from_sample(const Shape& shape, const char* snippet) {
    media::Frame sample;
    media::open_source(SHD_SAMPLE_PICTURE, {})->read(sample);
    const Shader shader = take(compile(snippet, {.is_snippet = true}));
    Bindings bindings(shader);
    take(bindings.set_input(sample.view));
    Image picture(shape);
    take(shader.run(bindings, picture.view()));
    return picture;
}

constexpr const char* two_passes = R"(
    sampler src; texture halfway; sampler blurred = sampler_state { Texture = <halfway>; };
    float4 Blur(float2 uv : TEXCOORD0, uniform sampler from, uniform float2 way) : COLOR {
        static const float weights[] = {0.2042, 0.1802, 0.1238, 0.0663, 0.0276};
        float4 sum = 0;
        for (int n = -4; n <= 4; ++n) sum += weights[abs(n)] * tex2D(from, uv + n * way * shd_size.zw);
        return sum;
    }
    technique {
        pass < string target = "halfway"; > { PixelShader = compile ps_3_0 Blur(src, float2(1, 0)); }
        pass { PixelShader = compile ps_3_0 Blur(blurred, float2(0, 1)); }
    })";

std::vector<Work> everyday_work() {
    const Shape video{width, height, Format::Yuv420p};
    std::vector<Work> all;
    const auto add = [&](std::string name, Kind kind, std::string shader) -> Work& {
        return all.emplace_back(Work{.name = std::move(name),
                                     .kind = kind,
                                     .shader = std::move(shader),
                                     .input = video,
                                     .output = video,
                                     .chroma = std::nullopt,
                                     .largest_error = 1});
    };
    const auto add_blur = [&](const std::string& suffix, int sigma, Format format) {
        Work& blur = add(fmt::format("gaussian_blur, sigma {}{}", sigma, suffix), Kind::Blur, "gaussian_blur");
        blur.parameters = {{"sigma", fmt::to_string(blur.sigma = sigma)}};
        blur.input.format = blur.output.format = format;
        blur.largest_error = 2;
    };
    const auto add_expression = [&](const std::string& name, Kind kind, const std::string& body) -> Work& {
        const std::string globals =
            "sampler top; float4 at(float2 uv, int x, int y) { return tex2D(src, uv + int2(x, y) * shd_size.zw); }";
        Work& work = add(name + " on planes", kind, filter(globals, body));
        work.space = Space::Planes;
        return work;
    };

    add("resize to 720p", Kind::Bicubic, "resize").output = {1280, 720, video.format};
    add("resize to 768p", Kind::Bicubic, "resize").output = {1366, 768, video.format};
    add("resize to 2160p", Kind::Bicubic, "resize").output = {3840, 2160, video.format};
    add("resize from 2160p, lanczos", Kind::Lanczos, "resize").input = {3840, 2160, video.format};
    all.back().parameters = {{"kernel", "lanczos"}};
    for (const int sigma : {2, 10, 50}) add_blur("", sigma, video.format);
    add_blur(", rgba", 2, Format::Rgba);
    add_blur(", gray", 2, Format::Gray);
    add("sharpen", Kind::SharpenPlanes, "sharpen");
    add("9 + 9 taps in RGB", Kind::Blur, two_passes).sigma = 2;
    all.back().largest_error.reset();
    add("overlay of a logo", Kind::Overlay, "overlay").second = logo_shape;
    all.back().parameters = {{"position", fmt::format("{},{}", logo_position[0], logo_position[1])}};
    add("to nv12", Kind::Convert, "identity").output.format = Format::Nv12;
    add("10 to 8 bits", Kind::Convert, "identity").input.format = Format::Yuv420p10;
    add("hflip", Kind::Mirror, "transpose").parameters = {{"mode", "hflip"}};
    all.back().output.tags.siting = Siting::Centre;
    add_expression("a gain", Kind::Gain, fmt::format("return c * {};", gain));
    add_expression("a blend", Kind::Blend, fmt::format("return lerp(c, tex2D(top, uv), {});", blend_share)).second =
        video;
    add_expression(
        "a 3x3 filter", Kind::Smooth,
        "return (4 * c + 2 * (at(uv, -1, 0) + at(uv, 1, 0) + at(uv, 0, -1) + at(uv, 0, 1)) + at(uv, -1, -1) +"
        "at(uv, 1, -1) + at(uv, -1, 1) + at(uv, 1, 1)) / 16;");
    add("lut", Kind::Lut, "lut").second = {lut_side, lut_side * lut_side, Format::RgbaF32};
    Work& tonemap = add("tonemap", Kind::Tonemap, "tonemap");
    tonemap.input = {
        width, height, Format::Yuv420p10, {.matrix = Matrix::Bt2020, .colours = {Transfer::Pq, Primaries::Bt2020}}};
    tonemap.largest_mean_error = 8;  // FFmpeg has other curves
    add("deinterlace", Kind::Deinterlace, "deinterlace").input.tags.scan = Scan::TopFieldFirst;
    return all;
}

}  // namespace

Image input_for(const Shape& shape) { return from_sample(shape, grain); }
Image second_for(const Shape& shape) {
    if (shape.format == Format::RgbaF32) {
        Image table = media::identity_cube(shape.width);
        const Shader look = take(compile("lerp(pixel.rgb, pixel.gbr * pixel.rgb, 0.3)", {.is_snippet = true}));
        Bindings bindings(look);
        take(bindings.set_input(table.view()));
        take(look.run(bindings, table.view()));
        return table;
    }
    return from_sample(shape, "float4(pixel.gbr, saturate(3 - 6 * length(uv - 0.5)))");
}

Filtering::Filtering(const Work& work, const ImageView& input, Backend backend, int threads, const ImageView& second)
    : options_{.backend = backend, .threads = threads, .chroma = work.chroma},
      shader_(chain_of(work)),
      bindings_(shader_) {
    for (const auto& [name, value] : work.parameters) take(bindings_.set(name, value));
    take(bindings_.set_input(input));
    take(bindings_.set_next_input(input));
    if (work.second) take(bindings_.set_texture(work.kind == Kind::Lut ? "table" : "top", second));
    take(shader_.prepare(bindings_, work.output, options_));
}

void Filtering::run(const MutableImageView& output) { take(shader_.run(bindings_, output, options_)); }

Runner copier(const Shape& shape) {
    return [from = Image(shape), to = Image(shape)]() mutable {
        std::memcpy(to.bytes().data(), from.bytes().data(), from.bytes().size());
    };
}

std::string filter(const std::string& globals, const std::string& body) {
    return "sampler src; " + globals + " float4 main(float2 uv : TEXCOORD0) : COLOR { float4 c = tex2D(src, uv); " +
           body + " }";
}

std::vector<Work> all_work() {
    const std::string matrix =
        filter("static const float3x3 m = {0.299, 0.587, 0.114, -0.168736, -0.331264, 0.5, 0.5, -0.418688, -0.081312};",
               "return float4(mul(m, c.rgb) + float3(0, 128, 128) / 255, c.a);");
    const Shape yuv{width, height, Format::Yuv420p};
    const Shape gray{width, height, Format::Gray};
    const std::vector<Work> single_passes{
        {"gray", Kind::Gray, filter("", "c.rgb = dot(c.rgb, float3(0.30, 0.59, 0.11)); return c;")},
        {"matrix", Kind::Matrix, matrix},
        {"key", Kind::Key,
         filter("float3 key = float3(60, 140, 50) / 255; float near = 0.15, soft = 0.2;",
                "c.a = saturate((length(c.rgb - key) / sqrt(3) - near) / soft); return c;")},
        {"colorkey",
         Kind::Key,
         "colorkey",
         {width, height},
         {width, height},
         {{"color", "#3C8C32"}, {"similarity", "0.15"}, {"blend", "0.2"}}},
        {"gamma", Kind::Gamma, filter("float gamma = 2.2;", "c.rgb = pow(c.rgb, 1 / gamma); return c;")},
        {"five taps", Kind::Sharpen,
         filter("float3 at(float2 uv, int x, int y) { return tex2D(src, uv + int2(x, y) / shd_size.xy).rgb; }",
                "c.rgb = 5 * c.rgb - (at(uv, -1, 0) + at(uv, 1, 0) + at(uv, 0, -1) + at(uv, 0, 1)); return c;")},
        {"upscale", Kind::Upscale, "identity", {1280, 720}},
        {"rotate", Kind::Rotate,
         filter("float angle = 10;",
                "float s = sin(radians(angle)), k = cos(radians(angle)); float2 d = (uv - 0.5) * shd_size.xy;"
                "return tex2D(src, float2(k * d.x + s * d.y, k * d.y - s * d.x) / shd_size.xy + 0.5);")},
        {"mandelbrot", Kind::Mandelbrot,
         filter("", "float2 p = uv * float2(3.5, 2) - float2(2.5, 1), z = 0; int n = 0;"
                    "[loop] for (; n < 64 && dot(z, z) <= 4; ++n) z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + p;"
                    "return float4((n / 64.0).xxx, 1);")},
        {"yuv420p to rgba", Kind::Yuv420ToRgba, "identity", yuv},
        {"v210 to rgba", Kind::V210ToRgba, "identity", {width, height, Format::V210}},
        {"transpose yuv420p",
         Kind::Transpose,
         "transpose",
         yuv,
         {height, width, Format::Yuv420p, {.siting = Siting::Top}}},
        {"transpose rgba", Kind::Transpose, "transpose", {width, height}, {height, width}},
        {"histeq gray", Kind::Histeq, "histeq", gray, gray},
        {"matrix on yuv420p", Kind::MatrixOnYuv, matrix, yuv, yuv},
    };
    std::vector<Work> all = everyday_work();
    all.insert(all.end(), single_passes.begin(), single_passes.end());
    return all;
}

}  // namespace shd::bench
