// Filters a buffer of RGBA pixels.
#include <iostream>
#include <shd/shd.hpp>

constexpr const char* source = R"(
    sampler picture;
    float3 tint = 1;
    float3 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(picture, uv).rgb * tint; }
)";

int report(const shd::Error& error) {
    std::cerr << error.message << '\n';
    return 1;
}

int main() {
    const shd::Shape shape{640, 360, shd::Format::Rgba};
    const std::vector<uint8_t> in(shape.bytes(), 200);
    std::vector<uint8_t> out(shape.bytes());

    const shd::Result<shd::Shader> shader = shd::compile(source, {.name = "tint.fx"});
    if (!shader) return report(shader.error());

    shd::Bindings bindings(*shader);
    shd::Result<> done = bindings.set("tint", {1, 0.5, 0.25});
    if (done) done = bindings.set_input(shd::ImageView::packed(shape, in.data()));
    if (done) done = shader->run(bindings, shd::MutableImageView::packed(shape, out.data()));
    if (!done) return report(done.error());

    for (const int code : std::span(out).first(4)) std::cout << code << '\n';
}
