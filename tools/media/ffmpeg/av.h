#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <algorithm>
#include <mutex>
#include <span>

#include "media/failure.h"
#include "media/streams.h"

/// What the parts of the FFmpeg module share.
namespace shd::media::av {

struct Free {
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(AVFilterGraph* graph) const { avfilter_graph_free(&graph); }
    void operator()(AVAudioFifo* queue) const { av_audio_fifo_free(queue); }
    void operator()(AVFormatContext* file) const;
};
template <class T> using Own = std::unique_ptr<T, Free>;

/// Keeps FFmpeg from printing. Its latest error goes into ours.
void capture_log();

/// Throws if `status` is an error.
int check(int status, std::string_view doing);

inline AVRational rational(Ratio ratio) {
    return {static_cast<int>(ratio.numerator), static_cast<int>(ratio.denominator)};
}
inline double seconds(int64_t ticks, AVRational tick) { return static_cast<double>(ticks) * av_q2d(tick); }
inline std::span<AVStream*> streams_of(const AVFormatContext& file) { return {file.streams, file.nb_streams}; }

template <class T> bool is_one_of(T value, std::initializer_list<std::type_identity_t<T>> list) {
    return std::count(list.begin(), list.end(), value) > 0;
}

/// Whether each frame is a picture of its own, which owes nothing to those before it.
inline bool stands_alone(AVCodecID codec) {
    return codec == AV_CODEC_ID_PNG || (avcodec_descriptor_get(codec)->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
}

/// FFmpeg hides damage as well as it can, and often tells only its log. A demuxer or a decoder whose `opaque` points
/// at one of these has such messages kept there. Any thread may use it.
class Complaints {
public:
    void add(std::string message);
    /// The first since the last call, if any.
    std::string take();

private:
    std::mutex mutex_;
    std::string first_;
};

Own<AVCodecContext> open_decoder(const AVStream& stream, std::string_view doing, Complaints* complaints = nullptr);

using PacketHandler = std::function<void(AVPacket&)>;

/// Sends a frame, or null at the end, and hands on the packets that are ready.
void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& handle, std::string_view doing);

std::unique_ptr<Source> open(const std::string& path, const std::string& name);
std::unique_ptr<Sink> create(const SinkRequest& request);
std::string encode_picture(const ImageView& picture, const OutputOptions& options);

}  // namespace shd::media::av
