#include "media/dpx.h"

#include "media/bytes.h"

namespace shd::media {
namespace {

/// Where the fields of SMPTE 268M are in the file.
enum DpxField : uint16_t {
    IndustryHeaderSize = 28,
    UserDataSize = 32,
    Project = 260,  ///< and the copyright
    EncryptionKey = 660,
    Orientation = 768,
    TransferTag = 801,  ///< and the primaries
    Depth = 803,
};

}  // namespace

std::unique_ptr<Source> open_dpx(const PictureFile& file) {
    Frame picture;
    open_with_ffmpeg(file)->read(picture);
    const auto number = std::bind_front(file.bytes.starts_with("SDPX") ? big_endian : little_endian, file.bytes);
    Description& description = picture.description;
    constexpr std::array orientations_in_exif{1, 2, 4, 3, 5, 6, 8, 7};
    if (number(Orientation, 2) < orientations_in_exif.size())
        description.turn = turn_for_orientation(orientations_in_exif[number(Orientation, 2)]);

    // Writers say "linear" of anything, and only DPX has words for film's densities.
    Metadata& metadata = description.metadata;
    metadata.primaries = metadata.transfer = Metadata::unspecified;
    const auto keep = [&](DpxField first, DpxField end, const char* name, bool affects_picture) {
        metadata.native.push_back({NativeRecord::Dpx, std::to_string(first),
                                   std::string(file.bytes.substr(first, end - first)), name, affects_picture});
    };
    const bool is_logarithmic = number(TransferTag, 1) == 1 || number(TransferTag, 1) == 3;
    keep(TransferTag, Depth, is_logarithmic ? "the tag for logarithmic values" : "", true);
    if (file.bytes.find_first_not_of('\0', Project) < EncryptionKey)
        keep(Project, EncryptionKey, "the project and the copyright", false);
    for (const DpxField size : {IndustryHeaderSize, UserDataSize})
        if (number(size, 4) != 0 && number(size, 4) != UINT32_MAX)
            description.unread.push_back({.name = "the DPX's film, television and user headers", .is_metadata = true});
    return still(std::move(picture));
}

void describe_in_dpx(std::string& file, const Metadata& metadata) {
    for (const NativeRecord& record : metadata.native)
        if (record.type == NativeRecord::Dpx) file.replace(std::stoi(record.key), record.bytes.size(), record.bytes);
}

}  // namespace shd::media
