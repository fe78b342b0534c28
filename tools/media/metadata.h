#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shd/image.hpp"

namespace shd::media {

/// The display that HDR pictures were graded on, in the units of SMPTE ST 2086.
struct MasteringDisplay {
    static constexpr int chromaticity_unit = 50000;
    static constexpr int luminance_unit = 10000;

    std::array<std::array<int, 2>, 4> chromaticities{};  ///< x and y of red, green, blue and white
    int64_t brightest = 0;
    int64_t darkest = 0;
};

/// In nits.
struct LightLevels {
    unsigned brightest_pixel = 0;
    unsigned brightest_frame = 0;
};

/// A record that only files of the type that it came in can hold, such as a PNG's text.
struct NativeRecord {
    enum Type : uint8_t { None, Png, Tiff, Exr, Dpx, Radiance };

    Type type = None;
    std::string key;
    std::string bytes;
    std::string name;  ///< for the warning; empty if it says only what every reader assumes
    bool affects_picture = false;
};

/// What rides with a frame and is no concern of a shader's. Empty strings and zeros mean that there is none.
struct Metadata {
    static constexpr int unspecified = 2;

    std::string profile{};        ///< ICC
    int primaries = unspecified;  ///< as numbered by ITU-T H.273
    int transfer = unspecified;
    std::optional<MasteringDisplay> display{};
    std::optional<LightLevels> light_levels{};
    double dpi = 0;  ///< across the narrower side of a pixel, which is the same after a turn

    std::string exif{};              ///< from its TIFF header on
    std::array<int, 2> exif_size{};  ///< of the picture that it came with
    std::string xmp{};
    std::string iptc{};
    std::string comment{};
    std::vector<NativeRecord> native{};

    bool has_records() const { return profile.size() + exif.size() + xmp.size() + iptc.size() + comment.size() > 0; }
    /// Whether a reader that assumes sRGB or BT.709 would show the wrong colours.
    bool has_unusual_colours() const;
    ColourSpace colours() const;
    /// Takes whatever they say.
    void say(const ColourSpace& colours);
    /// Without what does not affect the picture.
    Metadata stripped() const;
};

/// Dots an inch across and down, as files state it. With no unit, only their ratio counts.
struct Resolution {
    double across = 0;
    double down = 0;
    bool has_unit = true;

    static Resolution of(double dpi, std::array<int, 2> pixel_aspect);
    static Resolution per_metre(int64_t across, int64_t down);
    std::array<uint32_t, 2> dots_per_metre() const;

    bool is_given() const { return across > 0 && down > 0; }
    double dpi() const;
    std::array<int, 2> pixel_aspect() const;
};

}  // namespace shd::media
