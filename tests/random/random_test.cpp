#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "random/generator.h"
#include "support/render.h"
#include "support/settings.h"

namespace shd::test {
namespace {

/// The pictures for one seed, and a shader to run on them.
class Trial {
public:
    explicit Trial(uint32_t seed)
        : random_(seed),
          source_(random_shader(seed)),
          target_(any_shape(is_tidy_ ? 16 * (2 + below(8)) : 1 + static_cast<int>(seed % 70))),
          input_(any_input()) {
        for (const std::span<std::byte> plane : input_.planes()) fill(plane);
        if (std::ifstream file{settings().shader_file}) std::getline(file, source_, '\0');
    }

    const std::string& source() const { return source_; }

    std::string shapes() const {
        const Shape& input = input_.view().shape;
        return fmt::format("{}x{} {} to {}x{} {}", input.width, input.height, name_of(input.format), target_.width,
                           target_.height, name_of(target_.format));
    }

    std::vector<std::byte> run(Way way) {
        const GuardedImage output(target_, any_edge(), target_.format == Format::Sand128 ? 2 * padding_ : padding_);
        render(source_, way, input_.view(), output.view(), {.threads = 1, .chroma = chroma_});
        return output.bytes();
    }

private:
    int below(int count) { return static_cast<int>(random_() % count); }
    GuardedImage::Edge any_edge() { return static_cast<GuardedImage::Edge>(below(2)); }

    Shape any_shape(int width) {
        const std::vector<Format> formats = all_formats();
        const Format usual = below(4) == 0 ? Format::Gray : is_tidy_ || below(2) == 0 ? Format::Rgba : Format::RgbaF32;
        const int height = 1 + below(is_tidy_ || below(8) == 0 ? 40 : 7);
        const Format format = below(2) == 0 ? formats[random_() % formats.size()] : usual;
        const Tags tags{static_cast<Matrix>(below(3)), static_cast<Range>(below(2)), static_cast<Siting>(below(6)),
                        static_cast<Scan>(below(2))};
        return {width, height, format, tags};
    }

    GuardedImage any_input() {
        Shape shape = any_shape(below(8) == 0 ? 16 * (2 + below(4)) : 1 + below(90));
        if (below(3) != 0) std::tie(shape.width, shape.height) = std::pair(target_.width, target_.height);
        const GuardedImage::Edge edge = any_edge();
        if (is_tidy_) {
            shape = target_;
            if (below(2) == 0) std::swap(shape.width, shape.height);
            return {shape, edge, 0};
        }
        const auto padding = static_cast<size_t>(below(2) == 0 ? 0 : below(9));
        if (shape.format == Format::Sand128) return {shape, edge, 2 * padding};
        return {shape, edge, padding, below(4) == 0};
    }

    /// Read as floats, most are from 0 to 1 and the rest are anything.
    void fill(std::span<std::byte> plane) {
        for (std::byte& byte : plane) byte = static_cast<std::byte>(random_());
        if (name_of(input_.view().shape.format).find("f32") == std::string_view::npos) return;
        for (size_t at = 0; at + sizeof(float) <= plane.size(); at += sizeof(float)) {
            const std::array choices{std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(),
                                     -0.0F, 1e-40F};
            const float value = below(16) == 0 ? choices[below(4)] : static_cast<float>(below(1000)) / 999;
            if (below(16) != 0) std::memcpy(&plane[at], &value, sizeof value);
        }
    }

    std::mt19937 random_;
    std::string source_;
    bool is_tidy_ = below(6) == 0;  ///< one format and whole cache lines, which some fast paths need
    Shape target_;
    size_t padding_ = below(2) == 0 ? 0 : below(9);
    Filter chroma_ = static_cast<Filter>(below(2));  ///< the default would depend on which reads are optimised away
    GuardedImage input_;
};

const std::string no_difference;

std::string difference(const std::vector<std::byte>& got, const std::vector<std::byte>& wanted) {
    const auto [a, b] = std::mismatch(got.begin(), got.end(), wanted.begin());
    return a == got.end() ? no_difference
                          : fmt::format("byte {} is {}, not {}", a - got.begin(), std::to_integer<int>(*a),
                                        std::to_integer<int>(*b));
}

}  // namespace

TEST_CASE("random shaders give the interpreter's bits on every instruction set", "[random]") {
    const auto latest = std::filesystem::temp_directory_path() / fmt::format("shd-random-{}.hlsl", getpid());
    for (uint32_t seed = settings().first_seed; seed < settings().first_seed + settings().programs; ++seed) {
        Trial trial(seed);
        std::ofstream(latest) << trial.source();
        INFO(trial.shapes() << ", seed " << seed << ", whose shader is in " << latest);
        const std::vector<std::byte> reference = trial.run({});
        for (const Way way : every_engine(passes::Level::Precise)) {
            INFO(way.name());
            REQUIRE(difference(trial.run(way), reference) == no_difference);
        }
        for (const Way way : every_engine(passes::Level::Fast)) {
            INFO(way.name());
            const Way interpreted{way.level, {std::nullopt, way.engine.fuses}};
            if (way.engine.isa) REQUIRE(difference(trial.run(way), trial.run(interpreted)) == no_difference);
        }
    }
    std::filesystem::remove(latest);
}

}  // namespace shd::test
