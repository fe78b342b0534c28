#include "media/bmp.h"

#include "media/bytes.h"
#include "media/failure.h"
#include "media/stb.h"

namespace shd::media {
namespace {

/// Where the fields are in the file. Each has four bytes.
enum BmpField : uint8_t {
    FileSize = 2,
    HeaderSize = 14,
    Compression = 30,
    DotsAcross = 38,
    DotsDown = 42,
    SpaceType = 70,
    ProfileOffset = 126,  ///< from `HeaderSize`
    ProfileSize = 130,
};

}  // namespace

bool is_bmp(std::string_view head) { return head.starts_with("BM") && little_endian(head, HeaderSize, 4) <= 124; }

std::unique_ptr<Source> open_bmp(const PictureFile& file) {
    const auto field = [&](BmpField at) {
        const bool is_there = at < HeaderSize + little_endian(file.bytes, HeaderSize, 4);
        return is_there ? little_endian(file.bytes, at, 4) : 0;
    };
    Frame picture;
    if (const bool has_runs = field(Compression) == 1 || field(Compression) == 2; has_runs) {
        if (field(FileSize) > file.bytes.size()) throw Failure("{} is cut off", file.name);
        open_with_ffmpeg(file)->read(picture);
    } else {
        picture = decode_with_stb(file);
    }
    set_resolution(
        picture, Resolution::per_metre(static_cast<int32_t>(field(DotsAcross)), static_cast<int32_t>(field(DotsDown))));
    if (as_big_endian(field(SpaceType), 4) == "MBED") {
        const size_t start = HeaderSize + field(ProfileOffset);
        if (start + field(ProfileSize) > file.bytes.size()) throw Failure("{} is cut off", file.name);
        picture.description.metadata.profile = file.bytes.substr(start, field(ProfileSize));
    }
    return still(std::move(picture));
}

std::string encode_bmp(const Page& page) {
    const Resolution resolution = page.resolution();
    const auto [across, down] = (resolution.has_unit ? resolution : Resolution{}).dots_per_metre();
    return encode_with_stb(page.view, ".bmp")
        .replace(DotsAcross, 8, as_little_endian(across, 4) + as_little_endian(down, 4));
}

}  // namespace shd::media
