#include <stb_image_write.h>

#include <algorithm>
#include <cstring>

#include "media/failure.h"
#include "media/ffmpeg.h"
#include "media/pictures.h"

namespace shd::media {
namespace {

constexpr int jpeg_quality = 95;  // above 90, stb keeps the chroma whole
constexpr int png_filter_up = 2;  // nearly as small as trying all five, in half the time

struct PictureType {
    std::string_view extension;
    bool has_stb = false;
    bool holds_alpha = false;
    int greatest_depth = 8;  ///< 32 means that it holds only floats
};

constexpr auto types = std::to_array<PictureType>({
    {".png", true, true, 16},
    {".jpg", true},
    {".jpeg", true},
    {".bmp", true, true},
    {".tga", true, true},
    {".hdr", true, false, 32},
    {".tif", false, true, 16},
    {".tiff", false, true, 16},
    {".exr", false, true, 32},
    {".webp", false, true},
    {".ppm", false, false, 16},
    {".pgm", false, false, 16},
    {".dpx", false, true, 16},
});

const PictureType* type_of(std::string_view extension) {
    const auto* found =
        std::find_if(types.begin(), types.end(), [&](const PictureType& type) { return type.extension == extension; });
    return found == types.end() ? nullptr : found;
}

size_t channels_of(Format format) {
    const Traits traits = traits_of(format);
    return traits.model == Traits::Gray ? 1 : traits.has_alpha ? 4 : 3;
}

void append(void* file, void* bytes, int size) {
    static_cast<std::string*>(file)->append(static_cast<char*>(bytes), size);
}

/// Drops the channels of integer RGBA that say nothing and that the source lacked.
std::optional<Image> without_idle_channels(const ImageView& picture, Traits wanted) {
    const size_t size = traits_of(picture.shape.format).depth / 8;
    const std::span<const std::byte> bytes = bytes_of(picture);
    for (size_t at = 0; at < bytes.size() && !wanted.has_alpha; at += 4 * size) {
        const std::byte* const pixel = &bytes[at];
        wanted.has_alpha = (pixel[3 * size] & pixel[4 * size - 1]) != std::byte{255};
        if (wanted.model == Traits::Gray && !std::equal(pixel, pixel + 2 * size, pixel + size))
            wanted.model = Traits::Rgb;
    }
    if (wanted.has_alpha) return std::nullopt;
    Image lean(
        {picture.shape.width, picture.shape.height, format_with({wanted.model, static_cast<int>(8 * size)}).value()});
    const size_t kept = channels_of(lean.shape().format) * size;
    std::byte* to = lean.bytes().data();
    for (size_t at = 0; at < bytes.size(); at += 4 * size)
        for (size_t n = 0; n < kept; ++n) *to++ = bytes[at + n];
    return lean;
}

class PictureSink : public Sink {
public:
    explicit PictureSink(const SinkRequest& request)
        : options_(request.options), type_(*type_of(extension_of(options_.path))), file_(options_.path) {
        const Traits natural = traits_of(request.natural.format);
        source_ = request.source.picture.value_or(natural);
        if (source_.model == Traits::Yuv) source_.model = Traits::Rgb;
        const bool is_deep = natural.depth > 8 && (!natural.is_float || !type_.has_stb) && type_.greatest_depth == 16;
        if (is_deep && !options_.format && !has_ffmpeg())
            tell("warning", "without FFmpeg's libraries {} gets only 8 bits", options_.path);
        Format usual = is_deep && has_ffmpeg() ? Format::Rgba64 : Format::Rgba;
        if (type_.greatest_depth == 32) usual = type_.has_stb ? Format::RgbaF32 : Format::GbrapF32;
        shape = {request.natural.width,
                 request.natural.height,
                 options_.format.value_or(usual),
                 {.matrix = request.natural.tags.matrix}};
        if (request.options.format) check(usual);
        if (!type_.holds_alpha) shape.format = with_alpha(shape.format, false);
        holds_alpha = type_.holds_alpha;
    }

    void write(const Frame& frame) override {
        if (std::exchange(is_written_, true))
            throw Misuse("{} holds one picture, but there are more frames; pick one with --frames 0:1, or number the "
                         "files with %04d",
                         options_.path);
        const bool may_shrink = !options_.format && (shape.format == Format::Rgba || shape.format == Format::Rgba64);
        const std::optional<Image> lean = may_shrink ? without_idle_channels(frame.view, source_) : std::nullopt;
        const ImageView picture = lean ? lean->view() : frame.view;
        if (type_.has_stb && traits_of(shape.format).depth != 16)
            file_.write(encode_with_stb(picture, type_.extension));
        else file_.write(ffmpeg_for(options_.path).encode_picture(picture, options_));
    }

    void finish() override { file_.commit(); }

private:
    void check(Format usual) const {
        std::vector<Format> allowed{usual};
        if (type_.greatest_depth <= 16) allowed = {Format::Gray, Format::Rgb24, Format::Rgba};
        if (type_.greatest_depth == 16) allowed.insert(allowed.end(), {Format::Gray16, Format::Rgb48, Format::Rgba64});
        if (std::count(allowed.begin(), allowed.end(), shape.format) > 0) return;
        std::vector<std::string_view> names;
        std::transform(allowed.begin(), allowed.end(), std::back_inserter(names),
                       [](Format format) { return name_of(format); });
        throw Misuse("a {} file is written as {}, not {}", type_.extension, fmt::join(names, " or "),
                     name_of(shape.format));
    }

    OutputOptions options_;
    PictureType type_;
    OutputFile file_;
    Traits source_;
    bool is_written_ = false;
};

}  // namespace

std::string encode_with_stb(const ImageView& picture, std::string_view extension) {
    const int width = picture.shape.width;
    const int height = picture.shape.height;
    const auto channels = static_cast<int>(channels_of(picture.shape.format));
    const void* const pixels = bytes_of(picture).data();
    std::string file;
    int status = 0;
    if (extension == ".png") {
        stbi_write_force_png_filter = png_filter_up;
        status = stbi_write_png_to_func(append, &file, width, height, channels, pixels, 0);
    } else if (extension == ".bmp") {
        status = stbi_write_bmp_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".tga") {
        status = stbi_write_tga_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".hdr") {
        // The format holds only finite numbers from 0 up, and stb does not check.
        const auto* const first = static_cast<const float*>(pixels);
        std::vector<float> light(first, first + bytes_of(picture).size() / sizeof(float));
        for (float& value : light) value = value > 0 ? std::min(value, 1e38F) : 0;
        status = stbi_write_hdr_to_func(append, &file, width, height, channels, light.data());
    } else {
        status = stbi_write_jpg_to_func(append, &file, width, height, channels, pixels, jpeg_quality);
    }
    if (status == 0) throw Failure("there is not enough memory to encode the picture");
    return file;
}

bool is_picture_extension(std::string_view extension) { return type_of(extension) != nullptr; }
bool is_stb_extension(std::string_view extension) {
    return is_picture_extension(extension) && type_of(extension)->has_stb;
}
bool picture_holds_alpha(std::string_view extension) { return type_of(extension)->holds_alpha; }
std::unique_ptr<Sink> create_picture(const SinkRequest& request) { return std::make_unique<PictureSink>(request); }

}  // namespace shd::media
