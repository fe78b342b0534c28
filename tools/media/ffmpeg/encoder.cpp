#include "media/ffmpeg/encoder.h"

#include <tuple>

#include "media/bytes.h"
#include "media/ffmpeg/side_data.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

/// Better than the encoders' own defaults, which are for delivery: the user has asked for no loss of quality.
struct Default {
    std::string_view encoder;
    const char* option;
    const char* value;
};
constexpr auto defaults = std::to_array<Default>({
    {"libx264", "crf", "18"},
    {"libx265", "crf", "20"},
    {"libx265", "x265-params", "log-level=error"},
    {"libvpx-vp9", "crf", "24"},
    {"libvpx-vp9", "b", "0"},
    {"libvpx-vp9", "row-mt", "1"},
    {"libvpx-vp9", "cpu-used", "4"},
    // A frame that repeats would be an empty packet, which FFmpeg leaves out of the file, and the next would show
    // early.
    {"libtheora", "g", "1"},
    {"libtheora", "flags", "+qscale"},
    {"libtheora", "global_quality", "1062"},  // 9 of 10, in units of FF_QP2LAMBDA
    {"ffv1", "level", "3"},
    {"libwebp", "lossless", "1"},
    {"exr", "compression", "zip16"},
    {"tiff", "compression_algo", "deflate"},
    {"mpeg4", "qmax", "3"},
    {"mpeg2video", "qmax", "3"},
    {"mpeg1video", "qmax", "3"},
    {"mjpeg", "qmax", "3"},
    {"speedhq", "qmax", "3"},
    {"msmpeg4", "qmax", "3"},
    {"flv", "qmax", "3"},
});

bool has_odd_chroma(const Shape& shape) {
    const Traits::Subsampling subsampling = traits_of(shape.format).subsampling;
    return (subsampling != Traits::None && shape.width % 2 != 0) ||
           (subsampling == Traits::Both && shape.height % 2 != 0);
}

/// With FFmpeg's end mark, or empty if it takes any.
std::vector<AVPixelFormat> layouts_of(const EncoderChoice& choice) {
    std::vector<AVPixelFormat> layouts = choice.layouts;
    for (const AVPixelFormat* each = abilities_of(*choice.codec).pixel_formats;
         choice.layouts.empty() && each != nullptr && *each != AV_PIX_FMT_NONE; ++each)
        layouts.push_back(*each);
    if (!layouts.empty()) layouts.push_back(AV_PIX_FMT_NONE);
    return layouts;
}

/// FFmpeg's EXR encoder takes planes, and leaves it to us to multiply them by alpha.
Image premultiplied_planes(const ImageView& rgba) {
    Shape shape = rgba.shape;
    shape.format = Format::GbrapF32;
    Image planes(shape);
    const size_t count = int64_t{shape.width} * shape.height;
    const auto* from = reinterpret_cast<const std::array<float, 4>*>(rgba.planes[0].data);
    auto* const to = reinterpret_cast<float*>(planes.bytes().data());
    for (size_t n = 0; n < count; ++n) {
        const auto [red, green, blue, alpha] = from[n];
        std::tie(to[n], to[count + n], to[2 * count + n], to[3 * count + n]) =
            std::tuple(green * alpha, blue * alpha, red * alpha, alpha);
    }
    return planes;
}

}  // namespace

VideoEncoder::VideoEncoder(EncoderChoice choice, const Shape& wanted, const OutputOptions& options)
    : choice_(std::move(choice)),
      context_(avcodec_alloc_context3(choice_.codec)),
      shape_(wanted),
      options_(options),
      doing_(fmt::format("encode {} with {}", options.path, choice_.codec->name)) {
    const AVCodec& codec = *choice_.codec;
    Traits traits = traits_of(wanted.format);
    if ((codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_HEVC) && has_odd_chroma(wanted)) {
        if (options.format)
            throw Misuse("{} cannot hold {} at {}x{}; use an even size, or 4:4:4", codec.name, name_of(wanted.format),
                         wanted.width, wanted.height);
        tell("note", "{} cannot subsample {}x{}, so {} is 4:4:4, which some players lack", codec.name, wanted.width,
             wanted.height, options.path);
        traits.subsampling = Traits::None;
    }
    if (traits.is_float) traits = traits_of(Format::GbrapF32);
    const bool keeps_layout = traits == traits_of(wanted.format) && pixel_format_of(wanted.format) != AV_PIX_FMT_NONE;
    AVPixelFormat format = pixel_format_of(keeps_layout      ? wanted.format
                                           : traits.is_float ? Format::GbrapF32
                                                             : format_with(traits).value());
    if (format == AV_PIX_FMT_NONE) format = AV_PIX_FMT_YUVA420P16LE;
    const std::vector<AVPixelFormat> layouts = layouts_of(choice_);
    if (!layouts.empty())
        format = avcodec_find_best_pix_fmt_of_list(layouts.data(), format, traits.has_alpha ? 1 : 0, nullptr);
    if (const AVPixelFormat earlier = choice_.layout;
        !is_one_of(earlier, {AV_PIX_FMT_NONE, AV_PIX_FMT_PAL8}) && nearest_format(earlier) == wanted.format &&
        (layouts.empty() || std::count(layouts.begin(), layouts.end(), earlier) > 0))
        format = earlier;
    shape_.format = nearest_format(format);
    if (std::string_view(av_get_pix_fmt_name(format)).starts_with("yuvj")) shape_.tags.range = Range::Full;
    if (shape_.format != wanted.format && traits_of(shape_.format) != traits_of(wanted.format) && options.format)
        throw Misuse("{} cannot hold {}; the nearest is {}", codec.name, name_of(wanted.format),
                     name_of(shape_.format));
    context_->pix_fmt = format;
    context_->width = wanted.width;
    context_->height = wanted.height;
    context_->time_base = {1, 25};
    context_->thread_count = 0;
}

void VideoEncoder::open(const Metadata& metadata) {
    write_tags(shape_, *context_);
    context_->color_primaries = static_cast<AVColorPrimaries>(metadata.primaries);
    context_->color_trc = static_cast<AVColorTransferCharacteristic>(metadata.transfer);
    AVDictionary* settings = nullptr;
    const auto set = [&](const std::string& name, const std::string& value) {
        const bool extends = name.ends_with("-params") && av_dict_get(settings, name.c_str(), nullptr, 0) != nullptr;
        av_dict_set(&settings, name.c_str(), (extends ? ":" + value : value).c_str(), extends ? AV_DICT_APPEND : 0);
    };
    const auto& given = options_.codec_options;
    const bool sets_rate = std::any_of(given.begin(), given.end(),
                                       [](const auto& option) { return option.first == "b" || option.first == "qp"; });
    for (const Default& each : defaults)
        if (each.encoder == context_->codec->name && !(sets_rate && each.option == std::string_view("crf")))
            set(each.option, each.value);
    for (const auto& options : {side_data_options(*choice_.codec, metadata), choice_.settings, given})
        for (const auto& [name, value] : options) set(name, value);
    const int status = avcodec_open2(context_.get(), nullptr, &settings);
    const auto unknown = std::find_if(given.begin(), given.end(), [&](const auto& option) {
        return av_dict_get(settings, option.first.c_str(), nullptr, 0) != nullptr;
    });
    av_dict_free(&settings);
    check(status, doing_);
    if (context_->codec_id == AV_CODEC_ID_PRORES) {  // MXF needs its profile, which FFmpeg 5 leaves unsaid
        constexpr std::string_view tags_by_profile = "apcoapcsapcnapchap4hap4x";
        context_->profile = static_cast<int>(tags_by_profile.find(as_little_endian(context_->codec_tag, 4)) / 4);
    }
    if (unknown != given.end()) throw Misuse("{} has no option '{}'", context_->codec->name, unknown->first);
}

std::vector<Extra> VideoEncoder::write(const ImageView& view, const Description& description,
                                       const PacketHandler& handle) {
    Own<AVFrame> frame = frame_around(view);
    if (frame->format != context_->pix_fmt) frame = converter_.convert(*frame, context_->pix_fmt);
    frame->pts = frames_++;
    frame->colorspace = context_->colorspace;
    frame->color_range = context_->color_range;
    frame->color_primaries = context_->color_primaries;
    frame->color_trc = context_->color_trc;
    frame->chroma_location = context_->chroma_sample_location;
    frame->sample_aspect_ratio = context_->sample_aspect_ratio;
    set_scan(*frame, shape_.tags.scan);
    std::vector<Extra> lost = write_side_data(description, *context_, *frame);
    encode(*context_, frame.get(), handle, doing_);
    return lost;
}

std::string encode_picture(const ImageView& picture, const OutputOptions& options) {
    if (picture.shape.format == Format::RgbaF32) return encode_picture(premultiplied_planes(picture).view(), options);
    const AVCodecID id = av_guess_codec(av_guess_format("image2", nullptr, nullptr), nullptr, options.path.c_str(),
                                        nullptr, AVMEDIA_TYPE_VIDEO);
    const std::string name = !options.codec.empty()   ? options.codec
                             : id == AV_CODEC_ID_WEBP ? "libwebp"
                                                      : avcodec_get_name(id);
    OutputOptions any_format = options;
    any_format.format.reset();
    VideoEncoder encoder({&encoder_named(name)}, picture.shape, any_format);
    encoder.open({});
    std::string file;
    const auto append = [&](AVPacket& packet) { file.append(reinterpret_cast<const char*>(packet.data), packet.size); };
    encoder.write(picture, {}, append);
    encoder.flush(append);
    return file;
}

}  // namespace shd::media::av
