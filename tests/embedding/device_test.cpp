#include <future>

#include "embedding/support.h"

namespace shd::test {
namespace {

using Place = DeviceImage::Place;

const RunOptions on_device{.backend = Backend::OpenCl};

bool has_device() {
    if (!is_available(Backend::OpenCl)) std::puts("skipped: a test of OpenCL, which has no device here");
    return is_available(Backend::OpenCl);
}

Image fetched(const ImageView& picture) {
    Image image(picture.shape);
    take(copy_pixels(picture, image.view()));
    return image;
}

MutableImageView upside_down(MutableImageView view) {
    for (int n = 0; n < view.shape.plane_count(); ++n) {
        view.planes[n].data += view.planes[n].stride * (view.shape.rows(n) - 1);
        view.planes[n].stride *= -1;
    }
    return view;
}

}  // namespace

TEST_CASE("pixels survive every way to a device and back", "[opencl]") {
    if (!has_device()) return;
    // The last is larger than both pinned buffers together.
    for (const Shape& shape : {Shape{37, 11, Format::Nv12}, {50, 3, Format::V210}, {2500, 2000, Format::Rgba64}}) {
        Image picture = random_picture(shape);
        const DeviceImage first = take(DeviceImage::make(shape));
        const DeviceImage second = take(DeviceImage::make(shape));
        const DeviceImage pinned = take(DeviceImage::make(shape, 0, Place::Pinned));
        CHECK(same(fetched(first.view()), Image(shape)));
        take(copy_pixels(upside_down(picture.view()), first.view()));
        take(copy_pixels(first.view(), pinned.view()));
        take(copy_pixels(pinned.view(), second.view()));
        take(copy_pixels(second.view(), first.view()));
        Image back(shape);
        take(copy_pixels(first.view(), upside_down(back.view()), 1));
        CHECK(same(back, picture));
    }
}

TEST_CASE("a picture may lie anywhere, whatever runs the shader", "[opencl]") {
    if (!has_device()) return;
    const Shader shader = snippet("tex2D(src, 1 - uv).gbra");
    const Shape shape{70, 40};
    const Image picture = random_picture(shape);
    const Image wanted = filtered(shader, picture.view(), shape);
    const DeviceImage frame = take(DeviceImage::make(shape));
    for (const RunOptions& options : {on_device, RunOptions{}}) {
        take(copy_pixels(picture.view(), frame.view()));
        CHECK(same(filtered(shader, frame.view(), shape, options), wanted));
        Bindings bindings(shader);
        take(bindings.set_input(frame.view()));
        take(shader.prepare(bindings, shape, options));
        take(shader.run(bindings, frame.view(), options));  // in place
        CHECK(same(fetched(frame.view()), wanted));
    }
}

TEST_CASE("a stream remembers across back ends", "[opencl]") {
    if (!has_device()) return;
    const Shader shader = take(compile(R"(
        Texture2D total; Texture2D before < string previous = "output"; >;
        float4 Add(float4 at : SV_Position) : COLOR { return total[at.xy] + 1; }
        float4 Show(float4 at : SV_Position) : COLOR { return total[at.xy] / 255 + before[at.xy]; }
        technique { pass < string target = "total"; > { PixelShader = compile ps_5_0 Add(); }
                    pass { PixelShader = compile ps_5_0 Show(); } })"));
    Bindings bindings(shader);
    Image output({3, 2});
    for (int frame = 1; frame <= 6; ++frame) {
        take(shader.run(bindings, output.view(), frame % 3 == 0 ? RunOptions{} : on_device));
        CHECK(std::to_integer<int>(output.bytes()[4]) == frame * (frame + 1) / 2);
    }
}

TEST_CASE("threads share a device", "[opencl]") {
    if (!has_device()) return;
    const Shader shader = snippet("1 - pixel");
    const auto agrees = [&](int width) {
        const Image picture = random_picture({width, 50});
        const Image wanted = filtered(shader, picture.view(), picture.shape(), {.threads = 1});
        for (int n = 0; n < 20; ++n)
            if (!same(filtered(shader, picture.view(), picture.shape(), on_device), wanted)) return false;
        return true;
    };
    std::vector<std::future<bool>> others;
    for (const int width : {30, 100, 300}) others.push_back(std::async(std::launch::async, agrees, width));
    for (std::future<bool>& other : others) CHECK(other.get());
}

TEST_CASE("limits end a run on a device, and leave it usable", "[opencl]") {
    if (!has_device()) return;
    const Shader shader = take(compile(R"(int count;
        float4 main(float4 at : SV_Position) : COLOR {
            float sum = 0;
            for (int n = 0; n < count + (int)at.x % 2; ++n) sum = frac(sum + 0.25);
            return sum;
        })"));
    Bindings bindings(shader);
    Image output({4096, 4096});
    RunOptions options = on_device;
    options.max_iterations = 10;
    take(bindings.set("count", 10));
    CHECK_THAT(shader.run(bindings, output.view(), options).error().message, Contains("limit of 10 iterations"));
    take(bindings.set("count", 9));
    take(shader.run(bindings, output.view(), options));
    CHECK(std::to_integer<int>(output.bytes()[0]) == 64);

    options.max_iterations = 1'000'000;
    take(bindings.set("count", 5000));
    options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    CHECK(shader.run(bindings, output.view(), options).error().cause == Error::Cause::Deadline);
}

TEST_CASE("mistakes with devices get errors", "[opencl]") {
    if (!has_device()) return;
    const Shape shape{8, 8};
    const DeviceImage frame = take(DeviceImage::make(shape));
    Image image(shape);
    MutableImageView part = frame.view();
    part.shape.width = 4;
    CHECK_THAT(DeviceImage::make(shape, 99).error().message, Contains("no OpenCL device 99"));
    CHECK_THROWS(filtered(snippet("pixel"), image.view(), shape, {.device = 1}));
    CHECK_THAT(DeviceImage::make({0, 8}).error().message, Contains("0x8"));
    CHECK_THAT(copy_pixels(part, image.view()).error().message, Contains("size"));
    CHECK_THAT(copy_pixels(part, Image(part.shape).view()).error().message, Contains("gaps"));
    CHECK_THAT(copy_pixels(frame.view(), frame.view()).error().message, Contains("overlap"));

    const Function twice = take(take(compile_script("float twice(float x) { return 2 * x; }")).find("twice"));
    Bindings bindings(twice);
    CHECK_THAT(twice.call(bindings, {1}, on_device).error().message, Contains("only shaders"));
}

}  // namespace shd::test
