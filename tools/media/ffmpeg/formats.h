#pragma once

#include "media/ffmpeg/av.h"

/// Between FFmpeg's pixel formats and tags, and ours.
namespace shd::media::av {

AVPixelFormat pixel_format_of(Format format);
/// Ours that is the same, or else loses the least.
Format nearest_format(AVPixelFormat format);
void read_tags(const AVFrame& from, Frame& to);
void write_tags(const Shape& shape, AVCodecContext& encoder);
Scan scan_for(AVFieldOrder order);

/// Between our formats and those that we lack, with no change of colour.
class Converter {
public:
    Own<AVFrame> convert(const AVFrame& frame, AVPixelFormat format);

private:
    Own<SwsContext> scaler_;
};

/// A frame that points at the pixels of `view`.
Own<AVFrame> frame_around(const ImageView& view);

}  // namespace shd::media::av
