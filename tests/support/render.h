#pragma once

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend.h"
#include "passes/pipeline.h"
#include "shd/shd.hpp"
#include "support/take.h"

namespace shd::test {

/// A way to compile and run a shader.
struct Way {
    passes::Level level = passes::Level::None;
    const jit::Backend* backend = &jit::interpreter();

    std::string_view backend_name = "interp";

    std::string name() const;
    bool is_interpreted() const { return backend_name == "interp"; }
    /// The interpreter, with the very arithmetic that this way's back end has.
    Way interpreted() const;
};

/// The interpreter and each instruction set that this processor has.
std::vector<Way> every_backend(passes::Level level);

/// The first OpenCL device. If there is none, this says that the test is skipped.
std::optional<Way> opencl_way(passes::Level level);

/// The reference, and then every back end at both levels of optimisation.
std::vector<Way> every_way();

using Pixel = std::array<float, 4>;

/// A picture of floats.
struct Picture {
    int width = 0;
    int height = 0;
    std::vector<Pixel> pixels;

    Picture(int columns, int rows, const std::function<Pixel(int x, int y)>& formula = {});
    const Pixel& at(int x, int y) const { return pixels[size_t{1} * y * width + x]; }
    MutableImageView view();
    ImageView view() const { return const_cast<Picture*>(this)->view(); }
};

/// Numbers from 0 to 1 that are the same on each run.
Picture noise(int width, int height);

/// Runs `source` on an optional input. Errors are thrown.
void render(const std::string& source, Way way, const std::optional<ImageView>& input, const MutableImageView& output,
            const RunOptions& options = {.threads = 1});

/// Runs an expression or statements, as `shdc run -e` does, giving a picture of the input's size.
Picture filter(const std::string& snippet, Way way, const Picture& input);

/// A frame that touches an unreadable page at one end, so that a stray access is a crash.
class GuardedImage {
public:
    enum Edge : uint8_t { AtStart, AtEnd };

    /// `padding` bytes follow each row. An upside-down frame has negative strides.
    GuardedImage(const Shape& shape, Edge edge, size_t padding = 0, bool is_upside_down = false);

    const MutableImageView& view() const { return view_; }

    /// With the padding.
    std::vector<std::span<std::byte>> planes() const { return planes_; }
    std::vector<std::byte> bytes() const;

private:
    std::vector<std::shared_ptr<std::byte>> mappings_;
    std::vector<std::span<std::byte>> planes_;
    MutableImageView view_;
};

}  // namespace shd::test
