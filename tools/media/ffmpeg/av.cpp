#include "media/ffmpeg/av.h"

#include <utility>

#include "media/ffmpeg.h"

namespace shd::media::av {
namespace {

thread_local std::string complaint;

void log(void* /*origin*/, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR || !complaint.empty()) return;
    std::array<char, 256> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    complaint.assign(line.data(), std::strcspn(line.data(), "\n"));
}

}  // namespace

void Free::operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return avformat_close_input(&file);
    avio_closep(&file->pb);
    avformat_free_context(file);
}

void capture_log() { av_log_set_callback(log); }
std::string take_complaint() { return std::exchange(complaint, {}); }

int check(int status, std::string_view doing) {
    const std::string detail = take_complaint();
    if (status >= 0) return status;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    throw Failure("cannot {}: {}{}", doing, text.data(), detail.empty() ? "" : " (" + detail + ")");
}

Own<AVFormatContext> open_container(const std::string& path) {
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    AVFormatContext* opened = nullptr;
    const int status = avformat_open_input(&opened, ("file:" + path).c_str(), nullptr, &options);
    av_dict_free(&options);
    check(status, "read " + path);
    Own<AVFormatContext> file(opened);
    check(avformat_find_stream_info(opened, nullptr), "read " + path);
    return file;
}

AVStream* video_in(AVFormatContext& file) {
    const int index = av_find_best_stream(&file, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    return index < 0 ? nullptr : file.streams[index];
}

Own<AVCodecContext> open_decoder(const AVStream& stream, std::string_view doing) {
    const AVCodecID id = stream.codecpar->codec_id;
    // FFmpeg's own VP9 decoder leaves out the alpha.
    const bool has_side_alpha =
        id == AV_CODEC_ID_VP9 && av_dict_get(stream.metadata, "alpha_mode", nullptr, 0) != nullptr;
    const AVCodec* codec = has_side_alpha ? avcodec_find_decoder_by_name("libvpx-vp9") : avcodec_find_decoder(id);
    if (codec == nullptr) throw Failure("cannot {}: there is no decoder for {}", doing, avcodec_get_name(id));
    Own<AVCodecContext> decoder(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder.get(), stream.codecpar), doing);
    decoder->pkt_timebase = stream.time_base;
    decoder->thread_count = 0;
    decoder->max_pixels = most_pixels;
    check(avcodec_open2(decoder.get(), codec, nullptr), doing);
    return decoder;
}

}  // namespace shd::media::av

const shd::media::Ffmpeg* shd_ffmpeg_module() {
    using namespace shd::media;
    static const Ffmpeg module{av::open, av::create, av::encode_picture};
    av::capture_log();
    return &module;
}
