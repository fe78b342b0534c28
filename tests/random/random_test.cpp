#include <tbb/global_control.h>

#include "random/trial.h"
#include "support/catch.h"
#include "support/settings.h"

namespace shd::test {
namespace {

using passes::Level;

template <class Number> std::span<const Number> numbers_of(const Image& image) {
    return {reinterpret_cast<const Number*>(image.bytes().data()), image.bytes().size() / sizeof(Number)};
}

void compare_bits(Trial& trial, Way way, const std::vector<std::byte>& wanted, int threads) {
    INFO(way.name() << ", " << threads << " threads");
    CHECK(difference(trial.run(way, GuardedImage::AtStart, 1), wanted, "byte", std::equal_to{}) == no_difference);
    CHECK(difference(trial.run(way, GuardedImage::AtEnd, threads), wanted, "byte", std::equal_to{}) == no_difference);
}

/// The inexact rewrites change the IR that both sides of `compare_bits` run, so they are judged by distance.
void compare_values(Trial& trial, Way way) {
    INFO(way.name() << " against the unoptimised values");
    const Format format = trial.target().format;
    if (format == Format::Rgba || format == Format::RgbaF32) {
        constexpr float slack = 0.05F;  // in codes
        const Image exact = trial.draw({}, Format::RgbaF32);
        const Image fast = trial.draw(way, format);
        const auto is_rounded = [](uint8_t code, float x) {
            return std::fabs(static_cast<float>(code) - std::clamp(x, 0.0F, 1.0F) * 255) <= 0.5F + slack;
        };
        const auto is_near = [](float a, float b) { return std::fabs(a - b) * 255 <= slack * (1 + std::fabs(b)); };
        CHECK((format == Format::Rgba
                   ? difference(numbers_of<uint8_t>(fast), numbers_of<float>(exact), "byte", is_rounded)
                   : difference(numbers_of<float>(fast), numbers_of<float>(exact), "float", is_near)) == no_difference);
    } else if (traits_of(format).depth == 8) {
        CHECK(difference(numbers_of<uint8_t>(trial.draw(way, format)), numbers_of<uint8_t>(trial.draw({}, format)),
                         "byte", [](int a, int b) { return std::abs(a - b) <= 1; }) == no_difference);
    }
}

void compare_backends(Trial& trial, uint32_t seed, int threads) {
    const std::vector<std::byte> reference = trial.run({}, GuardedImage::AtEnd, 1);
    add_digest("shader", seed, trial.describe() + trial.shader().text, std::as_bytes(std::span(reference)));
    for (const Way way : every_backend(Level::Precise)) compare_bits(trial, way, reference, threads);

    std::array<std::vector<std::byte>, 2> interpreted;  // without and with fused multiplications
    for (const Way way : every_backend(Level::Fast)) {
        if (way.is_interpreted()) continue;
        std::vector<std::byte>& wanted = interpreted[way.backend->machine.has_fused_multiply_add ? 1 : 0];
        if (wanted.empty()) {
            wanted = trial.run(way.interpreted(), GuardedImage::AtStart, 1);
            if (trial.shader().is_continuous) compare_values(trial, way);
        }
        compare_bits(trial, way, wanted, threads);
    }
}

void compare_fast(Trial& trial, Way way) {
    compare_bits(trial, way, trial.run(way.interpreted(), GuardedImage::AtStart, 1), 1);
    if (trial.shader().is_continuous) compare_values(trial, way);
}

}  // namespace

TEST_CASE("random shaders give the interpreter's bits on every instruction set", "[random]") {
    constexpr int most_threads = 4;
    const tbb::global_control even_on_fewer_cores(tbb::global_control::max_allowed_parallelism, most_threads);
    for (uint32_t seed = settings().first_seed; seed < settings().first_seed + settings().programs; ++seed) {
        Trial trial(seed);
        INFO("seed " << seed << ", " << trial.describe()
                     << (settings().programs == 1 ? "\n" + trial.shader().text : ""));
        CHECK_NOTHROW(compare_backends(trial, seed, 1 + static_cast<int>(seed % most_threads)));
    }
}

TEST_CASE("random shaders give the interpreter's results on OpenCL", "[opencl][generated]") {
    const std::optional<Way> fast = opencl_way(Level::Fast);
    constexpr uint32_t fewer = 20;  // a driver takes that much longer to build one
    for (uint32_t n = 0; fast && n * fewer < settings().programs; ++n) {
        Trial trial(settings().first_seed + n);
        INFO("seed " << settings().first_seed + n << ", " << trial.describe()
                     << (settings().programs == 1 ? "\n" + trial.shader().text : ""));
        CHECK_NOTHROW(compare_bits(trial, {Level::Precise, fast->backend, fast->backend_name},
                                   trial.run({}, GuardedImage::AtEnd, 1), 2));
        CHECK_NOTHROW(compare_fast(trial, *fast));
    }
}

}  // namespace shd::test
