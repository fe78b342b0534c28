#pragma once

#include "media/ffmpeg/encoder.h"

namespace shd::media::av {

/// Encodes sound again, for a container that cannot hold it as it is.
class SoundTranscoder {
public:
    SoundTranscoder(const AVStream& from, const AVOutputFormat& container, AVStream& to);

    /// Null is the end. The packets that come out count time in samples.
    void write(const AVPacket* packet, const PacketHandler& handle);
    AVRational time_base() const { return encoder_->time_base; }

private:
    void drain(int least_samples, const PacketHandler& handle);
    Own<AVFrame> empty_frame() const;

    Own<AVCodecContext> decoder_;
    Own<AVCodecContext> encoder_;
    Own<SwrContext> resampler_;
    int64_t next_sample_ = AV_NOPTS_VALUE;
};

/// Carries the sound and subtitles of the input's container over to the output's. It reads the input on its
/// own, in step with the frames that are written. Times are in seconds of the input's clock.
class OtherTracks {
public:
    OtherTracks(AVFormatContext& input, AVFormatContext& output, const std::string& path);

    /// `origin` becomes time 0. With `drops_earlier`, what starts before it is left out.
    void start(double origin, bool drops_earlier);
    void copy_until(double time);
    void finish();

private:
    struct Track {
        AVStream* to = nullptr;
        std::unique_ptr<SoundTranscoder> transcoder{};
    };

    void write(Track& track, AVPacket& packet, AVRational time_base);

    AVFormatContext& input_;
    AVFormatContext& output_;
    std::string doing_;
    std::vector<Track> tracks_;  ///< by stream of the input
    Own<AVPacket> waiting_{av_packet_alloc()};
    double origin_ = 0;
    bool drops_earlier_ = false;
};

}  // namespace shd::media::av
