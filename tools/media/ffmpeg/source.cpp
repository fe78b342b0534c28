#include <cmath>
#include <utility>

#include "media/ffmpeg/boxes.h"
#include "media/ffmpeg/formats.h"
#include "media/ffmpeg/side_data.h"
#include "media/ffmpeg/tags.h"
#include "media/ffmpeg/tracks.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

/// Containers with a coarse clock give only something near a rate such as 60000/1001.
AVRational standard_rate(AVRational rate) {
    const double whole = std::round(av_q2d(rate) * 1.001);
    const bool is_near = whole > 0 && whole < 1000 && std::fabs(av_q2d(rate) * 1.001 / whole - 1) < 2e-4;
    return is_near ? AVRational{static_cast<int>(whole) * 1000, 1001} : rate;
}

/// Gives frames their times. A constant rate that a container has rounded to its own ticks, such as milliseconds,
/// becomes exact again, in ticks that are fine enough for both.
class FrameClock {
public:
    FrameClock(AVRational coarse, AVRational rate, int64_t origin)
        : coarse_(coarse),
          tick_(av_gcd_q(coarse, av_inv_q(rate), 1'000'000, coarse)),
          period_(std::max<int64_t>(1, av_rescale_q(1, av_inv_q(rate), tick_))),
          origin_(origin) {}

    Ratio tick() const { return {tick_.num, tick_.den}; }
    int64_t origin() const { return origin_; }

    void time(const AVFrame& from, Frame& to) {
        const int64_t stamp = from.best_effort_timestamp;
        int64_t time = stamp == AV_NOPTS_VALUE ? next_ : fine(stamp - origin_);
        const int64_t on_grid = av_rescale(time, 1, period_) * period_;
        is_regular_ &= std::abs(time - on_grid) < fine(1);
        if (is_regular_) time = on_grid;
        const int64_t duration = fine(duration_of(from));
        to.duration = duration <= 0 || std::abs(duration - period_) < fine(1) ? period_ : duration;
        last_ = to.time = time > last_ ? time : next_;  // it must rise, whatever the file says
        next_ = to.time + to.duration;
    }

private:
    int64_t fine(int64_t ticks) const { return av_rescale_q(ticks, coarse_, tick_); }

    AVRational coarse_;
    AVRational tick_;
    int64_t period_;
    int64_t origin_;
    bool is_regular_ = true;
    int64_t last_ = -1;
    int64_t next_ = 0;
};

class VideoSource : public Source {
public:
    VideoSource(const std::string& path, const std::string& name)
        : name_(name),
          input_(path, name),
          video_(input_.video()),
          decoder_(open_decoder(video_, "decode " + name, &complaints_)) {
        // A broadcast that starts between key frames has nothing to show before the first.
        is_finding_start_ = input_.is_broadcast() || (input_.file().iformat->flags & AVFMT_NOTIMESTAMPS) != 0;
        awaits_key_ = is_finding_start_ && decoder_->codec_id == AV_CODEC_ID_HEVC;
        ahead_ = decode();
        is_finding_start_ = false;
        if (!ahead_) throw Failure("{} has no frame that can be decoded", name);
        describe_stream(*ahead_, path);
    }

    /// Numbers are places in the order of time, which the packets give without being decoded.
    void seek(int64_t first) override {
        if (first == 0) return;
        std::vector<int64_t> times;
        std::vector<std::pair<int64_t, int64_t>> keys;  // when each is shown, and decoded
        bool lacks_times = false;
        const bool has_spliced = input_.scan([&](const AVPacket& packet) {
            if (packet.stream_index != video_.index || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return;
            lacks_times |= packet.pts == AV_NOPTS_VALUE;
            if (packet.pts >= clock_->origin()) times.push_back(packet.pts);
            if ((packet.flags & AV_PKT_FLAG_KEY) != 0) keys.emplace_back(packet.pts, packet.dts);
        });
        std::sort(times.begin(), times.end());
        if (has_spliced || lacks_times || first >= std::ssize(times) ||
            std::adjacent_find(times.begin(), times.end()) != times.end())
            return;
        const auto key =
            std::find_if(keys.rbegin(), keys.rend(), [&](const auto& each) { return each.first <= times[first]; });
        if (key == keys.rend() || key->first <= clock_->origin() || key->second == AV_NOPTS_VALUE) return;
        input_.seek(key->second);
        avcodec_flush_buffers(decoder_.get());
        is_finding_start_ = true;
        do ahead_ = decode();
        while (ahead_ && ahead_->best_effort_timestamp < times[first]);
        is_finding_start_ = false;
        if (!ahead_ || ahead_->best_effort_timestamp != times[first])
            throw Failure("cannot find frame {} of {} by its time", first, name_);
        number_ = first;
    }

    bool read(Frame& frame) override {
        Own<AVFrame> decoded = ahead_ ? std::move(ahead_) : decode();
        if (!decoded) return false;
        describe(*decoded, frame);
        frame.number = number_++;
        clock_->time(*decoded, frame);
        if (const AVPixelFormat format = pixel_format_of(frame.view.shape.format); format != decoded->format)
            decoded = converter_.convert(*decoded, format);
        for (int n = 0; n < frame.view.shape.plane_count(); ++n)
            frame.view.planes[n] = {reinterpret_cast<const std::byte*>(decoded->data[n]), decoded->linesize[n]};
        frame.buffer = std::move(decoded);
        return true;
    }

    /// A container's own word is often the length of its sound.
    std::optional<double> measure() const override {
        std::optional<int64_t> end;
        bool lacks_times = false;
        const int64_t period = av_rescale_q(1, av_inv_q(rational(stream.rate)), video_.time_base);
        input_.scan([&](const AVPacket& packet) {
            if (packet.stream_index != video_.index || (packet.flags & AV_PKT_FLAG_DISCARD) != 0) return;
            lacks_times |= packet.pts == AV_NOPTS_VALUE;
            end = std::max(end, std::optional(packet.pts + (packet.duration > 0 ? packet.duration : period)));
        });
        return end && !lacks_times ? seconds(*end - clock_->origin(), video_.time_base) : stream.duration();
    }

private:
    void describe_stream(AVFrame& first, const std::string& path) {
        AVFormatContext& file = input_.file();
        const std::string_view reader = file.iformat->name;
        if (reader == "image2" || reader.ends_with("_pipe")) stream.kind = Stream::Pages;
        // The lossless codecs that mark interlaced frames do not say which field is first.
        const bool codec_says_fields =
            scan_of(first) != Scan::Progressive && (decoder_->codec_descriptor->props & AV_CODEC_PROP_LOSSY) != 0;
        if (!codec_says_fields) container_scan_ = scan_for(video_.codecpar->field_order);
        read_side_data(video_, of_track_);
        lasting_ = of_track_;
        Frame frame;
        describe(first, frame);
        stream.shape = frame.view.shape;

        if (const AVRational rate = standard_rate(av_guess_frame_rate(&file, &video_, &first)); rate.num > 0)
            stream.rate = {rate.num, rate.den};
        clock_.emplace(video_.time_base, rational(stream.rate),
                       first.best_effort_timestamp == AV_NOPTS_VALUE ? 0 : first.best_effort_timestamp);
        stream.tick = clock_->tick();
        stream.start = seconds(clock_->origin(), video_.time_base);
        if (video_.nb_frames > 0) stream.frames = video_.nb_frames;
        else if (file.duration > 0) stream.frames = std::llround(stream.rate.times(file.duration) / AV_TIME_BASE);
        if (stream.kind == Stream::Pages) return;
        stream.has_alpha = traits_of(stream.shape.format).has_alpha && first.format != AV_PIX_FMT_PAL8;
        stream.container = path;
        for (const std::vector<Extra>& extras :
             {other_tracks(input_), track_extras(video_), tags_and_chapters(input_), boxed_records(input_).extras()})
            stream.extras.insert(stream.extras.end(), extras.begin(), extras.end());
    }

    void describe(AVFrame& from, Frame& to) {
        if (from.format != format_.first)
            format_ = {from.format, nearest_format(static_cast<AVPixelFormat>(from.format))};
        to.view.shape = {from.width, from.height, format_.second};
        if (stands_alone(decoder_->codec_id)) lasting_ = of_track_;
        read_side_data(from, lasting_);
        to.description = lasting_;
        read_tags(from, to);
        if (stream.kind == Stream::Pages) to.description.stored = traits_of(format_.second);
        Tags& tags = to.view.shape.tags;
        if (container_scan_ != Scan::Progressive) tags.scan = container_scan_;
        if (const AVRational aspect = av_guess_sample_aspect_ratio(&input_.file(), &video_, &from); aspect.num > 0)
            tags.pixel_aspect = {aspect.num, aspect.den};
    }

    /// HEVC's decoder would make up what the frames before the first key frame refer to.
    Own<AVPacket> next_packet() {
        Own<AVPacket> packet = input_.read_video();
        while (packet && awaits_key_ && (packet->flags & AV_PKT_FLAG_KEY) == 0) packet = input_.read_video();
        awaits_key_ = false;
        return packet;
    }

    /// Gives null at the end.
    Own<AVFrame> decode() {
        const std::string doing = fmt::format("decode frame {} of {}", number_, name_);
        const auto check_decoding = [&](int status) {
            if (!is_finding_start_ || status != AVERROR_INVALIDDATA) check(status, doing);
            if (const std::string complaint = complaints_.take();
                !complaint.empty() && (!is_finding_start_ || status != AVERROR_INVALIDDATA))
                throw Failure("{} is damaged near frame {}: {}", name_, number_, complaint);
        };
        Own<AVFrame> frame(av_frame_alloc());
        for (int status = 0; (status = avcodec_receive_frame(decoder_.get(), frame.get())) < 0;) {
            check_decoding(status == AVERROR(EAGAIN) || status == AVERROR_EOF ? 0 : status);
            if (status == AVERROR_EOF) return nullptr;
            if (status != AVERROR(EAGAIN)) continue;
            check_decoding(avcodec_send_packet(decoder_.get(), next_packet().get()));
        }
        check_decoding(0);
        if (frame->decode_error_flags != 0 && !(is_finding_start_ && clock_))
            throw Failure("frame {} of {} is damaged", number_, name_);
        crop(video_, *frame);
        return frame;
    }

    std::string name_;
    Demuxer input_;
    AVStream& video_;
    Complaints complaints_;
    Own<AVCodecContext> decoder_;
    Converter converter_;
    std::optional<FrameClock> clock_;
    Own<AVFrame> ahead_;
    std::pair<int, Format> format_{AV_PIX_FMT_NONE, {}};  ///< the latest frame's, and ours for it
    Description of_track_;
    Description lasting_;  ///< with what the frames so far have added
    Scan container_scan_ = Scan::Progressive;
    bool is_finding_start_ = false;
    bool awaits_key_ = false;
    int64_t number_ = 0;
};

}  // namespace

std::unique_ptr<Source> open(const std::string& path, const std::string& name) {
    return std::make_unique<VideoSource>(path, name);
}

}  // namespace shd::media::av
