#pragma once

#include "media/ffmpeg/demuxer.h"

namespace shd::media::av {

/// Encodes a track again, for a container that cannot hold it as it is. Packets go in on the output's clock, in the
/// input's ticks.
class Transcoder {
public:
    virtual ~Transcoder() = default;

    /// Null is the end.
    virtual void write(const AVPacket* packet, const PacketHandler& handle) = 0;
    /// After the last packet, goes on with silence until this time.
    virtual void pad(double /*seconds*/, const PacketHandler& /*handle*/) {}

    Own<AVCodecContext> encoder;
};

/// What a look at a whole track of sound shows. Times are in seconds of the input's clock.
struct SoundSurvey {
    double start = 0;
    double last_packet = 0;
    bool has_gaps = false;
    bool may_split_frames = false;  ///< at its ends and joins, since its container takes it as mere bytes
    uint64_t speakers = 0;          ///< all that it ever uses, or none if it does not name them
};
SoundSurvey survey_sound(const Demuxer& input, const AVStream& sound);

/// The sound starts at `start`, in seconds, with silence if need be, and loses what comes before.
std::unique_ptr<Transcoder> transcode_sound(const AVStream& from, const SoundSurvey& survey, double start,
                                            const AVOutputFormat& container, const Losses& losses);

/// Null unless they are text, and the container holds text.
std::unique_ptr<Transcoder> transcode_subtitles(const AVStream& from, const AVOutputFormat& container);

}  // namespace shd::media::av
