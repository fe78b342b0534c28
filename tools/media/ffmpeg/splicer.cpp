#include "media/ffmpeg/splicer.h"

namespace shd::media::av {
namespace {

// In seconds with nothing on any track.
constexpr double longest_gap_at_join = 10;
constexpr double longest_pause = 3600;
constexpr size_t most_waiting = 512;

Own<AVPacket> take_front(std::deque<Own<AVPacket>>& packets) {
    Own<AVPacket> packet = std::move(packets.front());
    packets.pop_front();
    return packet;
}

}  // namespace

void Splicer::push(Own<AVPacket> packet) {
    constexpr int reach_of_break = 4;  // the flag is on one of the last frames before it
    if (packet->stream_index == video_->index)
        frames_near_break_ =
            (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 ? reach_of_break : std::max(frames_near_break_ - 1, 0);
    (packet->stream_index == video_->index ? video_packets_ : other_packets_).push_back(std::move(packet));
}

Own<AVPacket> Splicer::pop(bool is_last) {
    while (!other_packets_.empty()) {
        const AVPacket& next = *other_packets_.front();
        const AVStream& stream = *file_->streams[next.stream_index];
        Clock& clock = clocks_[stream.index];
        // Subtitles and data are too sparse to show a jump.
        const bool is_steady = is_one_of(stream.codecpar->codec_type, {AVMEDIA_TYPE_AUDIO, AVMEDIA_TYPE_VIDEO});
        const bool has_jumped = is_steady && jumps(next, clock);
        if (has_jumped && clock.segment == segment_ && !is_last && other_packets_.size() < most_waiting) break;
        if (has_jumped || !is_steady || clock.last == AV_NOPTS_VALUE) {
            clock.segment = segment_;
            clock.offset = av_rescale_q(clocks_[video_->index].offset, video_->time_base, stream.time_base);
            clock.may_overlap = has_jumped;
        }
        Own<AVPacket> packet = take_front(other_packets_);
        if (clock.may_overlap && stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) packet->flags |= starts_segment;
        if (retime(*packet, clock)) return packet;
    }
    if (video_packets_.empty()) return nullptr;
    Own<AVPacket> packet = take_front(video_packets_);
    Clock& clock = clocks_[video_->index];
    if (jumps(*packet, clock)) {
        if (packet->dts > clock.last)
            tell("note",
                 "the input's clock leaps by {:.0f} seconds where two streams seem joined, and that gap is closed",
                 seconds(packet->dts - clock.last, video_->time_base));
        clock.offset = clock.end - std::max(packet->pts, packet->dts);
        clock.delay.reset();
        clock.segment = ++segment_;
    }
    retime(*packet, clock);
    return packet;
}

bool Splicer::jumps(const AVPacket& packet, const Clock& clock) const {
    if (packet.dts == AV_NOPTS_VALUE || clock.last == AV_NOPTS_VALUE) return false;
    const AVRational tick = file_->streams[packet.stream_index]->time_base;
    const bool is_at_join = frames_near_break_ > 0 || clock.segment != segment_;
    return packet.dts + packet.duration / 2 < clock.last ||
           seconds(packet.dts + clock.offset, tick) > latest_ + (is_at_join ? longest_gap_at_join : longest_pause);
}

bool Splicer::retime(AVPacket& packet, Clock& clock) {
    if (packet.dts != AV_NOPTS_VALUE) clock.last = packet.dts;
    for (int64_t* time : {&packet.pts, &packet.dts})
        if (*time != AV_NOPTS_VALUE) *time += clock.offset;
    if (packet.pts == AV_NOPTS_VALUE && packet.dts == AV_NOPTS_VALUE) return true;
    if (packet.pts != AV_NOPTS_VALUE && packet.dts != AV_NOPTS_VALUE && !clock.delay)
        clock.delay = packet.pts - packet.dts;
    const int64_t time = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts + clock.delay.value_or(0);
    // A segment's sound may last a little longer than its video.
    if (clock.may_overlap && time + packet.duration / 2 < clock.end) return false;
    clock.may_overlap = false;
    clock.end = std::max(clock.end, time + packet.duration);
    latest_ = std::max(latest_, seconds(clock.end, file_->streams[packet.stream_index]->time_base));
    return true;
}

}  // namespace shd::media::av
