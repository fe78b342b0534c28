#include "media/metadata.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace shd::media {
namespace {

constexpr double inch = 0.0254;

}  // namespace

bool Metadata::has_unusual_colours() const {
    // Those of sRGB, and of standard and high definition television.
    static const std::set<int> usual_primaries{0, 1, unspecified, 5, 6, 7};
    static const std::set<int> usual_transfers{0, 1, unspecified, 4, 5, 6, 7, 13, 14, 15};
    return !usual_primaries.contains(primaries) || !usual_transfers.contains(transfer);
}

ColourSpace Metadata::colours() const {
    const auto number = [](int tag) {
        return tag == 0 || tag == 3 || tag > UINT8_MAX ? unspecified : tag;
    };  // reserved
    const double brightest = light_levels && light_levels->brightest_pixel > 0 ? light_levels->brightest_pixel
                             : display ? static_cast<double>(display->brightest) / MasteringDisplay::luminance_unit
                                       : 0;
    return {static_cast<Transfer>(number(transfer)), static_cast<Primaries>(number(primaries)),
            static_cast<float>(std::max(brightest, 0.0))};
}

void Metadata::say(const ColourSpace& colours) {
    if (colours.transfer != Transfer::Unspecified) transfer = static_cast<int>(colours.transfer);
    if (colours.primaries != Primaries::Unspecified) primaries = static_cast<int>(colours.primaries);
}

Metadata Metadata::stripped() const {
    Metadata kept = *this;
    kept.exif = kept.xmp = kept.iptc = kept.comment = "";
    std::erase_if(kept.native, [](const NativeRecord& record) { return !record.affects_picture; });
    return kept;
}

Resolution Resolution::of(double dpi, std::array<int, 2> pixel_aspect) {
    const auto [width, height] = pixel_aspect;
    if (dpi == 0 && width == height) return {};
    if (dpi == 0) return {.across = 1.0 * height, .down = 1.0 * width, .has_unit = false};
    const double narrower = std::min(width, height);
    return {.across = dpi * narrower / width, .down = dpi * narrower / height};
}

/// 300 dpi is stored as 11811 dots a metre, and must not come back as 299.9994.
Resolution Resolution::per_metre(int64_t across, int64_t down) {
    const auto per_inch = [](int64_t dots) {
        const double exact = static_cast<double>(dots) * inch;
        return std::fabs(exact - std::round(exact)) < inch ? std::round(exact) : exact;
    };
    return {.across = per_inch(across), .down = per_inch(down)};
}

std::array<uint32_t, 2> Resolution::dots_per_metre() const {
    const auto dots = [&](double number) {
        return static_cast<uint32_t>(std::llround(number / (has_unit ? inch : 1)));
    };
    return {dots(across), dots(down)};
}

double Resolution::dpi() const { return is_given() && has_unit ? std::max(across, down) : 0; }

/// The simplest fraction that is as near as the rounding in files allows.
std::array<int, 2> Resolution::pixel_aspect() const {
    constexpr int largest_term = 1000;
    for (int height = 1; is_given() && height <= largest_term; ++height) {
        const double width = height * down / across;
        if (width < largest_term * height && std::fabs(width - std::round(width)) < width / (2 * largest_term))
            return {static_cast<int>(std::lround(width)), height};
    }
    return {1, 1};
}

}  // namespace shd::media
