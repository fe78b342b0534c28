#include <algorithm>
#include <cmath>
#include <utility>

#include "media/ffmpeg/av.h"

namespace shd::media::av {
namespace {

/// The nearest quarter turn or mirror image.
Turn turn_of(const AVStream& video) {
    const auto* matrix =
        reinterpret_cast<const int32_t*>(av_stream_get_side_data(&video, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
    if (matrix == nullptr) return upright;
    const auto sign = [&](int n) { return matrix[n] < 0 ? -1 : 1; };
    return std::abs(int64_t{matrix[1]}) > std::abs(int64_t{matrix[0]}) ? Turn{0, sign(1), sign(3), 0}
                                                                       : Turn{sign(0), 0, 0, sign(4)};
}

class VideoSource : public Source {
public:
    explicit VideoSource(const std::string& path) : path_(path), file_(open_container(path)), video_(video_in(*file_)) {
        if (video_ == nullptr) throw Failure("{} has no pictures in it", path);
        for (AVStream* other : std::span(file_->streams, file_->nb_streams))
            if (other != video_) other->discard = AVDISCARD_ALL;
        decoder_ = open_decoder(*video_, "decode " + path);
        ahead_ = decode();
        if (!ahead_) throw Failure("{} has no frame that can be decoded", path);
        describe(*ahead_);
    }

    /// Numbers are places in the order of time, which the packets give without being decoded.
    void seek(int64_t first) override {
        if (first == 0) return;
        std::vector<int64_t> times;
        std::vector<std::pair<int64_t, int64_t>> keys;  // when each is shown, and decoded
        const Own<AVFormatContext> again = open_container(path_);
        for (const Own<AVPacket> packet(av_packet_alloc()); av_read_frame(again.get(), packet.get()) >= 0;
             av_packet_unref(packet.get())) {
            if (packet->stream_index != video_->index || (packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
            if (packet->pts == AV_NOPTS_VALUE) return;
            if (packet->pts >= origin_) times.push_back(packet->pts);
            if ((packet->flags & AV_PKT_FLAG_KEY) != 0) keys.emplace_back(packet->pts, packet->dts);
        }
        std::sort(times.begin(), times.end());
        if (first >= std::ssize(times) || std::adjacent_find(times.begin(), times.end()) != times.end()) return;
        const auto key =
            std::find_if(keys.rbegin(), keys.rend(), [&](const auto& each) { return each.first <= times[first]; });
        if (key == keys.rend() || key->first <= origin_ || key->second == AV_NOPTS_VALUE) return;
        check(av_seek_frame(file_.get(), video_->index, key->second, AVSEEK_FLAG_BACKWARD), "seek in " + path_);
        avcodec_flush_buffers(decoder_.get());
        is_seeking_ = true;
        do ahead_ = decode();
        while (ahead_ && ahead_->best_effort_timestamp < times[first]);
        is_seeking_ = false;
        if (!ahead_ || ahead_->best_effort_timestamp != times[first])
            throw Failure("cannot find frame {} of {} by its time", first, path_);
        number_ = first;
    }

    bool read(Frame& frame) override {
        Own<AVFrame> decoded = ahead_ ? std::move(ahead_) : decode();
        if (!decoded) return false;
        const auto native = static_cast<AVPixelFormat>(decoded->format);
        const Format format = native == first_format_ ? stream.shape.format : nearest_format(native);
        frame.number = number_++;
        // Time must rise, even in a file that has none or restarts it.
        const int64_t stamp = decoded->best_effort_timestamp;
        frame.duration = decoded->pkt_duration > 0 ? decoded->pkt_duration : usual_duration_;
        frame.time = stamp != AV_NOPTS_VALUE && stamp - origin_ > last_time_ ? stamp - origin_ : next_time_;
        last_time_ = frame.time;
        next_time_ = frame.time + frame.duration;

        if (pixel_format_of(format) != native) decoded = converter_.convert(*decoded, pixel_format_of(format));
        frame.view.shape = {decoded->width, decoded->height, format};
        for (int n = 0; n < frame.view.shape.plane_count(); ++n)
            frame.view.planes[n] = {reinterpret_cast<const std::byte*>(decoded->data[n]), decoded->linesize[n]};
        frame.buffer = std::move(decoded);
        return true;
    }

private:
    void describe(AVFrame& first) {
        first_format_ = static_cast<AVPixelFormat>(first.format);
        stream.shape = {first.width, first.height, nearest_format(first_format_)};
        read_tags(first, stream);
        if (const AVRational aspect = av_guess_sample_aspect_ratio(file_.get(), video_, &first); aspect.num > 0)
            stream.shape.tags.pixel_aspect = {aspect.num, aspect.den};
        stream.turn = turn_of(*video_);
        if (const AVRational rate = av_guess_frame_rate(file_.get(), video_, &first); rate.num > 0)
            stream.rate = {rate.num, rate.den};
        stream.tick = {video_->time_base.num, video_->time_base.den};
        usual_duration_ = std::max<int64_t>(1, av_rescale_q(1, rational(stream.rate.inverse()), video_->time_base));
        origin_ = first.best_effort_timestamp == AV_NOPTS_VALUE ? 0 : first.best_effort_timestamp;
        stream.start = static_cast<double>(origin_) * av_q2d(video_->time_base);
        if (video_->nb_frames > 0) stream.frames = video_->nb_frames;
        else if (file_->duration > 0) stream.frames = std::llround(stream.rate.times(file_->duration) / AV_TIME_BASE);
        const std::string_view reader = file_->iformat->name;
        if (reader == "image2" || reader.ends_with("_pipe")) stream.picture = traits_of(stream.shape.format);
        else stream.container = path_;
    }

    /// Gives null at the end. FFmpeg hides damage as well as it can, so each sign of it is looked for.
    Own<AVFrame> decode() {
        const std::string doing = fmt::format("decode frame {} of {}", number_, path_);
        Own<AVFrame> frame(av_frame_alloc());
        int status = 0;
        while ((status = avcodec_receive_frame(decoder_.get(), frame.get())) == AVERROR(EAGAIN)) {
            const Own<AVPacket> packet(av_packet_alloc());
            take_complaint();
            const int got = av_read_frame(file_.get(), packet.get());
            if (got == AVERROR_EOF) {
                if (const std::string complaint = take_complaint(); !complaint.empty())
                    throw Failure("{} is cut off near frame {}: {}", path_, number_, complaint);
                // An AVI that has lost its end has lost its index, and only its header tells.
                if (file_->iformat->name == std::string_view("avi") &&
                    avformat_index_get_entries_count(video_) < video_->nb_frames &&
                    last_packet_ + 1 < video_->nb_frames)
                    throw Failure("{} is cut off after {} of its {} frames", path_, last_packet_ + 1,
                                  video_->nb_frames);
                check(avcodec_send_packet(decoder_.get(), nullptr), doing);
            } else if (check(got, doing); packet->stream_index == video_->index) {
                if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0)
                    throw Failure("{} is damaged or cut off near frame {}", path_, number_);
                last_packet_ = packet->dts;
                check(avcodec_send_packet(decoder_.get(), packet.get()), doing);
            }
        }
        if (status == AVERROR_EOF) return nullptr;
        check(status, doing);
        if (frame->decode_error_flags != 0 && !is_seeking_) throw Failure("frame {} of {} is damaged", number_, path_);
        return frame;
    }

    std::string path_;
    Own<AVFormatContext> file_;
    AVStream* video_;
    Own<AVCodecContext> decoder_;
    Converter converter_;
    Own<AVFrame> ahead_;
    AVPixelFormat first_format_ = AV_PIX_FMT_NONE;
    bool is_seeking_ = false;
    int64_t number_ = 0;
    int64_t last_packet_ = 0;
    int64_t origin_ = 0;
    int64_t usual_duration_ = 1;
    int64_t last_time_ = -1;
    int64_t next_time_ = 0;
};

}  // namespace

std::unique_ptr<Source> open(const std::string& path) { return std::make_unique<VideoSource>(path); }

}  // namespace shd::media::av
