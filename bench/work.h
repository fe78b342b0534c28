#pragma once

#include "shd/shd.hpp"
#include "timing.h"

namespace shd::bench {

constexpr int width = 1920;
constexpr int height = 1080;

/// What every implementation of a piece of work agrees on.
constexpr std::array<float, 3> gray_weights{0.30F, 0.59F, 0.11F};
constexpr std::array<std::array<float, 4>, 3> ycbcr_matrix{
    {{0.299F, 0.587F, 0.114F, 0}, {-0.168736F, -0.331264F, 0.5F, 128}, {0.5F, -0.418688F, -0.081312F, 128}}};
constexpr std::array<float, 3> key_colour{60, 140, 50};
constexpr float key_similarity = 0.15F;
constexpr float key_blend = 0.2F;
constexpr float gamma_exponent = 1 / 2.2F;
constexpr float rotation_sine = 0.17364818F;  // 10 degrees
constexpr float rotation_cosine = 0.98480775F;
constexpr int mandelbrot_steps = 64;
/// From limited-range BT.709 codes to 8-bit RGB, with black and neutral chroma taken off.
constexpr float luma_gain = 255.0F / 219;
constexpr std::array<std::array<float, 2>, 3> chroma_gains{{{0, 1.792741F}, {-0.213249F, -0.532909F}, {2.112402F, 0}}};

enum class Kind : uint8_t {
    Gray,
    Matrix,
    Key,
    Gamma,
    Sharpen,
    Upscale,
    Rotate,
    Mandelbrot,
    Yuv420ToRgba,
    V210ToRgba,
    Transpose,
    Histeq,
    MatrixOnYuv,
    // The rest have their formulas in `formulas.cpp`.
    Bicubic,
    Lanczos,
    Blur,
    SharpenPlanes,
    Overlay,
    Convert,
    Mirror,
    Gain,
    Blend,
    Smooth,
    Lut,
    Tonemap,
    Deinterlace,
};

constexpr Shape logo_shape{320, 180};
constexpr std::array logo_position{100, 60};
constexpr float gain = 1.1F;
constexpr float blend_share = 0.3F;
constexpr int lut_side = 33;

struct Work {
    std::string name{};
    Kind kind{};
    std::string shader;  ///< source, or a name in the library
    Shape input{width, height};
    Shape output{width, height};
    std::vector<std::pair<std::string, std::string>> parameters{};
    std::vector<std::string> later_links{};
    std::optional<Filter> chroma = Filter::Point;  ///< as the peers have it
    double sigma = 0;
    std::optional<Shape> second{};  ///< of the texture `top`, or `table`
    /// In codes, between any sample of ours and the formula. Without it, only the mean is checked, as for the peers.
    std::optional<int> largest_error{};
    Space space = Space::Rgb;  ///< of a shader that is not the library's
    /// Peers round and filter in their own ways, by up to this many codes on average.
    double largest_mean_error = 2;
};

std::vector<Work> all_work();

/// A pixel shader from its globals and the body of `main`, which starts with the input's pixel in `c`.
std::string filter(const std::string& globals, const std::string& body);

/// Added to the sample picture, so that nobody gains from flat areas.
constexpr const char* grain = "pixel.rgb + (frac(sin(dot(xy, float2(12.1, 78.7))) * 4375.5) - 0.5) * 0.03";

Image input_for(const Shape& shape);
/// Another picture than that, and see-through if its format can be. One of floats is a LUT.
Image second_for(const Shape& shape);

/// shd at a piece of work, compiled and ready.
class Filtering {
public:
    Filtering(const Work& work, const ImageView& input, Backend backend = Backend::Auto, int threads = 1,
              const ImageView& second = {});

    void run(const MutableImageView& output);
    Bindings& bindings() { return bindings_; }

private:
    RunOptions options_;
    Shader shader_;
    Bindings bindings_;
};

/// A `memcpy` of a frame.
Runner copier(const Shape& shape);

/// The frames that one implementation works on. They have no gaps.
struct Frames {
    Kind kind;
    ImageView in;
    MutableImageView out;
    ImageView second{};
    double sigma = 0;
    bool is_held_to_avx2 = false;

    template <class T = uint8_t> const T* source(int plane = 0) const {
        return reinterpret_cast<const T*>(in.planes[plane].data);
    }
    template <class T = uint8_t> T* target(int plane = 0) const { return reinterpret_cast<T*>(out.planes[plane].data); }
    int source_stride(int plane = 0) const { return static_cast<int>(in.planes[plane].stride); }
    int target_stride(int plane = 0) const { return static_cast<int>(out.planes[plane].stride); }
};

/// Defining one of these enters a peer. `prepare` does all that need not be done for each frame.
struct Peer {
    Peer(std::string_view own_name, Runner (*own_prepare)(const Frames&)) : name(own_name), prepare(own_prepare) {
        all().push_back(this);
    }

    static std::vector<const Peer*>& all() {
        static std::vector<const Peer*> peers;
        return peers;
    }

    std::string_view name;
    Runner (*prepare)(const Frames&);
};

/// Plain loops, which are also the reference for the work that they do.
Runner prepare_loops(const Frames& frames);
/// The reference for all other work, in doubles.
void apply_formula(const Frames& frames);

/// From the highest power down.
constexpr std::array<float, 6> polynomial{0.02F, -0.11F, 0.35F, -0.6F, 1.3F, 0.04F};
void cpp_polynomial(std::span<const float> in, std::span<float> out);

}  // namespace shd::bench
