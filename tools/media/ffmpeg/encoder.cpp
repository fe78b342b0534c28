#include "media/ffmpeg/encoder.h"

#include <algorithm>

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
    {"ffv1", "level", "3"},
    {"libwebp", "lossless", "1"},
    {"exr", "compression", "zip16"},
    {"tiff", "compression_algo", "deflate"},
    {"mpeg4", "qmax", "3"},
    {"mpeg2video", "qmax", "3"},
    {"mpeg1video", "qmax", "3"},
    {"mjpeg", "qmax", "3"},
});

bool has_odd_chroma(const Shape& shape) {
    const Traits::Subsampling subsampling = traits_of(shape.format).subsampling;
    return (subsampling != Traits::None && shape.width % 2 != 0) ||
           (subsampling == Traits::Both && shape.height % 2 != 0);
}

}  // namespace

void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& handle, std::string_view doing) {
    check(avcodec_send_frame(&encoder, frame), doing);
    const Own<AVPacket> packet(av_packet_alloc());
    int status = 0;
    while ((status = avcodec_receive_packet(&encoder, packet.get())) >= 0) handle(*packet);
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status, doing);
}

const AVCodec& encoder_named(const std::string& name) {
    const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
    const AVCodecDescriptor* family = avcodec_descriptor_get_by_name(name.c_str());
    if (codec == nullptr && family != nullptr) codec = avcodec_find_encoder(family->id);
    if (codec == nullptr || codec->type != AVMEDIA_TYPE_VIDEO)
        throw Misuse("there is no video encoder '{}'; 'ffmpeg -encoders' lists them", name);
    return *codec;
}

const AVCodec& choose_encoder(const AVOutputFormat& container, const SinkRequest& request, AVCodecID earlier) {
    if (!request.options.codec.empty()) return encoder_named(request.options.codec);
    const std::string_view type = container.name;
    const bool needs_alpha =
        request.options.format ? traits_of(*request.options.format).has_alpha : request.needs_alpha;
    std::vector<const char*> names;
    if (type == "mov" && (needs_alpha || earlier == AV_CODEC_ID_PRORES)) names.push_back("prores_ks");
    if ((type == "matroska" || type == "avi" || type == "nut") && needs_alpha) names.push_back("ffv1");
    // Whoever holds video in one of these has chosen it.
    if (earlier == AV_CODEC_ID_FFV1 && type != "mp4" && type != "mov") names.push_back("ffv1");
    if (earlier == AV_CODEC_ID_V210) names.push_back("v210");
    if (earlier == AV_CODEC_ID_HEVC) names.push_back("libx265");
    names.push_back("libx264");
    for (const char* name : names)
        if (const AVCodec* codec = avcodec_find_encoder_by_name(name); codec != nullptr && holds(container, codec->id))
            return *codec;
    const AVCodec* usual = avcodec_find_encoder(container.video_codec);
    if (usual == nullptr) throw Misuse("{} cannot hold video", request.options.path);
    return *usual;
}

VideoEncoder::VideoEncoder(const AVCodec& codec, const Shape& wanted, const OutputOptions& options)
    : context_(avcodec_alloc_context3(&codec)),
      shape_(wanted),
      options_(options),
      doing_(fmt::format("encode {} with {}", options.path, codec.name)) {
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
    if (codec.pix_fmts != nullptr)
        format = avcodec_find_best_pix_fmt_of_list(codec.pix_fmts, format, traits.has_alpha ? 1 : 0, nullptr);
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

void VideoEncoder::open() {
    write_tags(shape_, *context_);
    AVDictionary* settings = nullptr;
    const auto& given = options_.codec_options;
    const bool sets_rate = std::any_of(given.begin(), given.end(),
                                       [](const auto& option) { return option.first == "b" || option.first == "qp"; });
    for (const Default& each : defaults)
        if (each.encoder == context_->codec->name && !(sets_rate && each.option == std::string_view("crf")))
            av_dict_set(&settings, each.option, each.value, 0);
    for (const auto& [name, value] : given) av_dict_set(&settings, name.c_str(), value.c_str(), 0);
    const int status = avcodec_open2(context_.get(), nullptr, &settings);
    const auto unknown = std::find_if(given.begin(), given.end(), [&](const auto& option) {
        return av_dict_get(settings, option.first.c_str(), nullptr, 0) != nullptr;
    });
    av_dict_free(&settings);
    check(status, doing_);
    if (unknown != given.end()) throw Misuse("{} has no option '{}'", context_->codec->name, unknown->first);
}

void VideoEncoder::write(const ImageView& view, int64_t time, const PacketHandler& handle) {
    Own<AVFrame> frame = frame_around(view);
    if (frame->format != context_->pix_fmt) frame = converter_.convert(*frame, context_->pix_fmt);
    frame->pts = time;
    frame->colorspace = context_->colorspace;
    frame->color_range = context_->color_range;
    frame->color_primaries = context_->color_primaries;
    frame->color_trc = context_->color_trc;
    frame->chroma_location = context_->chroma_sample_location;
    frame->sample_aspect_ratio = context_->sample_aspect_ratio;
    frame->interlaced_frame = shape_.tags.scan != Scan::Progressive ? 1 : 0;
    frame->top_field_first = shape_.tags.scan == Scan::TopFieldFirst ? 1 : 0;
    encode(*context_, frame.get(), handle, doing_);
}

std::string encode_picture(const ImageView& picture, const OutputOptions& options) {
    const AVCodecID id = av_guess_codec(av_guess_format("image2", nullptr, nullptr), nullptr, options.path.c_str(),
                                        nullptr, AVMEDIA_TYPE_VIDEO);
    const std::string name = !options.codec.empty()   ? options.codec
                             : id == AV_CODEC_ID_WEBP ? "libwebp"
                                                      : avcodec_get_name(id);
    OutputOptions any_format = options;
    any_format.format.reset();
    VideoEncoder encoder(encoder_named(name), picture.shape, any_format);
    encoder.open();
    std::string file;
    const auto append = [&](AVPacket& packet) { file.append(reinterpret_cast<const char*>(packet.data), packet.size); };
    encoder.write(picture, 0, append);
    encoder.flush(append);
    return file;
}

}  // namespace shd::media::av
