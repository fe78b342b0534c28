#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include "media/failure.h"
#include "media/streams.h"

/// What the parts of the FFmpeg module share.
namespace shd::media::av {

struct Free {
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    void operator()(AVFormatContext* file) const;
};
template <class T> using Own = std::unique_ptr<T, Free>;

/// Keeps FFmpeg from printing. Its latest error goes into ours.
void capture_log();

/// What FFmpeg has complained of on this thread since the last call, if anything.
std::string take_complaint();

/// Throws if `status` is an error.
int check(int status, std::string_view doing);

inline AVRational rational(Ratio ratio) {
    return {static_cast<int>(ratio.numerator), static_cast<int>(ratio.denominator)};
}

/// Opens a local file, and no protocol or other file that it may name but through the same rule.
Own<AVFormatContext> open_container(const std::string& path);
AVStream* video_in(AVFormatContext& file);
Own<AVCodecContext> open_decoder(const AVStream& stream, std::string_view doing);

// containers.cpp
bool holds(const AVOutputFormat& container, AVCodecID codec);
/// Otherwise a frame's time is its number.
bool keeps_timestamps(const AVOutputFormat& container, const AVCodec& codec);
/// The tags of `shape`, but what players assume in place of those that the file could not say.
Tags sayable_tags(const Shape& shape, const AVOutputFormat& container, AVCodecID codec);

// formats.cpp
AVPixelFormat pixel_format_of(Format format);
/// Ours that is the same, or else loses the least.
Format nearest_format(AVPixelFormat format);
void read_tags(const AVFrame& frame, Stream& stream);
void write_tags(const Shape& shape, AVCodecContext& encoder);

/// Between our formats and those that we lack, with no change of colour.
class Converter {
public:
    Own<AVFrame> convert(const AVFrame& frame, AVPixelFormat format);

private:
    Own<SwsContext> scaler_;
};

/// A frame that points at the pixels of `view`.
Own<AVFrame> frame_around(const ImageView& view);

std::unique_ptr<Source> open(const std::string& path);
std::unique_ptr<Sink> create(const SinkRequest& request);
std::string encode_picture(const ImageView& picture, const OutputOptions& options);

}  // namespace shd::media::av
