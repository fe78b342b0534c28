// Which reader a picture gets. Names often lie, so its first bytes decide.
#include <algorithm>
#include <numeric>
#include <utility>

#include "media/bmp.h"
#include "media/bytes.h"
#include "media/dpx.h"
#include "media/failure.h"
#include "media/jpeg.h"
#include "media/modules.h"
#include "media/png.h"
#include "media/radiance.h"
#include "media/stb.h"

namespace shd::media {
namespace {

using namespace std::string_view_literals;

std::unique_ptr<Source> with_stb(const PictureFile& file) { return still(decode_with_stb(file)); }

std::unique_ptr<Source> open_jpeg2000(const PictureFile& file) {
    Frame picture;
    open_with_ffmpeg(file)->read(picture);
    records_for(file.name).extract({file.bytes}, picture);
    return still(std::move(picture));
}

/// FFmpeg makes up the pixels that are missing.
std::unique_ptr<Source> open_qoi(const PictureFile& file) {
    if (!contains(file.bytes.substr(std::min<size_t>(file.bytes.size(), 14)), "\0\0\0\0\0\0\0\1"sv))
        throw Failure("{} is cut off", file.name);
    return open_with_ffmpeg(file);
}

/// FFmpeg knows a PAM by its content only if a comment follows the signature.
std::unique_ptr<Source> open_pam(const PictureFile& file) {
    return open_with_ffmpeg({std::string(file.bytes).insert(3, "#\n"), file.name});
}

template <CodecsModule::Open CodecsModule::*open> std::unique_ptr<Source> with(const PictureFile& file) {
    return (codecs_for(file.name).*open)(file);
}

bool starts(std::string_view head, auto... signatures) { return (head.starts_with(signatures) || ...); }

/// Of a file that is made of boxes, as MP4 is.
bool has_brand(std::string_view head, auto... brands) {
    const std::string_view box = head.substr(0, big_endian(head, 0, 4));
    return box.find("ftyp") == 4 && (contains(box, brands) || ...);
}

struct PictureReader {
    bool (*matches)(std::string_view head);
    std::unique_ptr<Source> (*open)(const PictureFile& file);
};

using Head = std::string_view;
constexpr auto readers = std::to_array<PictureReader>({
    {[](Head head) { return starts(head, png_signature); }, open_png},
    {[](Head head) { return starts(head, jpeg_signature); }, open_jpeg},
    {is_bmp, open_bmp},
    {[](Head head) { return starts(head, "#?RADIANCE", "#?RGBE"); }, open_radiance},
    {[](Head head) { return starts(head, "II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv); },
     with<&CodecsModule::open_tiff>},
    {[](Head head) { return starts(head, "v/1\x01"); }, with<&CodecsModule::open_exr>},
    {[](Head head) { return has_brand(head, "avif", "avis"); }, with<&CodecsModule::open_avif>},
    {[](Head head) { return has_brand(head, "heic", "heix"); }, with<&CodecsModule::open_heic>},
    {[](Head head) { return starts(head, "GIF87a", "GIF89a"); }, with<&CodecsModule::open_gif>},
    {[](Head head) { return starts(head, "RIFF") && head.find("WEBP") == 8; }, with<&CodecsModule::open_webp>},
    {[](Head head) { return starts(head, "SDPX", "XPDS"); }, open_dpx},
    {[](Head head) { return starts(head, "\0\0\0\x0CjP  "sv) && head.find("ftypjp") == 16; }, open_jpeg2000},
    {[](Head head) { return starts(head, "qoif"); }, open_qoi},
    {[](Head head) { return starts(head, "P7\n"); }, open_pam},
    {[](Head head) {
         return head.size() > 2 && head[0] == 'P' && contains("123456fF", head.substr(1, 1)) &&
                std::isspace(head[2] & 0xFF) != 0;
     },
     open_with_ffmpeg},
});
/// TGA has no signature, so it is known by a header that makes sense.
constexpr PictureReader tga_reader{stb_knows, with_stb};

const PictureReader* reader_for(std::string_view head) {
    const auto* found =
        std::find_if(readers.begin(), readers.end(), [&](const PictureReader& each) { return each.matches(head); });
    return found == readers.end() ? nullptr : found;
}

bool is_video(std::string_view head) {
    return head.find("ftyp") == 4 || starts(head, "\x1A\x45\xDF\xA3", "RIFF");  // MP4, Matroska, AVI
}

class Still : public Source {
public:
    explicit Still(Frame picture) : picture_(std::move(picture)) {
        stream.kind = Stream::Pages;
        stream.shape = picture_->view.shape;
        stream.frames = 1;
    }

    bool read(Frame& frame) override {
        if (!picture_) return false;
        picture_->room = std::move(frame.room);
        frame = *std::exchange(picture_, std::nullopt);
        return true;
    }

private:
    std::optional<Frame> picture_;
};

class FfmpegPictures : public Source {
public:
    explicit FfmpegPictures(const PictureFile& file)
        : copy_(file.bytes), frames_(ffmpeg_for(file.name).open(copy_.path(), file.name)) {
        stream = frames_->stream;
    }

    bool read(Frame& frame) override { return frames_->read(frame); }

private:
    MemoryFile copy_;
    std::unique_ptr<Source> frames_;
};

/// Keeps the bytes for their reader.
class PictureSource : public Source {
public:
    PictureSource(const PictureReader& reader, std::string bytes, const std::string& name)
        : bytes_(std::move(bytes)), frames_(reader.open({bytes_, name})) {
        stream = frames_->stream;
        if (stream.kind != Stream::Animation) return;
        // Opaque animations use alpha for the pixels that do not change, so only a look at every frame can tell.
        const std::unique_ptr<Source> again = reader.open({bytes_, name});
        for (Frame frame; !stream.has_alpha && again->read(frame) && frame.description.stored->has_alpha;)
            stream.has_alpha = shows_through(frame.view);
    }

    void seek(int64_t first) override { frames_->seek(first); }

    bool read(Frame& frame) override {
        if (!frames_->read(frame)) return false;
        if (stream.kind == Stream::Animation) frame.description.stored->has_alpha = stream.has_alpha;
        return true;
    }

private:
    std::string bytes_;
    std::unique_ptr<Source> frames_;
};

}  // namespace

bool is_picture(std::string_view head, std::string_view extension) {
    if (extension == ".mjpeg" || extension == ".mjpg") return false;  // it starts as one JPEG does
    return reader_for(head) != nullptr || (is_picture_extension(extension) && !is_video(head));
}

std::unique_ptr<Source> open_picture(std::string bytes, const std::string& name) {
    if (bytes.empty()) throw Failure("{} is empty", name);
    const PictureReader* reader = reader_for(bytes);
    if (reader == nullptr && !tga_reader.matches(bytes))
        throw Failure("{} is not a picture of a known type, or its header is damaged; video needs a file, or Y4M in "
                      "a pipe",
                      name);
    return std::make_unique<PictureSource>(reader != nullptr ? *reader : tga_reader, std::move(bytes), name);
}

std::unique_ptr<Source> open_with_ffmpeg(const PictureFile& file) { return std::make_unique<FfmpegPictures>(file); }

std::unique_ptr<Source> still(Frame picture) { return std::make_unique<Still>(std::move(picture)); }

void check_size(const Shape& shape, const std::string& name) {
    if (!shape.is_within_limits())
        throw Failure("{} is {}x{}, but the limit is {} pixels a side and {} in all", name, shape.width, shape.height,
                      largest_side, most_pixels);
}

void set_resolution(Frame& picture, const Resolution& resolution) {
    if (!resolution.is_given()) return;
    picture.description.metadata.dpi = resolution.dpi();
    picture.view.shape.tags.pixel_aspect = resolution.pixel_aspect();
}

void set_timing(Stream& stream, Ratio tick, const std::vector<int64_t>& durations) {
    if (durations.empty()) return;
    stream.kind = Stream::Animation;
    stream.frames = std::ssize(durations);
    stream.tick = tick;
    stream.seconds = tick.times(std::accumulate(durations.begin(), durations.end(), int64_t{0}));
    const int64_t period = tick.numerator * *std::min_element(durations.begin(), durations.end());
    const int64_t common = std::gcd(tick.denominator, period);
    stream.rate = {tick.denominator / common, period / common};
}

}  // namespace shd::media
