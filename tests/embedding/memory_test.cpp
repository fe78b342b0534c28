#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "embedding/support.h"
#include "support/settings.h"

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

std::atomic<int64_t> allocations;
std::atomic<int64_t> failing_allocation = -1;

void* allocate(size_t size, size_t alignment) {
    void* const memory = allocations++ != failing_allocation ? memalign(alignment, size) : nullptr;
    return memory != nullptr ? memory : throw std::bad_alloc();
}

}  // namespace

// NOLINTBEGIN(misc-new-delete-overloads): the usual `delete` calls `free`, as GCC must not see.
[[gnu::noinline]] void* operator new(size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t alignment) { return allocate(size, static_cast<size_t>(alignment)); }
// NOLINTEND(misc-new-delete-overloads)

namespace shd::test {
namespace {

/// In frames 2 to 9.
template <class Frame> int64_t allocations_of(Frame frame) {
    const int64_t at_start = allocations;
    for (int n = 0; n < 2; ++n) frame(n);
    const int64_t before = allocations;
    for (int n = 2; n < 10; ++n) frame(n);
    const int64_t after = allocations;
    REQUIRE(before > at_start);
    return after - before;
}
/// In KiB: all that is mapped, and what is in use on the heap.
/// All mappings, and those in memory, in KiB.
std::pair<int64_t, int64_t> memory_in_use() {
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return {pages * getpagesize() / 1024, mallinfo2().uordblks / 1024};
}

}  // namespace

TEST_CASE("once its kernels exist, a run allocates nothing") {
    const Format format = GENERATE(Format::Rgba, Format::Yuv420p, Format::V210);
    const RunOptions options = GENERATE(RunOptions{}, RunOptions{.threads = 1}, RunOptions{Backend::Interpreter},
                                        RunOptions{.scheduler = [](int rows, const auto& draw) { draw(0, rows); }});
    const Image input = random_picture({200, 120, format});
    const Image cube = random_picture({4, 16});
    for (const LibraryShader& each : library()) {
        INFO(each.name << " on " << name_of(format));
        const Shader shader = take(compile_library(each.name));
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        for (const Texture& texture : shader.reflection().textures)
            if (texture.role == Texture::Role::Extra)
                take(bindings.set_texture(texture.name, (texture.name == "table" ? cube : input).view()));
        Image output(take(shader.output_shape(bindings)));
        CHECK(allocations_of([&](int frame) {
                  bindings.set_time(frame, frame / 25.0);
                  take(bindings.set_input(input.view()));
                  take(shader.run(bindings, output.view(), options));
              }) == 0);
    }
}

TEST_CASE("nor does one whose parameters change, one in place, or a map") {
    const Shader shader = take(compile(R"(sampler s; Texture2D before < string previous = "output"; >;
        float zoom; bool fades = true; float gain;
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 c = tex2D(s, uv * zoom);
            if (fades) c = lerp(c, before.Sample(s, uv), frac(shd_time));
            return gain * c * sin(uv.x * zoom);
        })"));
    Image picture({200, 120});
    Bindings bindings(shader);
    take(bindings.set_input(picture.view()));
    take(bindings.set("gain", "1 + sin(shd_time)"));
    CHECK(allocations_of([&](int frame) {
              take(bindings.set(shader.reflection().parameters[0], 0.52 + frame * 0.01));
              bindings.set_time(frame, frame / 25.0);
              take(shader.run(bindings, picture.view()));
          }) == 0);

    const Function scale = take(take(compile_script("float2 f(float2 x, float gain) { return x * gain; }")).find("f"));
    Bindings arguments(scale);
    std::vector<float> samples(100'000);
    CHECK(allocations_of([&](int frame) {
              const std::span part = std::span(samples).subspan(11'000 * frame);
              take(scale.map(arguments, {part, 0.5F}, {part}));
          }) == 0);
}

TEST_CASE("whichever allocation fails, the result is an error, and the same objects then work") {
    const std::string_view name = GENERATE("histeq", "gaussian_blur");
    const int64_t stride_of_failures = settings().programs / 32;  // a longer run leaves out fewer
    const Format format = name == "histeq" ? Format::Rgba : Format::Yuv420p;
    const Image input = random_picture({20, 6, format});
    const RunOptions options{.threads = 1};
    const Image wanted = filtered(take(compile_library(name)), input.view(), input.shape(), options);
    const auto fails_well = [](int64_t n, auto action) {
        failing_allocation = allocations + n;
        const auto result = action();
        const bool is_reached = failing_allocation.exchange(-1) < allocations;
        if (!result) REQUIRE(result.error().message == "out of memory");
        return is_reached;
    };
    int64_t n = 0;
    while (fails_well(n, [&] { return compile_library(name); })) n += 1 + n / stride_of_failures;
    CHECK(n > 100);

    n = 0;
    for (bool is_reached = true; is_reached; n += 1 + n / stride_of_failures) {
        const Shader shader = take(compile_library(name));
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        Image output(input.shape());
        is_reached = fails_well(n, [&] { return shader.run(bindings, output.view(), options); });
        take(shader.run(bindings, output.view(), options));
        INFO("allocation " << n);
        REQUIRE(same(output, wanted));
    }
    CHECK(n > 100);
}

TEST_CASE("10,000 cycles of compile, run and release do not grow memory") {
    const Image input({256, 128});
    const auto cycles = [&](int count) {
        for (int n = 0; n < count; ++n) {
            const std::string number = std::to_string(n);
            filtered(snippet("pixel * " + number), input.view(), input.shape());
            if (n % 10 != 0) continue;
            const Function add = take(take(compile_script("int f(int a) { return a + " + number + "; }")).find("f"));
            Bindings bindings(add);
            if (take(add.call(bindings, {1}))[0] != n + 1 || compile("wrong " + number)) FAIL("cycle " << n);
        }
        return memory_in_use();
    };
    const auto before = cycles(500);
    const auto after = cycles(10'000);
    // Allocators reserve addresses some MiB at a time. A page lost in each cycle would be 40 MiB.
    CHECK(after.first - before.first < 20 * 1024);
    CHECK(after.second - before.second < 512);  // 52 bytes a cycle
}

}  // namespace shd::test

#else

TEST_CASE("memory") { WARN("skipped: the tests of memory, since a sanitizer has its own allocator"); }

#endif
