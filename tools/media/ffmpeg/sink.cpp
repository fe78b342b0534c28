#include <cmath>
#include <map>
#include <utility>

#include "media/ffmpeg/tracks.h"
#include "media/files.h"

namespace shd::media::av {
namespace {

const AVOutputFormat& container_for(const std::string& path) {
    const AVOutputFormat* container = av_guess_format(nullptr, path.c_str(), nullptr);
    if (container == nullptr || (container->flags & AVFMT_NOFILE) != 0)
        throw Misuse("cannot tell what type of file {} should be; try .png, .jpg, .mp4, .mov, .mkv, .y4m or .raw",
                     path);
    return *container;
}

class VideoSink : public Sink {
public:
    explicit VideoSink(const SinkRequest& request)
        : source_(request.source),
          ends_early_(request.options.ends_early),
          doing_("write " + request.options.path),
          file_(request.options.path) {
        const AVOutputFormat& container = container_for(request.options.path);
        AVFormatContext* output = nullptr;
        check(avformat_alloc_output_context2(&output, &container, nullptr, ("file:" + file_.path_to_write()).c_str()),
              doing_);
        output_.reset(output);
        if (!source_.container.empty()) input_ = open_container(source_.container);
        add_video(request, input_ ? video_in(*input_) : nullptr);
        if (input_) {
            av_dict_copy(&output->metadata, input_->metadata, 0);
            if (request.options.starts_late) av_dict_set(&output->metadata, "timecode", nullptr, 0);
            tracks_.emplace(*input_, *output, request.options.path);
        }
        check(avio_open(&output->pb, output->url, AVIO_FLAG_WRITE), doing_);
        av_opt_set(output, "movflags", "+write_colr", AV_OPT_SEARCH_CHILDREN);  // of mov and mp4; the rest ignore it
        check(avformat_write_header(output, nullptr), doing_);
        says_matrix = true;
    }

    void write(const Frame& frame) override {
        if (!shift_) start(frame);
        const auto in_encoder = [&](int64_t ticks) {
            return av_rescale_q(ticks, rational(source_.tick), encoder_->context().time_base);
        };
        // At a fixed rate, a frame is repeated until the next is due.
        const int64_t time = std::max(in_encoder(frame.time + *shift_), next_time_);
        const auto put = [&](const ImageView& view, int64_t at) {
            durations_[at] = counts_frames_ ? 1 : in_encoder(frame.duration);
            encoder_->write(view, at, [this](AVPacket& packet) { write_packet(packet); });
        };
        for (; counts_frames_ && next_time_ < time; ++next_time_)
            put(held_.bytes().empty() ? frame.view : std::as_const(held_).view(), next_time_);
        put(frame.view, time);
        next_time_ = time + 1;
        if (counts_frames_) held_.assign(frame.view);
        if (tracks_) tracks_->copy_until(source_.start + source_.tick.times(frame.time + frame.duration));
    }

    void finish() override {
        encoder_->flush([this](AVPacket& packet) { write_packet(packet); });
        if (tracks_ && !ends_early_) tracks_->copy_until(INFINITY);
        if (tracks_) tracks_->finish();
        check(av_write_trailer(output_.get()), doing_);
        check(avio_closep(&output_->pb), doing_);
        file_.commit();
    }

private:
    void add_video(const SinkRequest& request, const AVStream* earlier) {
        const AVOutputFormat& container = *output_->oformat;
        const AVCodec& codec =
            choose_encoder(container, request, earlier != nullptr ? earlier->codecpar->codec_id : AV_CODEC_ID_NONE);
        Shape wanted = request.natural;
        wanted.format = with_alpha(wanted.format, request.needs_alpha);
        // Players expect lossy video to be YUV.
        if ((avcodec_descriptor_get(codec.id)->props & AV_CODEC_PROP_LOSSY) != 0) wanted.format = as_yuv(wanted.format);
        wanted.format = request.options.format.value_or(wanted.format);
        encoder_.emplace(codec, wanted, request.options);
        encoder_->shape().tags = sayable_tags(encoder_->shape(), container, codec.id);
        shape = encoder_->shape();

        AVCodecContext& context = encoder_->context();
        context.framerate = rational(source_.rate);
        counts_frames_ = !keeps_timestamps(container, codec);
        if (container.name == std::string_view("avi"))
            context.max_b_frames = 0;  // it has no way to make up for their delay
        context.time_base = rational(counts_frames_ ? source_.rate.inverse() : source_.tick);
        if ((container.flags & AVFMT_GLOBALHEADER) != 0) context.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        if (earlier != nullptr) {
            context.colorspace = earlier->codecpar->color_space;
            context.color_primaries = earlier->codecpar->color_primaries;
            context.color_trc = earlier->codecpar->color_trc;
        }
        encoder_->open();

        video_ = avformat_new_stream(output_.get(), nullptr);
        check(avcodec_parameters_from_context(video_->codecpar, &context), doing_);
        if (codec.id == AV_CODEC_ID_HEVC && av_codec_get_id(container.codec_tag, MKTAG('h', 'v', 'c', '1')) == codec.id)
            video_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // the one that Apple's players take
        video_->time_base = context.time_base;
        video_->avg_frame_rate = context.framerate;
        video_->sample_aspect_ratio = context.sample_aspect_ratio;
        for (const char* key : {"language", "title", "timecode"})
            if (const AVDictionaryEntry* entry =
                    earlier != nullptr ? av_dict_get(earlier->metadata, key, nullptr, 0) : nullptr)
                av_dict_set(&video_->metadata, key, entry->value, 0);
        if (request.options.starts_late) av_dict_set(&video_->metadata, "timecode", nullptr, 0);
    }

    /// A whole run starts when the input does, which may be before its first frame. A part starts at its own.
    void start(const Frame& first) {
        double origin = source_.start + source_.tick.times(first.time);
        if (first.number == 0 && input_ && input_->start_time != AV_NOPTS_VALUE)
            origin = std::min(origin, std::max(0.0, static_cast<double>(input_->start_time) / AV_TIME_BASE));
        shift_ = std::llround((source_.start - origin) / source_.tick.times(1));
        if (tracks_) tracks_->start(origin, first.number > 0);
    }

    void write_packet(AVPacket& packet) {
        if (const auto duration = durations_.extract(packet.pts)) packet.duration = duration.mapped();
        av_packet_rescale_ts(&packet, encoder_->context().time_base, video_->time_base);
        packet.stream_index = video_->index;
        check(av_interleaved_write_frame(output_.get(), &packet), doing_);
    }

    Stream source_;
    bool ends_early_;
    std::string doing_;
    OutputFile file_;
    Own<AVFormatContext> input_;
    Own<AVFormatContext> output_;
    std::optional<VideoEncoder> encoder_;
    std::optional<OtherTracks> tracks_;
    AVStream* video_ = nullptr;
    std::optional<int64_t> shift_;  ///< from the times of frames to the output's
    bool counts_frames_ = false;
    Image held_;
    int64_t next_time_ = 0;
    std::map<int64_t, int64_t> durations_;  ///< of the frames in the encoder, by time
};

}  // namespace

std::unique_ptr<Sink> create(const SinkRequest& request) { return std::make_unique<VideoSink>(request); }

}  // namespace shd::media::av
