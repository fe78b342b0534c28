#pragma once

#include <deque>
#include <map>

#include "media/ffmpeg/av.h"

namespace shd::media::av {

/// Marks the first packet of sound after a join. Muxers heed this flag only for video.
constexpr int starts_segment = AV_PKT_FLAG_DISPOSABLE;

/// Where whole streams are joined end to end, as segments of MPEG-TS are, each starts its clock anew. This gives them
/// one clock, on which the video runs on without a gap and the other tracks keep their places beside it. A clock that
/// leaps forward has only paused, unless the count of packets breaks there too.
class Splicer {
public:
    Splicer(const AVFormatContext& file, const AVStream& video) : file_(&file), video_(&video) {}

    void push(Own<AVPacket> packet);
    /// Null if it needs more. Sound that has jumped waits for the video to jump too, unless `is_last`.
    Own<AVPacket> pop(bool is_last);
    bool has_spliced() const { return segment_ > 0; }

private:
    struct Clock {
        int segment = 0;
        int64_t offset = 0;
        int64_t last = AV_NOPTS_VALUE;  ///< the time of decoding, as the file has it
        int64_t end = AV_NOPTS_VALUE;   ///< of all that has been shown, on the one clock
        std::optional<int64_t> delay;   ///< from decoding to showing, at the start of the segment
        bool may_overlap = false;
    };

    bool jumps(const AVPacket& packet, const Clock& clock) const;
    /// Returns false if the packet has no place.
    bool retime(AVPacket& packet, Clock& clock);

    const AVFormatContext* file_;
    const AVStream* video_;
    std::map<int, Clock> clocks_;  ///< by stream
    int segment_ = 0;
    int frames_near_break_ = 0;  ///< still to come
    double latest_ = 0;          ///< the end of any track, in seconds on the one clock
    std::deque<Own<AVPacket>> video_packets_;
    std::deque<Own<AVPacket>> other_packets_;
};

}  // namespace shd::media::av
