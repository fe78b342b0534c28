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
#include "media/radiance.h"
#include "media/stb.h"

namespace shd::media {
namespace {

using EncodeStill = std::string (*)(const Page& page, const SinkRequest& request);

template <std::string (*encode)(const Page&)> std::string alone(const Page& page, const SinkRequest& /*request*/) {
    return encode(page);
}

template <EncodeStill encode> std::string with_records(const Page& page, const SinkRequest& request) {
    std::string file = encode(page, request);
    if (page.metadata.has_records()) records_for(request.options.path).embed(file, page.metadata, request.losses);
    return file;
}

std::string encode_jpeg_as_asked(const Page& page, const SinkRequest& request) {
    return encode_jpeg(page, request.options.quality.value_or(usual_jpeg_quality));
}

std::string encode_tga(const Page& page) { return encode_with_stb(page.view, ".tga"); }

std::string encode_by_ffmpeg(const Page& page, const SinkRequest& request) {
    return ffmpeg_for(request.options.path).encode_picture(page.view, request.options);
}

std::string encode_dpx(const Page& page, const SinkRequest& request) {
    std::string file = encode_by_ffmpeg(page, request);
    describe_in_dpx(file, page.metadata);
    return file;
}

/// For the types that hold one picture, and for FFmpeg's encoders of the others.
class StillEncoder : public PictureEncoder {
public:
    StillEncoder(EncodeStill encode, const SinkRequest& request) : encode_(encode), request_(request) {}

    void add(const Page& page) override { file_ = encode_(page, request_); }
    std::string finish() override { return std::move(file_); }

private:
    EncodeStill encode_;
    const SinkRequest& request_;
    std::string file_;
};

template <EncodeStill encode> std::unique_ptr<PictureEncoder> still_by(const SinkRequest& request) {
    return std::make_unique<StillEncoder>(encode, request);
}

template <CodecsModule::Create CodecsModule::*create> std::unique_ptr<PictureEncoder> by(const SinkRequest& request) {
    return (codecs_for(request.options.path).*create)(request);
}

struct PictureType {
    enum Frames : uint8_t {
        One,
        OwnAnimation,  ///< several only of an animation, since most programs would show only the first
        OwnPages,      ///< of anything but a video; they may differ in shape
        Any,
    };
    enum Gray : uint8_t { AsRgb, IfOpaque, WithAlpha, Always };

    std::array<std::string_view, 4> extensions;
    CodecsModule::Create create;
    CodecsModule::Create create_with_codec = nullptr;  ///< for `--codec` and `--codec-option`
    bool is_container_with_codec = false;
    Frames frames = One;
    int least_depth = 8;
    int greatest_depth = 8;  ///< 32 means floats
    int depth_for_floats = 32;
    bool holds_alpha = true;
    Gray gray = IfOpaque;
    bool has_quality = false;
    bool has_dpi_in_exif = false;
    Capacity capacity{};
};

// clang-format off
constexpr Capacity png_capacity{.profile = true, .colour_tags = true, .light_levels = true, .dpi = true,
                                .pixel_aspect = true, .exif = true, .iptc = true, .comment = true,
                                .native = NativeRecord::Png};
constexpr auto types = std::to_array<PictureType>({
    // A PNG of floats is for looking at.
    {.extensions = {".png"}, .create = create_png, .frames = PictureType::OwnAnimation, .greatest_depth = 16,
     .depth_for_floats = 8, .gray = PictureType::WithAlpha, .capacity = png_capacity},
    {.extensions = {".apng"}, .create = create_png, .is_container_with_codec = true, .frames = PictureType::Any,
     .greatest_depth = 16, .depth_for_floats = 8, .gray = PictureType::WithAlpha, .capacity = png_capacity},
    {.extensions = {".jpg", ".jpeg", ".jfif", ".jpe"}, .create = still_by<with_records<encode_jpeg_as_asked>>,
     .holds_alpha = false, .gray = PictureType::AsRgb, .has_quality = true,
     .capacity = {.profile = true, .dpi = true, .pixel_aspect = true, .exif = true, .iptc = true, .comment = true}},
    {.extensions = {".bmp"}, .create = still_by<alone<encode_bmp>>, .gray = PictureType::AsRgb,
     .capacity = {.dpi = true}},
    {.extensions = {".tga"}, .create = still_by<alone<encode_tga>>},
    {.extensions = {".hdr"}, .create = still_by<alone<encode_radiance>>, .least_depth = 32, .greatest_depth = 32,
     .holds_alpha = false, .capacity = {.pixel_aspect = true, .native = NativeRecord::Radiance}},
    {.extensions = {".tif", ".tiff"}, .create = by<&CodecsModule::create_tiff>,
     .create_with_codec = still_by<with_records<encode_by_ffmpeg>>, .frames = PictureType::OwnPages,
     .greatest_depth = 32, .gray = PictureType::WithAlpha,
     .capacity = {.profile = true, .dpi = true, .pixel_aspect = true, .exif = true, .iptc = true,
                  .native = NativeRecord::Tiff}},
    {.extensions = {".exr"}, .create = by<&CodecsModule::create_exr>, .create_with_codec = still_by<encode_by_ffmpeg>,
     .least_depth = 32, .greatest_depth = 32,
     .capacity = {.dpi = true, .pixel_aspect = true, .comment = true, .native = NativeRecord::Exr}},
    {.extensions = {".webp"}, .create = by<&CodecsModule::create_webp>,
     .create_with_codec = still_by<with_records<encode_by_ffmpeg>>, .frames = PictureType::Any,
     .gray = PictureType::AsRgb, .has_quality = true, .has_dpi_in_exif = true,
     .capacity = {.profile = true, .dpi = true, .exif = true}},
    {.extensions = {".gif"}, .create = by<&CodecsModule::create_gif>, .is_container_with_codec = true,
     .frames = PictureType::Any, .gray = PictureType::AsRgb, .capacity = {.comment = true}},
    {.extensions = {".avif"}, .create = by<&CodecsModule::create_avif>, .is_container_with_codec = true,
     .frames = PictureType::Any, .greatest_depth = 16, .gray = PictureType::AsRgb, .has_dpi_in_exif = true,
     .capacity = {.profile = true, .colour_tags = true, .dpi = true, .pixel_aspect = true, .exif = true}},
    {.extensions = {".ppm"}, .create = still_by<encode_by_ffmpeg>, .create_with_codec = still_by<encode_by_ffmpeg>,
     .greatest_depth = 16, .holds_alpha = false, .gray = PictureType::AsRgb},
    {.extensions = {".pgm"}, .create = still_by<encode_by_ffmpeg>, .create_with_codec = still_by<encode_by_ffmpeg>,
     .greatest_depth = 16, .holds_alpha = false, .gray = PictureType::Always},
    {.extensions = {".dpx"}, .create = still_by<encode_dpx>, .create_with_codec = still_by<encode_dpx>,
     .greatest_depth = 16, .capacity = {.native = NativeRecord::Dpx}},
});
// clang-format on

const PictureType* type_of(std::string_view extension) {
    const auto* found = std::find_if(types.begin(), types.end(), [&](const PictureType& type) {
        return !extension.empty() && std::count(type.extensions.begin(), type.extensions.end(), extension) > 0;
    });
    return found == types.end() ? nullptr : found;
}

/// Gives nothing if the picture has just these channels, or if no format has them.
std::optional<Image> with_channels(const ImageView& picture, const Traits& channels) {
    if (traits_of(picture.shape.format).is_float || channels.has_alpha ||
        channels_of(channels) == channels_of(picture.shape.format))
        return std::nullopt;
    Shape shape = picture.shape;
    shape.format = format_with({channels.model, channels.depth}).value();
    Image result(shape);
    copy_channels(picture, channels, result.bytes());
    return result;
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
        if (source.frames == 1 || (type_.frames == PictureType::OwnPages && source.kind == Stream::Video) ||
            (type_.frames == PictureType::OwnAnimation && source.kind != Stream::Animation))
            type_.frames = PictureType::One;
        if (type_.frames == PictureType::OwnPages && source.kind == Stream::Animation)
            request.losses.cannot_hold("the timing of the animation");
        describes_each_frame = !is_animated();
        shape = own_shape(request.natural);
        encoder_ = type_.create(request_);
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
        if (type_.create_with_codec == nullptr) throw Misuse("{} has no codec to choose or set", options_.path);
        type_.create = type_.create_with_codec;
        type_.has_dpi_in_exif = true;
        type_.frames = PictureType::One;
        if (type_.least_depth == 8) type_.greatest_depth = std::min(type_.greatest_depth, 16);
        else capacity = {};
    }

    Shape own_shape(const Shape& natural) const {
        const Traits traits = traits_of(natural.format);
        const int wanted = traits.is_float ? type_.depth_for_floats : traits.depth > 8 ? 16 : 8;
        const int depth = std::clamp(wanted, type_.least_depth, type_.greatest_depth);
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

    /// Channels that say nothing and that the source lacked are left out, unless later frames may need them.
    Traits channels_for(const ImageView& picture, const Traits& stored, bool is_only) const {
        Traits channels = traits_of(picture.shape.format);
        if (channels.has_alpha && !options_.format && (is_only || !is_animated()))
            channels = busy_channels(picture, stored);
        if (type_.gray == PictureType::AsRgb || (type_.gray == PictureType::IfOpaque && channels.has_alpha))
            channels.model = Traits::Rgb;
        if (type_.gray == PictureType::Always) {
            channels = busy_channels(picture, {Traits::Gray, channels.depth});
            if (channels.model != Traits::Gray) request_.losses.cannot_hold("colour");
        }
        return channels;
    }

    void encode(const Frame& frame, int64_t end, bool is_only) {
        const Traits stored = frame.description.stored.value_or(traits_of(request_.natural.format));
        if (stored.depth > 8 && traits_of(frame.view.shape.format).depth == 8 && !options_.format)
            tell("note", "{} has 8 bits, where the input has {}", request_.losses.output(), stored.depth);
        const Traits channels = channels_for(frame.view, stored, is_only);
        const std::optional<Image> repacked = with_channels(frame.view, channels);
        const ImageView view = repacked ? repacked->view() : frame.view;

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

bool is_picture_extension(std::string_view extension) { return type_of(extension) != nullptr; }
bool picture_holds_alpha(std::string_view extension) { return type_of(extension)->holds_alpha; }
bool picture_has_quality(std::string_view extension) {
    return is_picture_extension(extension) && type_of(extension)->has_quality;
}

bool is_picture_file(const OutputOptions& options) {
    const PictureType* const type = type_of(extension_of(options.path));
    return type != nullptr && !(options.names_codec() && type->is_container_with_codec);
}

std::unique_ptr<Sink> create_picture(const SinkRequest& request) { return std::make_unique<PictureSink>(request); }

}  // namespace shd::media
