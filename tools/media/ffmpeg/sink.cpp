// Writes a container: the filtered video, and beside it all else that the input's container had. FFmpeg's muxers drop
// what they have no place for without a word, so the finished file is read back to see what is missing.
#include <cmath>
#include <deque>
#include <utility>

#include "media/ffmpeg/boxes.h"
#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/encoder.h"
#include "media/ffmpeg/rates.h"
#include "media/ffmpeg/side_data.h"
#include "media/ffmpeg/tags.h"
#include "media/ffmpeg/tracks.h"
#include "media/output_file.h"

namespace shd::media::av {
namespace {

const AVOutputFormat& container_for(const std::string& path) {
    const AVOutputFormat* container = av_guess_format(nullptr, path.c_str(), nullptr);
    if (container == nullptr || (container->flags & AVFMT_NOFILE) != 0)
        throw Misuse("cannot tell what type of file {} should be; try .png, .jpg, .mp4, .mov, .mkv, .y4m or .raw",
                     path);
    return *container;
}

/// Whether this is the profile of lossless H.264, or the level of lossless HEVC.
bool may_be_lossless(const AVCodecParameters& video) {
    constexpr int high_444_predictive = 244;
    constexpr int level_8_5 = 255;
    return (video.codec_id == AV_CODEC_ID_H264 && video.profile == high_444_predictive) ||
           (video.codec_id == AV_CODEC_ID_HEVC && video.level == level_8_5);
}

/// The encoder knows frames by their numbers. This gives its packets their times again.
class Timetable {
public:
    void add(int64_t time, int64_t duration) { frames_.push_back({time, duration}); }

    void retime(AVPacket& packet, int64_t period) {
        packet.duration = at(packet.pts).duration;
        packet.pts = at(packet.pts).time;
        const int64_t decoded = packet.dts;  // which is negative for the first, where frames are reordered
        packet.dts = at(decoded).time + std::min<int64_t>(decoded, 0) * period;
        for (; first_ < decoded && frames_.size() > 1; ++first_) frames_.pop_front();
    }

private:
    struct Span {
        int64_t time;
        int64_t duration;
    };

    const Span& at(int64_t number) const {
        return frames_[std::clamp<int64_t>(number - first_, 0, std::ssize(frames_) - 1)];
    }

    std::deque<Span> frames_;
    int64_t first_ = 0;
};

class VideoSink : public Sink {
public:
    explicit VideoSink(const SinkRequest& request)
        : request_(request),
          source_(request_.source),
          container_(container_for(request.options.path)),
          doing_("write " + request.options.path),
          file_(request.options.path) {
        AVFormatContext* output = nullptr;
        check(avformat_alloc_output_context2(&output, &container_, nullptr, ("file:" + file_.path_to_write()).c_str()),
              doing_);
        output_.reset(output);
        if (!source_.container.empty()) input_.emplace(source_.container, source_.container);
        choose_encoder();
        add_video();
        choose_origin();
        if (input_) {
            tracks_.emplace(*input_, *output, request_, origin_);
            copy_tags(*input_, *output, request.first.number, request.fields, request.options.strips);
            if (!request.options.ends_early) add_chapters(INFINITY);
        }
        check(avio_open(&output->pb, output->url, AVIO_FLAG_WRITE), doing_);
        if (is_quicktime(container_)) {
            const bool has_profile =
                !request.first.description.metadata.profile.empty() && traits_of(shape.format).model == Traits::Rgb;
            av_opt_set(output, "movflags", has_profile ? "+write_colr+prefer_icc" : "+write_colr",
                       AV_OPT_SEARCH_CHILDREN);
        }
        tags_ = all_tags(*output);
        check(avformat_write_header(output, nullptr), doing_);
        // For the stereo layout and the projection. Any earlier, the muxer would not correct the name of the codec.
        if (is_quicktime(container_)) output->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
        if (tracks_) tracks_->start();
        says_matrix = holds_extras = true;
        capacity = {.profile = true,
                    .colour_tags = true,
                    .light_levels = true,
                    .pixel_aspect = true,
                    .field_order = true};  // until read back
    }

    void write(const Frame& frame) override {
        const auto in_ticks = [&](int64_t ticks) { return av_rescale_q(ticks, rational(source_.tick), tick_); };
        const int64_t time = in_ticks(frame.time - request_.first.time) + delay_;
        if (!counts_frames_) {
            put(frame.view, frame.description, std::max(time, next_time_), in_ticks(frame.duration));
        } else if (seconds(next_time_ - time - 1, tick_) > unnoticed_shift) {
            request_.losses.cannot_hold({{fmt::format("the frames beyond {:.5g} a second", 1 / av_q2d(tick_)), true}});
        } else {
            repeat_until(time, held_.bytes().empty() ? frame.view : std::as_const(held_).view());
            put(frame.view, frame.description, next_time_, 1);
            held_.assign(frame.view);
            due_end_ = in_ticks(frame.time + frame.duration - request_.first.time) + delay_;
        }
        end_ = source_.start + source_.tick.times(frame.time + frame.duration);
        if (tracks_) tracks_->copy_until(end_);
    }

    std::vector<Draft> finish() override {
        if (counts_frames_) repeat_until(due_end_, std::as_const(held_).view());
        encoder_->flush([this](AVPacket& packet) { write_packet(packet); });
        if (tracks_) tracks_->finish(!request_.options.ends_early);
        if (input_ && request_.options.ends_early) add_chapters(end_);
        check(av_write_trailer(output_.get()), doing_);
        check(avio_closep(&output_->pb), doing_);
        if (input_ && !request_.options.strips) add_records();
        if (!is_stream(request_.options.path)) request_.losses.cannot_hold(missing());
        return file_.close();
    }

private:
    void put(const ImageView& view, const Description& description, int64_t time, int64_t duration) {
        timetable_.add(time, duration);
        next_time_ = time + 1;
        request_.losses.cannot_hold(
            encoder_->write(view, description, [this](AVPacket& packet) { write_packet(packet); }));
    }

    void repeat_until(int64_t time, const ImageView& view) {
        while (next_time_ < time) put(view, {}, next_time_, 1);
    }

    void choose_encoder() {
        const std::vector<EncoderChoice> choices = encoder_choices(container_, request_, input_ ? &*input_ : nullptr);
        // An editing codec has its own sizes and formats, and only opening it tells whether these are among them.
        for (const EncoderChoice& choice : choices) {
            try {
                if (open_encoder(choice)) break;
            } catch (const Failure&) {
                if (&choice == &choices.back()) throw;
            }
        }
        shape = encoder_->shape();
        const AVCodecID codec = encoder_->context().codec_id;
        if (input_ && request_.options.codec.empty() && codec != input_->video().codecpar->codec_id)
            tell("note", "the {} video becomes {}{}; --codec chooses another",
                 avcodec_get_name(input_->video().codecpar->codec_id), avcodec_get_name(codec),
                 request_.needs_alpha && traits_of(shape.format).has_alpha
                     ? ", to hold alpha unless you give --alpha opaque"
                     : "");
        else if (input_ && request_.options.codec.empty() && request_.options.codec_options.empty() &&
                 may_be_lossless(*input_->video().codecpar))
            tell("note", "the {} video may be lossless, and is encoded again with loss, as {}; --codec chooses another",
                 avcodec_get_name(codec), name_of(shape.format));
        if (const AVRational rate = encoder_->context().framerate; av_cmp_q(rate, rational(source_.rate)) != 0)
            tell("note", "{} cannot follow the input's timing, and keeps time at {:.5g} frames a second",
                 request_.options.path, av_q2d(rate));
    }

    /// Returns false if the input's codec cannot hold what has become of the frames.
    bool open_encoder(const EncoderChoice& choice) {
        const AVCodec& codec = *choice.codec;
        const bool is_lossy = (avcodec_descriptor_get(codec.id)->props & AV_CODEC_PROP_LOSSY) != 0;
        Shape wanted = request_.natural;
        wanted.format = with_alpha(wanted.format, request_.needs_alpha);
        if (is_lossy && !choice.is_kept) wanted.format = as_yuv(wanted.format);  // as players expect
        wanted.format = request_.options.format.value_or(wanted.format);
        encoder_.emplace(choice, wanted, request_.options);
        const Traits asked = traits_of(wanted.format);
        const Traits given = traits_of(encoder_->shape().format);
        const bool keeps_alpha =
            !is_one_of(container_, {"mov", "matroska", "avi", "nut"}) || given.has_alpha || !asked.has_alpha;
        if (choice.is_kept && !(keeps_alpha && (is_lossy || given.depth >= asked.depth))) return false;
        encoder_->shape().tags = sayable_tags(encoder_->shape(), container_, codec.id);

        AVCodecContext& context = encoder_->context();
        counts_frames_ = counts_frames(container_, codec);
        context.framerate = counts_frames_ ? fixed_rate(container_, codec, source_, input_ ? &*input_ : nullptr)
                                           : rational(source_.rate);
        context.time_base = av_inv_q(context.framerate);
        // These cannot make up for the delay of B-frames, and with an animation's long frames it falsifies the length.
        if (is_one_of(container_, {"avi", "asf"}) || source_.kind == Stream::Animation) context.max_b_frames = 0;
        if ((container_.flags & AVFMT_GLOBALHEADER) != 0) context.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        if (input_) {  // several of their values mean the same to us
            context.colorspace = input_->video().codecpar->color_space;
            context.field_order = input_->video().codecpar->field_order;
        }
        encoder_->open(request_.first.description.metadata);
        return true;
    }

    void add_video() {
        const AVCodecContext& context = encoder_->context();
        tick_ = counts_frames_ ? context.time_base
                               : av_gcd_q(rational(source_.tick), context.time_base, 1'000'000, rational(source_.tick));
        video_ = avformat_new_stream(output_.get(), nullptr);
        check(avcodec_parameters_from_context(video_->codecpar, &context), doing_);
        if (context.codec_id == AV_CODEC_ID_HEVC &&
            av_codec_get_id(container_.codec_tag, MKTAG('h', 'v', 'c', '1')) == context.codec_id)
            video_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // the one that Apple's players take
        video_->time_base = tick_;
        video_->avg_frame_rate = video_->r_frame_rate = context.framerate;
        video_->sample_aspect_ratio = context.sample_aspect_ratio;
        write_side_data(request_.first.description.metadata, *video_);
        if (!input_) return;
        copy_side_data(input_->video(), *video_, true);
        video_->disposition = input_->video().disposition & ~AV_DISPOSITION_ATTACHED_PIC;
    }

    /// A whole run starts when the input does, which may be before its first frame. A part starts at its own.
    void choose_origin() {
        const double first = source_.start + source_.tick.times(request_.first.time);
        double lead = 0;
        if (request_.first.number == 0 && input_ && input_->file().start_time != AV_NOPTS_VALUE)
            lead = std::max(first - std::max(seconds(input_->file().start_time, AV_TIME_BASE_Q), 0.0), 0.0);
        const double ticks = lead / av_q2d(tick_);
        delay_ = counts_frames_ ? static_cast<int64_t>(ticks + 0.01) : std::llround(ticks);
        if (keeps_timestamps_of_sound(container_)) next_time_ = delay_;
        origin_ = first - seconds(delay_, tick_);
    }

    void add_chapters(double end) {
        if (!request_.options.strips) copy_chapters(input_->file(), *output_, origin_, end);
    }

    /// What the input's container said of itself, and FFmpeg has not passed on.
    void add_records() {
        const BoxedRecords records = boxed_records(*input_);
        if (!is_quicktime(container_) || is_stream(request_.options.path))
            return request_.losses.cannot_hold(records.extras());
        const std::string& path = file_.path_to_write();
        const TagList tags =
            unwritten_tags(input_->file().metadata, Demuxer(path, request_.options.path).file().metadata);
        add_boxes(path, container_, records, tags);
    }

    void write_packet(AVPacket& packet) {
        timetable_.retime(packet, av_rescale_q(1, encoder_->context().time_base, tick_));
        av_packet_rescale_ts(&packet, tick_, video_->time_base);
        packet.stream_index = video_->index;
        check(av_interleaved_write_frame(output_.get(), &packet), doing_);
    }

    /// A muxer may write what nothing can read, and that must not replace a file.
    void read_back(std::optional<Demuxer>& written, Frame& first) const {
        const std::string& path = file_.path_to_write();
        const AVCodecParameters& given = *video_->codecpar;
        try {
            written.emplace(path, "it");
            open(path, "it")->read(first);
            const bool has_layout =
                given.codec_id != AV_CODEC_ID_RAWVIDEO || written->video().codecpar->format == given.format;
            if (!has_layout || first.view.shape.width != shape.width || first.view.shape.height != shape.height)
                throw Failure("it has another size or pixel format");
        } catch (const Failure& failure) {
            // A bare stream has no header to get wrong, and may be too short to be recognised.
            if ((container_.flags & AVFMT_NOTIMESTAMPS) != 0 || avcodec_find_decoder(given.codec_id) == nullptr) return;
            throw Failure("cannot {}: its {} video does not read back as written ({}); --codec chooses another", doing_,
                          avcodec_get_name(given.codec_id), failure.what());
        }
    }

    std::vector<Extra> missing() const {
        std::optional<Demuxer> written;
        Frame first;
        read_back(written, first);
        const Metadata& given = request_.first.description.metadata;
        const Metadata& found = first.description.metadata;
        const auto ratio = [](const Shape& of) { return 1.0 * of.tags.pixel_aspect[0] / of.tags.pixel_aspect[1]; };
        Capacity real = capacity;
        real.profile = !found.profile.empty();
        real.colour_tags = found.primaries == given.primaries && found.transfer == given.transfer;
        real.light_levels = found.display || found.light_levels;
        real.pixel_aspect = std::fabs(ratio(first.view.shape) / ratio(shape) - 1) < 0.01;
        real.field_order = first.view.shape.tags.scan == shape.tags.scan;
        std::vector<Extra> extras = real.excess(given, shape.tags);
        for (const Extra& extra : missing_tags(tags_, output_->nb_chapters > 0, written ? &written->file() : nullptr))
            extras.push_back(extra);
        if (!written || track_extras(written->video()).empty())
            for (const Extra& extra : track_extras(*video_)) extras.push_back(extra);
        return extras;
    }

    SinkRequest request_;
    const Stream& source_;
    const AVOutputFormat& container_;
    std::string doing_;
    OutputFile file_;
    std::optional<Demuxer> input_;
    Own<AVFormatContext> output_;
    std::optional<VideoEncoder> encoder_;
    std::optional<OtherTracks> tracks_;
    AVStream* video_ = nullptr;
    TagList tags_;

    double origin_ = 0;  ///< the time on the input's clock that becomes 0
    double end_ = 0;     ///< of the latest frame, on that clock
    bool counts_frames_ = false;
    AVRational tick_{};  ///< the unit of the times below
    int64_t delay_ = 0;  ///< of the first frame
    int64_t next_time_ = 0;
    int64_t due_end_ = 0;
    Timetable timetable_;
    Image held_;
};

}  // namespace

std::unique_ptr<Sink> create(const SinkRequest& request) { return std::make_unique<VideoSink>(request); }

}  // namespace shd::media::av
