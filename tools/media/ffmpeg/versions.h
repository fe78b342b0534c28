#pragma once

#include "media/ffmpeg/av.h"

/// All that differs between FFmpeg 5.1 and later ones.
namespace shd::media::av {

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)

inline int64_t duration_of(const AVFrame& frame) { return frame.duration; }
inline Scan scan_of(const AVFrame& frame) {
    if ((frame.flags & AV_FRAME_FLAG_INTERLACED) == 0) return Scan::Progressive;
    return (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0 ? Scan::TopFieldFirst : Scan::BottomFieldFirst;
}
inline void set_scan(AVFrame& frame, Scan scan) {
    if (scan != Scan::Progressive) frame.flags |= AV_FRAME_FLAG_INTERLACED;
    if (scan == Scan::TopFieldFirst) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
}
inline std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
    return {stream.codecpar->coded_side_data, static_cast<size_t>(stream.codecpar->nb_coded_side_data)};
}
inline uint8_t* new_side_data(AVStream& stream, AVPacketSideDataType type, size_t size) {
    AVCodecParameters& codec = *stream.codecpar;
    const AVPacketSideData* made =
        av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data, type, size, 0);
    return made != nullptr ? made->data : nullptr;
}

#else

inline int64_t duration_of(const AVFrame& frame) { return frame.pkt_duration; }
inline Scan scan_of(const AVFrame& frame) {
    if (frame.interlaced_frame == 0) return Scan::Progressive;
    return frame.top_field_first != 0 ? Scan::TopFieldFirst : Scan::BottomFieldFirst;
}
inline void set_scan(AVFrame& frame, Scan scan) {
    frame.interlaced_frame = scan != Scan::Progressive ? 1 : 0;
    frame.top_field_first = scan == Scan::TopFieldFirst ? 1 : 0;
}
inline std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
    return {stream.side_data, static_cast<size_t>(stream.nb_side_data)};
}
inline uint8_t* new_side_data(AVStream& stream, AVPacketSideDataType type, size_t size) {
    return av_stream_new_side_data(&stream, type, size);
}

#endif

/// Matroska's times include Opus's delay. Its reader takes that off, but before FFmpeg 6 its writer does not add it.
constexpr bool matroska_adds_delay = LIBAVFORMAT_VERSION_MAJOR >= 60;

/// What an encoder takes. Each list has FFmpeg's usual end mark, and null means anything.
struct Abilities {
    const AVPixelFormat* pixel_formats;
    const AVRational* frame_rates;
    const AVSampleFormat* sample_formats;
    const int* sample_rates;
};

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)

inline Abilities abilities_of(const AVCodec& codec) {
    const auto list = [&](AVCodecConfig config) {
        const void* values = nullptr;
        avcodec_get_supported_config(nullptr, &codec, config, 0, &values, nullptr);
        return values;
    };
    return {static_cast<const AVPixelFormat*>(list(AV_CODEC_CONFIG_PIX_FORMAT)),
            static_cast<const AVRational*>(list(AV_CODEC_CONFIG_FRAME_RATE)),
            static_cast<const AVSampleFormat*>(list(AV_CODEC_CONFIG_SAMPLE_FORMAT)),
            static_cast<const int*>(list(AV_CODEC_CONFIG_SAMPLE_RATE))};
}
/// The container's word on the margins to hide: at the top, the bottom, the left and the right.
constexpr std::optional<AVPacketSideDataType> cropping_side_data = AV_PKT_DATA_FRAME_CROPPING;

#else

inline Abilities abilities_of(const AVCodec& codec) {
    return {codec.pix_fmts, codec.supported_framerates, codec.sample_fmts, codec.supported_samplerates};
}
constexpr std::optional<AVPacketSideDataType> cropping_side_data;

#endif

}  // namespace shd::media::av
