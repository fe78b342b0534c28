// Which writer a picture gets, and in what format.
#include <algorithm>
#include <cmath>
#include <utility>

#include "media/bmp.h"
#include "media/dpx.h"
#include "media/failure.h"
#include "media/jpeg.h"
#include "media/modules.h"
#include "media/output_file.h"
#include "media/png.h"
#include "media/stb.h"

namespace shd::media {
namespace {

/// For the types that hold one picture, and for FFmpeg's encoders of the others.
class StillEncoder : public PictureEncoder {
public:
    explicit StillEncoder(const SinkRequest& request) : options_(request.options), losses_(request.losses) {}

    void add(const Page& page) override {
        const std::string type = extension_of(options_.path);
        const bool is_jpeg = type.starts_with(".j");
        file_ = is_jpeg                            ? encode_jpeg(page)
                : type == ".bmp"                   ? encode_bmp(page)
                : type == ".tga" || type == ".hdr" ? encode_with_stb(page.view, type)
                                                   : ffmpeg_for(options_.path).encode_picture(page.view, options_);
        if (type == ".dpx") describe_in_dpx(file_, page.metadata);
        if (page.metadata.has_records() && (is_jpeg || type == ".webp" || type.starts_with(".tif")))
            records_for(options_.path).embed(file_, page.metadata, losses_);
    }

    std::string finish() override { return std::move(file_); }

private:
    OutputOptions options_;
    Losses losses_;
    std::string file_;
};

std::unique_ptr<PictureEncoder> create_still(const SinkRequest& request) {
    return std::make_unique<StillEncoder>(request);
}

template <CodecsModule::Create CodecsModule::*create> std::unique_ptr<PictureEncoder> by(const SinkRequest& request) {
    return (codecs_for(request.options.path).*create)(request);
}

struct PictureType {
    enum Frames : uint8_t {
        One,
        OwnAnimation,  ///< several only of an animation, since most programs would show only the first
        OwnPages,      ///< likewise, and they may differ in shape
        Any,
    };
    /// What `--codec` and `--codec-option` mean.
    enum Codec : uint8_t { Fixed, FfmpegPicture, FfmpegContainer };

    std::array<std::string_view, 4> extensions;
    CodecsModule::Create create = create_still;
    Frames frames = One;
    Codec codec = Fixed;
    int least_depth = 8;
    int greatest_depth = 8;  ///< 32 means floats
    bool holds_alpha = true;
    bool holds_gray = true;
    bool has_dpi_in_exif = false;
    Capacity capacity{};
};

// clang-format off
constexpr Capacity png_capacity{.profile = true, .colour_tags = true, .light_levels = true, .dpi = true,
                                .pixel_aspect = true, .exif = true, .iptc = true, .comment = true,
                                .native = NativeRecord::Png};
constexpr auto types = std::to_array<PictureType>({
    {.extensions = {".png"}, .create = create_png, .frames = PictureType::OwnAnimation, .greatest_depth = 16,
     .capacity = png_capacity},
    {.extensions = {".apng"}, .create = create_png, .frames = PictureType::Any, .codec = PictureType::FfmpegContainer,
     .greatest_depth = 16, .capacity = png_capacity},
    {.extensions = {".jpg", ".jpeg", ".jfif", ".jpe"}, .holds_alpha = false, .holds_gray = false,
     .capacity = {.profile = true, .dpi = true, .pixel_aspect = true, .exif = true, .iptc = true, .comment = true}},
    {.extensions = {".bmp"}, .holds_gray = false, .capacity = {.dpi = true}},
    {.extensions = {".tga"}},
    {.extensions = {".hdr"}, .least_depth = 32, .greatest_depth = 32, .holds_alpha = false},
    {.extensions = {".tif", ".tiff"}, .create = by<&CodecsModule::create_tiff>, .frames = PictureType::OwnPages,
     .codec = PictureType::FfmpegPicture, .greatest_depth = 32, .has_dpi_in_exif = true,
     .capacity = {.profile = true, .dpi = true, .pixel_aspect = true, .exif = true, .iptc = true,
                  .native = NativeRecord::Tiff}},
    {.extensions = {".exr"}, .create = by<&CodecsModule::create_exr>, .codec = PictureType::FfmpegPicture,
     .least_depth = 32, .greatest_depth = 32,
     .capacity = {.dpi = true, .pixel_aspect = true, .comment = true, .native = NativeRecord::Exr}},
    {.extensions = {".webp"}, .create = by<&CodecsModule::create_webp>, .frames = PictureType::Any,
     .codec = PictureType::FfmpegPicture, .holds_gray = false, .has_dpi_in_exif = true,
     .capacity = {.profile = true, .dpi = true, .exif = true}},
    {.extensions = {".gif"}, .create = by<&CodecsModule::create_gif>, .frames = PictureType::Any,
     .codec = PictureType::FfmpegContainer, .holds_gray = false, .capacity = {.comment = true}},
    {.extensions = {".avif"}, .create = by<&CodecsModule::create_avif>, .frames = PictureType::Any,
     .codec = PictureType::FfmpegContainer, .greatest_depth = 16, .holds_gray = false, .has_dpi_in_exif = true,
     .capacity = {.profile = true, .colour_tags = true, .dpi = true, .pixel_aspect = true, .exif = true}},
    {.extensions = {".ppm", ".pgm"}, .codec = PictureType::FfmpegPicture, .greatest_depth = 16, .holds_alpha = false},
    {.extensions = {".dpx"}, .codec = PictureType::FfmpegPicture, .greatest_depth = 16,
     .capacity = {.native = NativeRecord::Dpx}},
});
// clang-format on

const PictureType* type_of(std::string_view extension) {
    const auto* found = std::find_if(types.begin(), types.end(), [&](const PictureType& type) {
        return !extension.empty() && std::count(type.extensions.begin(), type.extensions.end(), extension) > 0;
    });
    return found == types.end() ? nullptr : found;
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
    Shape shape = picture.shape;
    shape.format = format_with({wanted.model, static_cast<int>(8 * size)}).value();
    Image lean(shape);
    const size_t kept = channels_of(shape.format) * size;
    std::byte* to = lean.bytes().data();
    for (size_t at = 0; at < bytes.size(); at += 4 * size)
        for (size_t n = 0; n < kept; ++n) *to++ = bytes[at + n];
    return lean;
}

/// The channels of floats that say something, or that the source had.
Traits busy_channels(const ImageView& picture, Traits wanted) {
    const auto* const first = reinterpret_cast<const float*>(bytes_of(picture).data());
    for (const float* pixel = first; pixel < first + bytes_of(picture).size() / sizeof(float); pixel += 4) {
        wanted.has_alpha |= pixel[3] != 1;
        if (!std::equal(pixel, pixel + 2, pixel + 1)) wanted.model = Traits::Rgb;
    }
    return wanted;
}

class PictureSink : public Sink {
public:
    explicit PictureSink(const SinkRequest& request)
        : request_(request),
          options_(request_.options),
          type_(*type_of(extension_of(options_.path))),
          file_(options_.path) {
        capacity = type_.capacity;
        capacity.field_order = true;  // a picture has both fields, and no time for their order to matter in
        holds_alpha = type_.holds_alpha;
        if (options_.names_codec()) defer_to_ffmpeg();
        if (options_.format) check(*options_.format);
        const Stream& source = request.source;
        const bool is_one_file = source.kind == Stream::Animation || source.kind == Stream::Pages;
        if (source.frames == 1 || (type_.frames != PictureType::Any && !is_one_file) ||
            (type_.frames == PictureType::OwnAnimation && source.kind != Stream::Animation))
            type_.frames = PictureType::One;
        if (type_.frames == PictureType::OwnPages && source.kind == Stream::Animation)
            request.losses.cannot_hold("the timing of the animation");
        describes_each_frame = !is_animated();
        shape = own_shape(request.natural);
        encoder_ = type_.create(request);
    }

    Shape shape_for(const Shape& natural) const override { return is_animated() ? shape : own_shape(natural); }

    /// A frame is encoded when the next one says how long it lasts.
    void write(const Frame& frame) override {
        if (first_time_ && type_.frames == PictureType::One)
            throw Misuse("{} holds one picture, but there are more frames; pick one with --frames 0:1, or number the "
                         "files with %04d",
                         options_.path);
        first_time_ = first_time_.value_or(frame.time);
        if (type_.frames == PictureType::One) return encode(frame, frame.time + frame.duration, true);
        if (held_) encode(*held_, frame.time, false);
        held_ = {frame.view, frame.description, frame.number, frame.time, frame.duration};
        held_->pixels.assign(frame.view);
        held_->view = held_->pixels.view();
    }

    std::vector<Draft> finish() override {
        if (held_) encode(*held_, held_->time + held_->duration, held_->time == first_time_);
        file_.write(encoder_->finish());
        return file_.close();
    }

private:
    bool is_animated() const { return type_.frames == PictureType::OwnAnimation || type_.frames == PictureType::Any; }

    void defer_to_ffmpeg() {
        if (type_.codec == PictureType::Fixed) throw Misuse("{} has no codec to choose or set", options_.path);
        type_.create = create_still;
        type_.frames = PictureType::One;
        if (type_.least_depth == 8) type_.greatest_depth = std::min(type_.greatest_depth, 16);
        else capacity = {};
    }

    Shape own_shape(const Shape& natural) const {
        const Traits traits = traits_of(natural.format);
        // A PNG of floats is for looking at.
        const bool is_png = capacity.native == NativeRecord::Png;
        int depth = traits.is_float ? (is_png ? 8 : 32) : traits.depth > 8 ? 16 : 8;
        depth = std::clamp(depth, type_.least_depth, is_png && !has_ffmpeg() ? 8 : type_.greatest_depth);
        Format format = options_.format.value_or(depth == 8    ? Format::Rgba
                                                 : depth == 16 ? Format::Rgba64
                                                               : Format::RgbaF32);
        if (traits_of(format).is_float) format = Format::RgbaF32;
        if (!type_.holds_alpha) format = with_alpha(format, false);
        return {natural.width,
                natural.height,
                format,
                {.matrix = natural.tags.matrix, .pixel_aspect = natural.tags.pixel_aspect}};
    }

    void check(Format format) const {
        std::vector<std::string_view> allowed;
        for (const Format each : {Format::Gray, Format::Rgb24, Format::Rgba, Format::Gray16, Format::Rgb48,
                                  Format::Rgba64, Format::RgbaF32, Format::GbrapF32})
            if (traits_of(each).depth >= type_.least_depth && traits_of(each).depth <= type_.greatest_depth)
                allowed.push_back(name_of(each));
        if (std::count(allowed.begin(), allowed.end(), name_of(format)) == 0)
            throw Misuse("a {} file is written as {}, not {}", type_.extensions[0], fmt::join(allowed, " or "),
                         name_of(format));
    }

    void encode(const Frame& frame, int64_t end, bool is_only) {
        const Format format = frame.view.shape.format;
        Traits stored = frame.description.stored.value_or(traits_of(request_.natural.format));
        if (stored.model == Traits::Yuv) stored.model = Traits::Rgb;
        if (stored.depth > 8 && traits_of(format).depth == 8 && !options_.format)
            tell("note", "{} has 8 bits, where the input has {}", request_.losses.output(), stored.depth);

        const bool may_shrink = !options_.format && (is_only || !is_animated());
        const std::optional<Image> lean = may_shrink && (format == Format::Rgba || format == Format::Rgba64)
                                              ? without_idle_channels(frame.view, stored)
                                              : std::nullopt;
        const ImageView view = lean ? lean->view() : frame.view;
        Traits channels =
            may_shrink && format == Format::RgbaF32 ? busy_channels(view, stored) : traits_of(view.shape.format);
        if (channels.has_alpha || !type_.holds_gray) channels.model = Traits::Rgb;

        Metadata metadata = frame.description.metadata;
        const Ratio tick = request_.source.tick;
        const Page page{
            view, channels, metadata, tick.times(frame.time - *first_time_), tick.times(end - *first_time_), is_only};
        const bool needs_exif =
            type_.has_dpi_in_exif && page.resolution().is_given() && (metadata.dpi != 0 || options_.names_codec());
        if (capacity.exif && (metadata.has_records() || needs_exif))
            records_for(options_.path).update(metadata, page, needs_exif);
        encoder_->add(page);
    }

    SinkRequest request_;
    const OutputOptions& options_;
    PictureType type_;
    OutputFile file_;
    std::unique_ptr<PictureEncoder> encoder_;
    std::optional<Frame> held_;
    std::optional<int64_t> first_time_;
};

}  // namespace

int64_t Page::duration(int ticks_a_second) const {
    return std::llround(end * ticks_a_second) - std::llround(start * ticks_a_second);
}

int channels_of(Format format) {
    const Traits traits = traits_of(format);
    return traits.model == Traits::Gray ? 1 : traits.has_alpha ? 4 : 3;
}

bool is_picture_extension(std::string_view extension) { return type_of(extension) != nullptr; }
bool picture_holds_alpha(std::string_view extension) { return type_of(extension)->holds_alpha; }

bool is_picture_file(const OutputOptions& options) {
    const PictureType* const type = type_of(extension_of(options.path));
    return type != nullptr && !(options.names_codec() && type->codec == PictureType::FfmpegContainer);
}

std::unique_ptr<Sink> create_picture(const SinkRequest& request) { return std::make_unique<PictureSink>(request); }

}  // namespace shd::media
