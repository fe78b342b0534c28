#pragma once

#include <functional>

#include "media/ffmpeg/av.h"

namespace shd::media::av {

using PacketHandler = std::function<void(AVPacket&)>;

/// Sends a frame, or null at the end, and hands on the packets that are ready.
void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& handle, std::string_view doing);

const AVCodec& encoder_named(const std::string& name);

/// What suits this container and this video. `earlier` is the codec that it came in.
const AVCodec& choose_encoder(const AVOutputFormat& container, const SinkRequest& request, AVCodecID earlier);

class VideoEncoder {
public:
    /// Chooses the pixel format. The tags and the context may be amended before `open`.
    VideoEncoder(const AVCodec& codec, const Shape& wanted, const OutputOptions& options);

    Shape& shape() { return shape_; }
    AVCodecContext& context() { return *context_; }

    void open();
    void write(const ImageView& view, int64_t time, const PacketHandler& handle);
    void flush(const PacketHandler& handle) { encode(*context_, nullptr, handle, doing_); }

private:
    Own<AVCodecContext> context_;
    Shape shape_;
    OutputOptions options_;
    std::string doing_;
    Converter converter_;
};

}  // namespace shd::media::av
