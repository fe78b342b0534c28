// EXIF, XMP and IPTC, through Exiv2. Between reading and writing they are kept as bytes, without what a filter makes
// false: thumbnails, the orientation, and the layout of the file that they came in.
#include <exiv2/exiv2.hpp>
#include <mutex>
#include <regex>
#include <set>
#include <utility>

#include "media/bytes.h"
#include "media/failure.h"
#include "media/jpeg.h"
#include "media/modules.h"
#include "media/records/profiles.h"

namespace shd::media {
namespace {

using namespace std::string_view_literals;

std::mutex exiv2_mutex;  // its XMP parser is not for several threads

const Exiv2::byte* start_of(std::string_view bytes) { return reinterpret_cast<const Exiv2::byte*>(bytes.data()); }
uint32_t size_of(std::string_view bytes) { return static_cast<uint32_t>(bytes.size()); }

#if EXIV2_TEST_VERSION(0, 28, 0)
std::string text_of(const Exiv2::DataBuf& buffer) { return {buffer.cbegin(), buffer.cend()}; }
std::string profile_of(Exiv2::Image& image) { return text_of(image.iccProfile()); }
void set_profile(Exiv2::Image& image, std::string_view profile) {
    image.setIccProfile({start_of(profile), profile.size()}, false);
}
#else
std::string text_of(const Exiv2::DataBuf& buffer) { return {buffer.pData_, buffer.pData_ + buffer.size_}; }
std::string profile_of(Exiv2::Image& image) { return text_of(*image.iccProfile()); }
void set_profile(Exiv2::Image& image, std::string_view profile) {
    Exiv2::DataBuf buffer(start_of(profile), size_of(profile));
    image.setIccProfile(buffer, false);
}
#endif

/// Returns whether there were any.
template <class Data> bool erase_keys(Data& data, const std::regex& pattern) {
    const auto count = data.count();
    for (auto at = data.begin(); at != data.end();)
        at = std::regex_search(at->key(), pattern) ? data.erase(at) : std::next(at);
    return data.count() < count;
}

struct Exif {
    Exiv2::ExifData tags;
    Exiv2::ByteOrder order = Exiv2::littleEndian;  ///< some makers' notes are right only in their own

    /// Files differ in what they put before the TIFF header.
    static Exif parse(std::string_view bytes) {
        Exif exif;
        bytes.remove_prefix(std::min({bytes.find("II*\0"sv), bytes.find("MM\0*"sv), bytes.size()}));
        if (!bytes.empty()) exif.order = Exiv2::ExifParser::decode(exif.tags, start_of(bytes), size_of(bytes));
        return exif;
    }

    std::string bytes() {
        Exiv2::Blob blob;
        if (!tags.empty()) Exiv2::ExifParser::encode(blob, order, tags);
        return {blob.begin(), blob.end()};
    }

    double number(const char* key) const {
        const auto found = tags.findKey(Exiv2::ExifKey(key));
        if (found == tags.end() || found->count() == 0) return 0;
        const auto [numerator, denominator] = found->toRational();
        return denominator == 0 ? 0 : static_cast<double>(numerator) / denominator;
    }
};

/// Leaves the packet as it is unless `edit` says that it changed something. Returns whether it could be parsed.
bool edit_xmp(std::string& packet, const std::function<bool(Exiv2::XmpData&)>& edit) {
    Exiv2::XmpData data;
    if (packet.empty()) return true;
    if (Exiv2::XmpParser::decode(data, packet) != 0) return false;
    if (edit(data)) Exiv2::XmpParser::encode(packet, data);
    return true;
}

void take_exif(Exif exif, Frame& picture) {
    static const std::regex made_false(
        R"(Thumbnail|Preview|^Exif\.(SubImage|SubThumb|Image[23]|MpfInfo)|^Exif\.Image\.()"
        "(New)?SubfileType|Image(Width|Length)|BitsPerSample|Sample(Format|sPerPixel)|"
        "S?M(in|ax)SampleValue|ExtraSamples|Compression|Predictor|PhotometricInterpretation|PlanarConfiguration|"
        "FillOrder|"
        "ColorMap|T[46]Options|(Strip|Tile|JPEG|YCbCr|Ink).*|RowsPerStrip|ReferenceBlackWhite|SubIFDs|PageNumber|"
        "Orientation|[XY]Resolution|ResolutionUnit|XMLPacket|IPTCNAA|InterColorProfile|ImageResources|0x935c)$");
    Description& description = picture.description;
    description.turn = turn_for_orientation(std::lround(exif.number("Exif.Image.Orientation")));
    const double unit = exif.number("Exif.Image.ResolutionUnit");
    const double scale = unit == 3 ? 2.54 : 1;
    set_resolution(picture, {.across = scale * exif.number("Exif.Image.XResolution"),
                             .down = scale * exif.number("Exif.Image.YResolution"),
                             .has_unit = unit != 1});
    erase_keys(exif.tags, made_false);
    description.metadata.exif_size = {picture.view.shape.width, picture.view.shape.height};
    description.metadata.exif = exif.bytes();
    // A maker's note that Exiv2 cannot take apart may hide a preview too.
    if (contains(description.metadata.exif, "\xFF\xD8\xFF\xDB") ||
        contains(description.metadata.exif, "\xFF\xD8\xFF\xE0")) {
        erase_keys(exif.tags, std::regex(R"(^Exif\.(?!Image\.|Photo\.|GPSInfo\.|Iop\.)|MakerNote)"));
        description.metadata.exif = exif.bytes();
        description.unread.push_back({"the camera maker's notes, which hold a preview"});
    }
}

/// What cannot be parsed may hide a thumbnail, so it goes.
void take_xmp(Description& description) {
    std::string& packet = description.metadata.xmp;
    packet.erase(packet.find_last_not_of('\0') + 1);
    const bool is_whole = edit_xmp(packet, [&](Exiv2::XmpData& data) {
        static const std::regex other_pictures(
            R"(Thumbnails|HasExtendedXMP|MotionPhoto|MicroVideo|^Xmp\.(GImage|GDepth|hdrgm|G?Container)\.)");
        static const std::regex orientation(R"(^Xmp\.tiff\.Orientation)");
        const bool was_turned = description.turn != upright && erase_keys(data, orientation);
        return erase_keys(data, other_pictures) || was_turned;
    });
    if (is_whole) return;
    packet.clear();
    description.unread.push_back({.name = "the XMP data, which is damaged", .is_metadata = true});
}

/// The picture is whole, so damage to its records is only a loss. Returns whether there was none.
bool forgiving(Frame& picture, const std::function<void()>& read) {
    try {
        read();
        return true;
    } catch (const std::exception&) {
        picture.description.unread.push_back({"a damaged part of the input's metadata"});
        return false;
    }
}

void extract(const std::vector<std::string_view>& files, Frame& picture) {
    const std::scoped_lock lock(exiv2_mutex);
    Metadata& metadata = picture.description.metadata;
    for (const std::string_view file : files)
        forgiving(picture, [&] {
            const auto image = Exiv2::ImageFactory::open(start_of(file), size_of(file));
            // It keeps what came before the damage, and may keep a profile that it has refused.
            const bool is_whole = forgiving(picture, [&] { image->readMetadata(); });
            if (image->iccProfileDefined() && is_whole) metadata.profile = profile_of(*image);
            if (!image->xmpPacket().empty()) metadata.xmp = image->xmpPacket();
            if (file.starts_with(jpeg_signature)) metadata.comment += image->comment();
            erase_keys(image->iptcData(), std::regex("Preview"));
            if (!image->iptcData().empty()) metadata.iptc = text_of(Exiv2::IptcParser::encode(image->iptcData()));
            const bool is_big_endian = image->byteOrder() == Exiv2::bigEndian;
            if (!image->exifData().empty())
                take_exif({image->exifData(), is_big_endian ? Exiv2::bigEndian : Exiv2::littleEndian}, picture);
        });
    take_xmp(picture.description);
}

void interpret(Frame& picture) {
    const std::scoped_lock lock(exiv2_mutex);
    forgiving(picture, [&] { take_exif(Exif::parse(std::exchange(picture.description.metadata.exif, {})), picture); });
    take_xmp(picture.description);
}

/// GeoTIFF ties pixels to places, and a new size does not tell whether they were scaled, cropped or turned.
void drop_places(Exiv2::ExifData& tags) {
    static const std::set<uint16_t> geotiff{33550, 33922, 34264, 34735, 34736, 34737, 50844};
    const auto count = tags.count();
    for (auto at = tags.begin(); at != tags.end();)
        at = at->groupName() == "Image" && geotiff.contains(at->tag()) ? tags.erase(at) : std::next(at);
    if (tags.count() < count)
        tell("warning", "the input's GeoTIFF position does not fit the new size, and is left out");
}

void update(Metadata& metadata, const Page& page, bool needs_exif) {
    const std::scoped_lock lock(exiv2_mutex);
    const Shape& shape = page.view.shape;
    if (!metadata.profile.empty()) {
        metadata.profile = profile_for_model(metadata.profile, page.channels.model == Traits::Gray);
        if (metadata.profile.empty())
            tell("warning", "the input's ICC profile does not fit the output, and is left out");
    }

    Exif exif = Exif::parse(metadata.exif);
    if (metadata.exif_size != std::array{shape.width, shape.height}) drop_places(exif.tags);
    for (const auto& [key, side] :
         {std::pair("Exif.Photo.PixelXDimension", shape.width), {"Exif.Photo.PixelYDimension", shape.height}})
        if (exif.number(key) != 0) exif.tags[key] = static_cast<uint32_t>(side);
    if (const Resolution resolution = page.resolution(); resolution.is_given() && (needs_exif || !exif.tags.empty())) {
        const auto fraction = [](double dots) {
            const uint32_t parts = dots == std::round(dots) ? 1 : 1000;
            return Exiv2::URational(static_cast<uint32_t>(std::llround(dots * parts)), parts);
        };
        exif.tags["Exif.Image.XResolution"] = fraction(resolution.across);
        exif.tags["Exif.Image.YResolution"] = fraction(resolution.down);
        exif.tags["Exif.Image.ResolutionUnit"] = static_cast<uint16_t>(resolution.has_unit ? 2 : 1);
    }
    metadata.exif = exif.bytes();

    edit_xmp(metadata.xmp, [&](Exiv2::XmpData& data) {
        bool is_changed = false;
        for (const auto& [key, side] : {std::pair("Xmp.exif.PixelXDimension", shape.width),
                                        {"Xmp.tiff.ImageWidth", shape.width},
                                        {"Xmp.exif.PixelYDimension", shape.height},
                                        {"Xmp.tiff.ImageLength", shape.height}}) {
            const auto found = data.findKey(Exiv2::XmpKey(key));
            if (found == data.end() || found->toString() == std::to_string(side)) continue;
            *found = std::to_string(side);
            is_changed = true;
        }
        return is_changed;
    });
}

void embed(std::string& file, const Metadata& metadata, const Losses& losses) {
    const std::scoped_lock lock(exiv2_mutex);
    const auto image = Exiv2::ImageFactory::open(start_of(file), size_of(file));
    image->readMetadata();
    const bool is_jpeg = file.starts_with(jpeg_signature);
    const auto fits = [&](const std::string& record, const char* name) {
        constexpr size_t largest_segment = 65500;
        if (is_jpeg && record.size() > largest_segment) losses.cannot_hold(fmt::format("{} of more than 64 KB", name));
        return !record.empty() && !(is_jpeg && record.size() > largest_segment);
    };
    if (fits(metadata.exif, "EXIF data")) {
        const Exif exif = Exif::parse(metadata.exif);
        if (image->exifData().empty()) image->setByteOrder(exif.order);
        for (const Exiv2::Exifdatum& tag : exif.tags) image->exifData()[tag.key()] = tag;
    }
    if (fits(metadata.xmp, "XMP data")) {
        image->setXmpPacket(metadata.xmp);
        image->writeXmpFromPacket(true);
    }
    Exiv2::IptcParser::decode(image->iptcData(), start_of(metadata.iptc), size_of(metadata.iptc));
    if (!metadata.profile.empty()) set_profile(*image, metadata.profile);
    if (is_jpeg && fits(metadata.comment, "a comment")) image->setComment(metadata.comment);
    image->writeMetadata();
    Exiv2::BasicIo& written = image->io();
    written.seek(0, Exiv2::BasicIo::beg);
    file = text_of(written.read(static_cast<uint32_t>(written.size())));
}

}  // namespace
}  // namespace shd::media

const shd::media::RecordsModule* shd_records_module() {
    using namespace shd::media;
    static const RecordsModule module{extract, interpret, update, embed};
    Exiv2::LogMsg::setLevel(Exiv2::LogMsg::mute);
    return &module;
}
