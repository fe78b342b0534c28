#include "support/render.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <random>

#include "api/backends.h"
#include "interp/interpreter.h"
#include "ir/verifier.h"

namespace shd::test {
namespace {

[[maybe_unused]] const bool verifies_passes = ir::verifies_passes = true;

void run(const std::string& source, const CompileOptions& compilation, Way way, const std::optional<ImageView>& input,
         const MutableImageView& output, const RunOptions& options) {
    Stream stream(
        std::make_shared<Compiled>(std::vector{std::make_shared<const Effect>(source, compilation, way.level)}));
    if (input) stream.arguments().set_input(*input);
    stream.run(output, options, *way.backend);
}

}  // namespace

std::string Way::name() const {
    constexpr std::array levels{"unoptimised", "precise", "fast"};
    return fmt::format("{} {}", levels[static_cast<size_t>(level)], backend_name);
}

Way Way::interpreted() const {
    static std::map<const jit::Backend*, jit::interp::InterpreterBackend> interpreters;
    jit::Backend& twin = interpreters[backend];
    twin.draws_parts = backend->draws_parts;
    twin.machine.has_fused_multiply_add = backend->machine.has_fused_multiply_add;
    twin.machine.half_lanes = backend->machine.half_lanes;
    twin.can_flush_denormals = backend->can_flush_denormals;
    return {level, &twin};
}

std::vector<Way> every_backend(passes::Level level) {
    std::vector<Way> ways;
    for (const Backend backend : {Backend::Interpreter, Backend::Sse2, Backend::Avx2, Backend::Avx512, Backend::Neon})
        if (is_available(backend)) ways.push_back({level, &backend_of(backend), name_of(backend)});
    return ways;
}

std::optional<Way> opencl_way(passes::Level level) {
    const Result<std::vector<DeviceInfo>> found = devices();
    if (found) return Way{level, &backend_for({.backend = Backend::OpenCl}), "opencl"};
    fmt::print("skipped: a test of OpenCL, since {}\n", found.error().message);
    return std::nullopt;
}

std::vector<Way> every_way() {
    std::vector<Way> ways(1);
    for (const passes::Level level : {passes::Level::Precise, passes::Level::Fast})
        for (const Way way : every_backend(level)) ways.push_back(way);
    return ways;
}

Picture::Picture(int columns, int rows, const std::function<Pixel(int, int)>& formula) : width(columns), height(rows) {
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) pixels.push_back(formula ? formula(x, y) : Pixel{});
}

MutableImageView Picture::view() {
    return MutableImageView::packed({width, height, Format::RgbaF32}, reinterpret_cast<std::byte*>(pixels.data()));
}

Picture noise(int width, int height) {
    std::mt19937 random(width * 1000 + height);
    const auto next = [&] { return static_cast<float>(random() % 1024) / 1024; };
    return {width, height, [&](int, int) { return Pixel{next(), next(), next(), next()}; }};
}

void render(const std::string& source, Way way, const std::optional<ImageView>& input, const MutableImageView& output,
            const RunOptions& options) {
    run(source, {}, way, input, output, options);
}

Picture filter(const std::string& snippet, Way way, const Picture& input) {
    Picture output(input.width, input.height);
    run(snippet, {.is_snippet = true}, way, input.view(), output.view(), {.threads = 1});
    return output;
}

GuardedImage::GuardedImage(const Shape& shape, Edge edge, size_t padding, bool is_upside_down) : view_{shape} {
    const auto page = static_cast<size_t>(getpagesize());
    for (int n = 0; n < shape.plane_count(); ++n) {
        const auto stride = static_cast<ptrdiff_t>(shape.row_bytes(n) + padding);
        const size_t size = stride * shape.rows(n) - padding;
        const size_t usable = (size + page - 1) / page * page;
        auto* const start =
            static_cast<std::byte*>(mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        mappings_.emplace_back(start, [=](std::byte* at) { munmap(at, usable + 2 * page); });
        mprotect(start + page, usable, PROT_READ | PROT_WRITE);
        std::byte* const first = start + page + (edge == AtEnd ? usable - size : 0);
        planes_.emplace_back(first, size);
        view_.planes[n] = {first, stride};
        if (is_upside_down) view_.planes[n] = {first + stride * (shape.rows(n) - 1), -stride};
    }
}

std::vector<std::byte> GuardedImage::bytes() const {
    std::vector<std::byte> all;
    for (const std::span<std::byte> plane : planes_) all.insert(all.end(), plane.begin(), plane.end());
    return all;
}

}  // namespace shd::test
