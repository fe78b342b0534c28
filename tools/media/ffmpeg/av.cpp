#include "media/ffmpeg/av.h"

#include <cstring>
#include <regex>
#include <utility>

#include "media/modules.h"

namespace shd::media::av {
namespace {

thread_local std::string latest_error;

/// Decoders also complain of harmless things, such as a private header or a stream that starts in mid-flight.
bool tells_of_damage(const std::string& message) {
    static const std::regex words(
        "CRC|checksum|error while decoding|damaged|bytestream end mismatch|EOI missing|find ref with POC",
        std::regex::icase);
    return std::regex_search(message, words);
}

void log(void* origin, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR) return;
    std::array<char, 256> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    const std::string message(line.data(), std::strcspn(line.data(), "\n"));
    if (latest_error.empty()) latest_error = message;
    const AVClass* const kind = origin != nullptr ? *static_cast<const AVClass**>(origin) : nullptr;
    void* const complaints = kind == avformat_get_class() ? static_cast<AVFormatContext*>(origin)->opaque
                             : kind == avcodec_get_class() && tells_of_damage(message)
                                 ? static_cast<AVCodecContext*>(origin)->opaque
                                 : nullptr;
    if (complaints != nullptr) static_cast<Complaints*>(complaints)->add(message);
}

}  // namespace

void Free::operator()(AVFormatContext* file) const {
    if (file->iformat != nullptr) return avformat_close_input(&file);
    avio_closep(&file->pb);
    avformat_free_context(file);
}

void capture_log() { av_log_set_callback(log); }

int check(int status, std::string_view doing) {
    const std::string detail = std::exchange(latest_error, {});
    if (status >= 0) return status;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    throw Failure("cannot {}: {}{}", doing, text.data(), detail.empty() ? "" : " (" + detail + ")");
}

void Complaints::add(std::string message) {
    const std::scoped_lock lock(mutex_);
    if (first_.empty()) first_ = std::move(message);
}

std::string Complaints::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(first_, {});
}

Own<AVCodecContext> open_decoder(const AVStream& stream, std::string_view doing, Complaints* complaints) {
    const AVCodecID id = stream.codecpar->codec_id;
    // FFmpeg's own VP8 and VP9 decoders leave out the alpha.
    const bool has_side_alpha = is_one_of(id, {AV_CODEC_ID_VP8, AV_CODEC_ID_VP9}) &&
                                av_dict_get(stream.metadata, "alpha_mode", nullptr, 0) != nullptr;
    const AVCodec* codec = has_side_alpha
                               ? avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9")
                               : avcodec_find_decoder(id);
    if (codec == nullptr) throw Failure("cannot {}: there is no decoder for {}", doing, avcodec_get_name(id));
    Own<AVCodecContext> decoder(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder.get(), stream.codecpar), doing);
    decoder->pkt_timebase = stream.time_base;
    decoder->thread_count = 0;
    decoder->max_pixels = most_pixels;
    decoder->opaque = complaints;
    // Where frames depend on others, the start of a whole stream may look like damage.
    if (complaints != nullptr)
        decoder->err_recognition = AV_EF_CRCCHECK | (stands_alone(id) || id == AV_CODEC_ID_HEVC ? AV_EF_EXPLODE : 0);
    check(avcodec_open2(decoder.get(), codec, nullptr), doing);
    return decoder;
}

void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& handle, std::string_view doing) {
    check(avcodec_send_frame(&encoder, frame), doing);
    const Own<AVPacket> packet(av_packet_alloc());
    int status = 0;
    while ((status = avcodec_receive_packet(&encoder, packet.get())) >= 0) handle(*packet);
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status, doing);
}

}  // namespace shd::media::av

const shd::media::FfmpegModule* shd_ffmpeg_module() {
    using namespace shd::media;
    static const FfmpegModule module{av::open, av::create, av::encode_picture};
    av::capture_log();
    return &module;
}
