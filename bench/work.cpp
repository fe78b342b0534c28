#include "work.h"

#include <cstring>

#include "media/failure.h"
#include "media/streams.h"

namespace shd::bench {
namespace {

using media::take;

Shader shader_of(const std::string& name_or_source) {
    return take(name_or_source.find('{') == std::string::npos ? compile_library(name_or_source)
                                                              : compile(name_or_source));
}

Shader chain_of(const Work& work) {
    std::vector links{shader_of(work.shader)};
    for (const std::string& link : work.later_links) links.push_back(shader_of(link));
    return links.size() > 1 ? take(chain(links)) : links[0];
}

}  // namespace

Image input_for(const Shape& shape) {
    media::Frame sample;
    media::open_source(SHD_SAMPLE_PICTURE, {})->read(sample);
    const Shader shader = take(compile(grain, {.is_snippet = true}));
    Bindings bindings(shader);
    take(bindings.set_input(sample.view));
    Image input(shape);
    take(shader.run(bindings, input.view()));
    return input;
}

Filtering::Filtering(const Work& work, const ImageView& input, Backend backend, int threads)
    : options_{.backend = backend, .threads = threads, .chroma = work.chroma},
      shader_(chain_of(work)),
      bindings_(shader_) {
    for (const auto& [name, value] : work.parameters) take(bindings_.set(name, value));
    take(bindings_.set_input(input));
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
    return {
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
        {"sharpen", Kind::Sharpen,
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
}

}  // namespace shd::bench
