#pragma once

#include "media/ffmpeg/demuxer.h"
#include "media/ffmpeg/formats.h"

namespace shd::media::av {

const AVCodec& encoder_named(const std::string& name);

/// An encoder, and what makes it write what the input was.
struct EncoderChoice {
    const AVCodec* codec = nullptr;
    std::vector<std::pair<std::string, std::string>> settings{};
    bool is_kept = false;                    ///< an editing or lossless codec, which the input has too
    AVPixelFormat layout = AV_PIX_FMT_NONE;  ///< the input's, which we may lack
    std::vector<AVPixelFormat> layouts{};    ///< those that the container allows, if not all of the codec's
};

/// What suits this container and this video, best first. `input` is the file that it came in, if any.
std::vector<EncoderChoice> encoder_choices(const AVOutputFormat& container, const SinkRequest& request,
                                           const Demuxer* input);

/// Counts time in frames. Encoders write their clock into the stream, where it must be the rate and not a container's.
class VideoEncoder {
public:
    /// Chooses the pixel format. The tags and the context may be amended before `open`.
    VideoEncoder(EncoderChoice choice, const Shape& wanted, const OutputOptions& options);

    Shape& shape() { return shape_; }
    AVCodecContext& context() { return *context_; }

    void open(const Metadata& metadata);
    /// Gives what it cannot take of the description's extras.
    std::vector<Extra> write(const ImageView& view, const Description& description, const PacketHandler& handle);
    void flush(const PacketHandler& handle) { encode(*context_, nullptr, handle, doing_); }

private:
    EncoderChoice choice_;
    Own<AVCodecContext> context_;
    Shape shape_;
    OutputOptions options_;
    std::string doing_;
    Converter converter_;
    int64_t frames_ = 0;
};

}  // namespace shd::media::av
