#pragma once

#include "hosts/mpv_file.h"

namespace shd::mpv {

using Pair = std::array<double, 2>;

inline std::string pair_text(const Pair& pair) {
    return fmt::format("vec2({}, {})", float_text(pair[0]), float_text(pair[1]));
}

/// A texture, as some pass has left it.
struct Plane {
    size_t slot = 0;
    Pair size{1, 1};
    int components = 4;
    Pair offset{};  ///< in texels: what is added to a place in the picture, to read it here
};

struct Step {
    const File* file = nullptr;
    const Hook* hook = nullptr;
    std::string expression{};  ///< the player's own work, if there is no hook
    std::vector<std::pair<std::string_view, Plane>> bound{};
    Plane result{};
    Pair shift{};  ///< of the place in the hooked texture
    Plane hooked{};
};

/// What the player would do with one input and one output.
struct Plan {
    /// Each is a target. A name that is saved again at the same size keeps its slot.
    std::vector<std::pair<std::string_view, Pair>> slots;
    std::vector<Step> steps;  ///< the last draws the output
    bool sees_yuv = false;
    bool computes_alpha = false;
    Pair size_before_scaler{};
    size_t enlargements = 0;
    std::vector<std::pair<const Hook*, std::string>> skipped;  ///< with the reason
};

/// Whether a pass needs the planes of YUV.
bool needs_planes(std::span<const File> files);

Plan make_plan(std::span<const File> files, const Shape& input, Pair output, syntax::Diagnostics& diagnostics);

}  // namespace shd::mpv
