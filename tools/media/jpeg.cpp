#include "media/jpeg.h"

#include <cmath>
#include <map>
#include <utility>

#include "media/bytes.h"
#include "media/failure.h"
#include "media/modules.h"
#include "media/stb.h"

namespace shd::media {
namespace {

using namespace std::string_view_literals;

enum Marker : uint8_t {
    Baseline = 0xC0,
    Progressive = 0xC2,
    HuffmanTables = 0xC4,
    LastFrameType = 0xCB,
    FirstRestart = 0xD0,
    StartOfImage = 0xD8,
    EndOfImage = 0xD9,
    App0 = 0xE0,
    App15 = 0xEF,
    Comment = 0xFE,
};

constexpr size_t jfif_unit = 7;  // after it come the two densities

/// What a JPEG holds besides its pixels.
struct Segments {
    Resolution resolution;
    std::map<std::string_view, std::string> records;  ///< the segments of each kind
    bool has_profile = false;
    bool is_cmyk = false;
    bool is_exotic = false;  ///< in a coding that stb lacks
    std::string_view index;  ///< of the pictures in a multi-picture file
    std::vector<Extra> unread;
    std::string_view trailer;

    explicit Segments(std::string_view rest) {
        for (size_t at = 0; (at = rest.find('\xFF')) != std::string::npos;) {
            const auto marker = static_cast<uint8_t>(big_endian(rest, at + 1, 1));
            rest.remove_prefix(std::min(at + (marker == 0xFF ? 1 : 2), rest.size()));
            if (marker == EndOfImage) trailer = std::exchange(rest, {});
            if (marker < Baseline || marker == 0xFF || (marker >= FirstRestart && marker <= EndOfImage)) continue;
            const std::string_view segment = rest.substr(0, big_endian(rest, 0, 2));
            if (segment.size() > 2) take(marker, segment.substr(2));
            rest.remove_prefix(segment.size());
        }
    }

    void take(uint8_t marker, std::string_view data) {
        const auto starts = [&](auto... names) { return (data.starts_with(names) || ...); };
        const auto keep = [&](std::string_view kind) {
            records[kind] += as_big_endian(0xFF00 | marker, 2) + as_big_endian(data.size() + 2, 2).append(data);
        };
        if (marker <= LastFrameType && marker != HuffmanTables) {
            is_exotic = marker > Progressive || data[0] != 8;
            is_cmyk = big_endian(data, 5, 1) == 4;
        } else if (marker == Comment) {
            keep("comment");
        } else if (marker < App0 || marker > App15) {
            return;
        } else if (starts("JFIF\0"sv)) {
            const uint64_t unit = big_endian(data, jfif_unit, 1);
            const auto density = [&](size_t at) {
                return static_cast<double>(big_endian(data, jfif_unit + at, 2)) * (unit == 2 ? 2.54 : 1);
            };
            resolution = {.across = density(1), .down = density(3), .has_unit = unit != 0};
        } else if (starts("Exif", "http://ns.adobe.com/xap/", "ICC_PROFILE", "Photoshop")) {
            keep(data.substr(0, 4));
            has_profile |= starts("ICC_PROFILE");
            if (starts("Photoshop") && contains(data, "8BIM\x07\xD0")) unread.push_back({"the Photoshop paths"});
        } else if (starts("MPF")) {
            index = data;
        } else if (!starts("JFXX", "Adobe", "AVI1", "Ducky")) {  // a thumbnail, and the encoder's settings
            unread.push_back({.name = fmt::format("the private data in the JPEG's APP{} segment", marker - App0),
                              .is_metadata = true});
        }
    }

    /// Cameras and phones put a preview, a gain map, a second view or a short video after the picture.
    std::optional<Extra> trailing() const {
        if (contains(trailer, "ftypmp4") || contains(trailer, "ftypiso") || contains(trailer, "ftypqt"))
            return Extra{"the video of the motion photo", true};
        if (trailer.find_first_not_of("\0\xFF\r\n "sv) == std::string::npos) return std::nullopt;  // padding
        if (!contains(trailer, jpeg_signature))
            return Extra{.name = "the private data after the JPEG's end", .is_metadata = true};
        if (contains(trailer, "hdrgm") || contains(trailer, "hdrgainmap") || contains(trailer, "21496"))
            return Extra{"the HDR gain map"};
        return has_only_previews() ? std::nullopt : std::optional(Extra{"the pictures after the first", true});
    }

    /// The index is a TIFF directory, whose tag B002 has 16 bytes for each picture. They start with its type.
    bool has_only_previews() const {
        const std::string_view tiff = index.substr(std::min<size_t>(index.size(), 4));
        const auto number = std::bind_front(tiff.starts_with("II") ? little_endian : big_endian, tiff);
        const size_t tag = tiff.find(tiff.starts_with("II") ? "\x02\xB0" : "\xB0\x02");
        if (tag == std::string::npos) return false;
        for (size_t at = 16; at < number(tag + 4, 4); at += 16)
            if ((number(number(tag + 8, 4) + at, 4) >> 16 & 0xFF) != 1) return false;
        return true;
    }
};

}  // namespace

std::unique_ptr<Source> open_jpeg(const PictureFile& file) {
    const Segments segments(file.bytes);
    // Inks become the right colours only through their profile.
    const bool needs_vips = segments.is_exotic || (segments.is_cmyk && segments.has_profile);
    Frame picture = needs_vips ? codecs_for(file.name).decode_jpeg(file) : decode_with_stb(file);
    if (segments.is_cmyk) tell("note", "the input's CMYK colours become sRGB");
    std::vector<std::string> parts;
    for (const auto& [kind, bytes] : segments.records) parts.push_back("\xFF\xD8" + bytes + "\xFF\xD9");
    if (!parts.empty()) records_for(file.name).extract({parts.begin(), parts.end()}, picture);
    if (segments.is_cmyk) picture.description.metadata.profile.clear();
    if (segments.resolution.has_unit || picture.description.metadata.dpi == 0)
        set_resolution(picture, segments.resolution);
    std::vector<Extra>& unread = picture.description.unread;
    unread.insert(unread.end(), segments.unread.begin(), segments.unread.end());
    if (const std::optional<Extra> extra = segments.trailing()) unread.push_back(*extra);
    return still(std::move(picture));
}

std::string encode_jpeg(const Page& page, int quality) {
    std::string file = encode_with_stb(page.view, ".jpg", quality);
    const Resolution resolution = page.resolution();
    if (!resolution.is_given()) return file;
    const auto density = [](double dots) { return as_big_endian(std::clamp(std::lround(dots), 1L, 65535L), 2); };
    return file.replace(
        file.find("JFIF") + jfif_unit, 5,
        as_big_endian(resolution.has_unit ? 1 : 0, 1) + density(resolution.across) + density(resolution.down));
}

}  // namespace shd::media
