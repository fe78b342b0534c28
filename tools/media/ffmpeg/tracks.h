#pragma once

#include "media/ffmpeg/transcoders.h"

namespace shd::media::av {

/// All but the one that is filtered, by the names that a user knows them by.
std::vector<Extra> other_tracks(const Demuxer& input);

/// Carries those over to the output's container. It reads the input on its own, in step with the frames that are
/// written. Times are in seconds of the input's clock.
class OtherTracks {
public:
    /// `origin` becomes time 0, and what ends before it is left out.
    OtherTracks(Demuxer& input, AVFormatContext& output, const SinkRequest& request, double origin);

    /// Call this once the output has its header.
    void start();
    void copy_until(double time);
    /// With `takes_rest`, also what comes after the last frame.
    void finish(bool takes_rest);

private:
    struct Track {
        AVStream* to = nullptr;
        std::unique_ptr<Transcoder> transcoder{};
        std::optional<double> padded_from{};  ///< its last packet, if it must last as long as the video
        bool has_ended = false;
        Own<AVPacket> lead_in{};  ///< the last before the origin, which a decoder needs for the next
        int64_t last_time = AV_NOPTS_VALUE;
    };

    bool add(const AVStream& from);
    bool add_sound(const AVStream& from);
    void add_copy(const AVStream& from);
    void add_transcoded(const AVStream& from, std::unique_ptr<Transcoder> transcoder);
    bool add_attachment(const AVStream& from);
    Track& add_track(const AVStream& from);

    void take(Own<AVPacket> packet);
    void pass_on(Track& track, AVPacket& packet);
    PacketHandler writer(Track& track);
    void write(Track& track, AVPacket& packet, AVRational time_base);

    Demuxer& input_;
    AVFormatContext& output_;
    const AVOutputFormat& container_;
    const SinkRequest& request_;
    std::string doing_;
    double origin_;
    std::map<int, Track> tracks_;  ///< by stream of the input
    size_t known_streams_;
    double copied_until_ = 0;
    Own<AVPacket> waiting_;
};

}  // namespace shd::media::av
