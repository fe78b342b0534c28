// Sound is decoded, brought to one layout, rate and clock by libavfilter, and encoded again. A filter graph takes only
// one kind of input, so a new one is made whenever the sound changes.
#include <bit>
#include <cmath>

#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/transcoders.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

constexpr std::string_view transcoding = "encode the sound again";
constexpr std::string_view decoding = "decode the sound, which is damaged";
constexpr double shortest_gap = 0.02;  // seconds; less is the rounding of times

std::string name_of(const AVChannelLayout& layout) {
    std::array<char, 512> name{};
    av_channel_layout_describe(&layout, name.data(), name.size());
    return name.data();
}

uint64_t speakers_of(const AVChannelLayout& layout) {
    return layout.order == AV_CHANNEL_ORDER_NATIVE ? layout.u.mask : 0;
}

/// Channels with no names get the usual ones, or else some in pairs, without which they cannot be mixed.
uint64_t speakers_assumed(int channels) {
    AVChannelLayout usual{};
    av_channel_layout_default(&usual, channels);
    if (speakers_of(usual) != 0) return speakers_of(usual);
    uint64_t speakers = AV_CH_LAYOUT_7POINT1 | (channels % 2 != 0 ? AV_CH_BACK_CENTER : 0);
    if (channels > 9) speakers |= AV_CH_FRONT_LEFT_OF_CENTER | AV_CH_FRONT_RIGHT_OF_CENTER;
    while (std::popcount(speakers) < std::min(channels, 63)) speakers |= speakers + 1;
    return speakers;
}

/// One pair of surround speakers is called the sides by some codecs and the back by others.
uint64_t with_surrounds_behind(uint64_t speakers) {
    constexpr uint64_t sides = AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT;
    constexpr uint64_t back = AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT;
    return (speakers & (sides | back | AV_CH_BACK_CENTER)) == sides ? speakers ^ sides ^ back : speakers;
}

/// Best first: the sound's own, then those with speakers to spare, and last those that need mixing down.
std::vector<uint64_t> layouts_for(uint64_t speakers) {
    const uint64_t usual = with_surrounds_behind(speakers);
    std::vector<uint64_t> layouts{usual, speakers};
    for (const uint64_t wider :
         {AV_CH_LAYOUT_STEREO, AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_QUAD, AV_CH_LAYOUT_5POINT0_BACK,
          AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1})
        if ((usual & ~wider) == 0) layouts.push_back(wider);
    layouts.insert(layouts.end(), {AV_CH_LAYOUT_7POINT1, AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_STEREO});
    return layouts;
}

int nearest_rate(const AVCodec& codec, int rate) {
    int best = 0;
    for (const int* each = abilities_of(codec).sample_rates; each != nullptr && *each != 0; ++each)
        if (std::abs(*each - rate) < std::abs(best - rate)) best = *each;
    return best == 0 ? rate : best;
}

/// Null if it does not take this layout.
Own<AVCodecContext> open_sound_encoder(const AVCodec& codec, uint64_t speakers, int rate,
                                       const AVOutputFormat& container) {
    if (is_one_of(container, {"dv"}) && speakers != AV_CH_LAYOUT_STEREO) return nullptr;
    Own<AVCodecContext> encoder(avcodec_alloc_context3(&codec));
    av_channel_layout_from_mask(&encoder->ch_layout, speakers);
    for (const AVSampleFormat* each = abilities_of(codec).sample_formats; *each != AV_SAMPLE_FMT_NONE; ++each)
        if (av_get_bytes_per_sample(*each) > av_get_bytes_per_sample(encoder->sample_fmt)) encoder->sample_fmt = *each;
    encoder->sample_rate = ends_with_sound(container)                                     ? 48000
                           : is_one_of(container, {"flv"}) && codec.id == AV_CODEC_ID_MP3 ? 44100
                                                                                          : nearest_rate(codec, rate);
    encoder->time_base = {1, encoder->sample_rate};
    // Two bits a sample is ample, and encoders refuse many more. Those of MPEG and Dolby have a list of rates.
    const int64_t for_channel =
        codec.id == AV_CODEC_ID_WMAV2 ? 96000 : std::clamp(encoder->sample_rate / 8000 * 16000, 16000, 96000);
    encoder->bit_rate =
        std::min<int64_t>(for_channel * encoder->ch_layout.nb_channels, codec.id == AV_CODEC_ID_AC3 ? 640000 : INT_MAX);
    if (codec.id == AV_CODEC_ID_MP2 || codec.id == AV_CODEC_ID_MP3)
        encoder->bit_rate = encoder->sample_rate >= 32000 ? 96000 * encoder->ch_layout.nb_channels : 64000;
    if ((container.flags & AVFMT_GLOBALHEADER) != 0) encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return avcodec_open2(encoder.get(), &codec, nullptr) >= 0 ? std::move(encoder) : nullptr;
}

/// Makes frames of one kind into what an encoder takes. Their times count from where its output starts.
class SoundFilter {
public:
    SoundFilter(const AVFrame& first, const AVCodecContext& encoder) : kind_(kind_of(first)) {
        AVFilterContext* last = source_ = add("abuffer", kind_, nullptr);
        last =
            add("aresample", fmt::format("async=1:first_pts=0:min_hard_comp={}:rematrix_maxval=1", shortest_gap), last);
        last = add(
            "aformat",
            fmt::format("sample_fmts={}:sample_rates={}:channel_layouts={}", av_get_sample_fmt_name(encoder.sample_fmt),
                        encoder.sample_rate, name_of(encoder.ch_layout)),
            last);
        sink_ = add("abuffersink", "", last);
        check(avfilter_graph_config(graph_.get(), nullptr), transcoding);
    }

    bool takes(const AVFrame& frame) const { return kind_of(frame) == kind_; }

    /// Null is the end.
    void filter(AVFrame* frame, AVAudioFifo& queue) {
        check(av_buffersrc_add_frame(source_, frame), transcoding);
        for (const Own<AVFrame> made(av_frame_alloc()); av_buffersink_get_frame(sink_, made.get()) >= 0;
             av_frame_unref(made.get()))
            check(av_audio_fifo_write(&queue, reinterpret_cast<void**>(made->extended_data), made->nb_samples),
                  transcoding);
    }

private:
    static std::string kind_of(const AVFrame& frame) {
        return fmt::format("time_base=1/{0}:sample_rate={0}:sample_fmt={1}:channel_layout={2}", frame.sample_rate,
                           av_get_sample_fmt_name(static_cast<AVSampleFormat>(frame.format)), name_of(frame.ch_layout));
    }

    AVFilterContext* add(const char* name, const std::string& options, AVFilterContext* before) {
        AVFilterContext* filter = nullptr;
        check(avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), name, options.c_str(), nullptr,
                                           graph_.get()),
              transcoding);
        if (before != nullptr) check(avfilter_link(before, 0, filter, 0), transcoding);
        return filter;
    }

    std::string kind_;
    Own<AVFilterGraph> graph_{avfilter_graph_alloc()};
    AVFilterContext* source_ = nullptr;
    AVFilterContext* sink_ = nullptr;
};

class SoundTranscoder : public Transcoder {
public:
    SoundTranscoder(const AVStream& from, Own<AVCodecContext> opened, double start, bool may_split_frames)
        : decoder_(open_decoder(from, transcoding)),
          queue_(av_audio_fifo_alloc(opened->sample_fmt, opened->ch_layout.nb_channels, 1)),
          next_sample_(std::llround(start * opened->sample_rate)),
          may_split_frames_(may_split_frames) {
        encoder = std::move(opened);
    }

    void write(const AVPacket* packet, const PacketHandler& handle) override {
        if (!has_ended_) decode(packet);
        encode_queue(packet == nullptr, handle);
    }

    void pad(double seconds, const PacketHandler& handle) override {
        if (!has_ended_) decode(nullptr);
        const int64_t missing = std::llround(std::ceil(seconds * encoder->sample_rate)) - queued_until();
        if (missing <= 0) return;
        const Own<AVFrame> silence = new_frame(static_cast<int>(missing));
        av_samples_set_silence(silence->extended_data, 0, silence->nb_samples, encoder->ch_layout.nb_channels,
                               encoder->sample_fmt);
        check(av_audio_fifo_write(queue_.get(), reinterpret_cast<void**>(silence->extended_data), silence->nb_samples),
              transcoding);
        encode_queue(false, handle);
    }

private:
    int64_t queued_until() const { return next_sample_ + av_audio_fifo_size(queue_.get()); }

    void decode(const AVPacket* packet) {
        // Part of a frame is no damage at either end of a segment, and only the next packet shows an end.
        const bool is_at_edge = packet == nullptr || !filter_ || (packet->flags & starts_segment) != 0;
        if (!is_at_edge) check(failure_, decoding);
        int status = avcodec_send_packet(decoder_.get(), packet);
        for (const Own<AVFrame> frame(av_frame_alloc());
             status >= 0 && (status = avcodec_receive_frame(decoder_.get(), frame.get())) >= 0;) {
            if (speakers_of(frame->ch_layout) == 0)
                av_channel_layout_from_mask(&frame->ch_layout, speakers_assumed(frame->ch_layout.nb_channels));
            if (!filter_ || !filter_->takes(*frame)) {
                if (filter_) filter_->filter(nullptr, *queue_);
                filter_.emplace(*frame, *encoder);
                filter_start_ = av_rescale(queued_until(), frame->sample_rate, encoder->sample_rate);
            }
            const int64_t time = frame->best_effort_timestamp;
            frame->pts = time == AV_NOPTS_VALUE
                             ? time
                             : av_rescale_q(time, decoder_->pkt_timebase, {1, frame->sample_rate}) - filter_start_;
            filter_->filter(frame.get(), *queue_);
        }
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) status = 0;
        if (!may_split_frames_ || (status < 0 && has_failed_)) check(status, decoding);
        has_failed_ = status < 0;
        failure_ = is_at_edge ? 0 : status;
        has_ended_ = packet == nullptr;
        if (has_ended_ && filter_) filter_->filter(nullptr, *queue_);
    }

    void encode_queue(bool is_last, const PacketHandler& handle) {
        const int size = encoder->frame_size > 0 ? encoder->frame_size : 1024;
        while (av_audio_fifo_size(queue_.get()) >= (is_last ? 1 : size)) {
            const Own<AVFrame> frame = new_frame(size);
            frame->nb_samples = check(
                av_audio_fifo_read(queue_.get(), reinterpret_cast<void**>(frame->extended_data), size), transcoding);
            frame->pts = next_sample_;
            next_sample_ += frame->nb_samples;
            encode(*encoder, frame.get(), handle, transcoding);
        }
        if (is_last) encode(*encoder, nullptr, handle, transcoding);
    }

    Own<AVFrame> new_frame(int samples) const {
        Own<AVFrame> frame(av_frame_alloc());
        frame->format = encoder->sample_fmt;
        frame->sample_rate = encoder->sample_rate;
        frame->nb_samples = samples;
        av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout);
        check(av_frame_get_buffer(frame.get(), 0), transcoding);
        return frame;
    }

    Own<AVCodecContext> decoder_;
    std::optional<SoundFilter> filter_;
    int64_t filter_start_ = 0;  ///< in the samples of its input
    Own<AVAudioFifo> queue_;
    int64_t next_sample_;
    bool may_split_frames_;
    bool has_failed_ = false;  ///< on the latest packet
    int failure_ = 0;          ///< its error, unless it started a segment
    bool has_ended_ = false;
};

}  // namespace

SoundSurvey survey_sound(const Demuxer& input, const AVStream& sound) {
    constexpr int64_t packets_between_looks = 8;  // a layout lasts longer than that
    const Own<AVCodecContext> decoder = open_decoder(sound, transcoding);
    const Own<AVFrame> frame(av_frame_alloc());
    SoundSurvey survey{.may_split_frames =
                           input.is_broadcast() || input.file().iformat->name == std::string_view("avi")};
    int64_t packets = 0;
    double due = 0;
    const auto note = [&](const AVChannelLayout& layout) {
        // Mono has the centre speaker, but among other sound it is as well in any.
        const uint64_t speakers = speakers_of(layout);
        if (std::popcount(speakers) > std::popcount(survey.speakers))
            survey.speakers = speakers | (survey.speakers & ~AV_CH_LAYOUT_MONO);
    };
    note(sound.codecpar->ch_layout);
    input.scan([&](const AVPacket& packet) {
        if (packet.stream_index != sound.index || packet.pts == AV_NOPTS_VALUE) return;
        survey.last_packet = seconds(packet.pts, sound.time_base);
        if (packets == 0) survey.start = due = survey.last_packet;
        const int samples = av_get_audio_frame_duration2(sound.codecpar, packet.size);
        survey.has_gaps |= std::fabs(survey.last_packet - due) > 2 * shortest_gap;
        due += samples > 0 ? 1.0 * samples / sound.codecpar->sample_rate : seconds(packet.duration, sound.time_base);
        if (packets++ % packets_between_looks != 0 || avcodec_send_packet(decoder.get(), &packet) < 0) return;
        while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) note(frame->ch_layout);
    });
    return survey;
}

std::unique_ptr<Transcoder> transcode_sound(const AVStream& from, const SoundSurvey& survey, double start,
                                            const AVOutputFormat& container, const Losses& losses) {
    const AVCodecParameters& earlier = *from.codecpar;
    const uint64_t speakers = survey.speakers != 0 ? survey.speakers : speakers_assumed(earlier.ch_layout.nb_channels);

    // Its own codec if that will do, or else the container's usual one, or else one that has more channels.
    const AVCodecID deep_pcm = earlier.bits_per_raw_sample > 16 && container.audio_codec == AV_CODEC_ID_PCM_S16LE
                                   ? AV_CODEC_ID_PCM_S24LE
                                   : AV_CODEC_ID_NONE;
    const AVCodecID usual = is_one_of(container, {"ogg", "ogv"})   ? AV_CODEC_ID_VORBIS
                            : is_one_of(container, {"3gp", "3g2"}) ? AV_CODEC_ID_AAC
                                                                   : container.audio_codec;
    Own<AVCodecContext> best;
    const auto lost = [&](const Own<AVCodecContext>& encoder) {
        return encoder ? std::popcount(with_surrounds_behind(speakers) &
                                       ~with_surrounds_behind(speakers_of(encoder->ch_layout)))
                       : INT_MAX;
    };
    for (const AVCodecID id : {earlier.codec_id, deep_pcm, usual, AV_CODEC_ID_AC3}) {
        const AVCodec* const codec = id == usual || holds(container, id) ? avcodec_find_encoder(id) : nullptr;
        for (const uint64_t layout : layouts_for(speakers))
            if (codec != nullptr && lost(best) > 0)
                if (Own<AVCodecContext> encoder = open_sound_encoder(*codec, layout, earlier.sample_rate, container);
                    lost(encoder) < lost(best))
                    best = std::move(encoder);
    }
    check(best ? 0 : AVERROR_ENCODER_NOT_FOUND, transcoding);
    if (lost(best) > 0 && std::popcount(speakers) > 1)
        losses.cannot_hold({{fmt::format("the sound's {} channels, which are mixed to {}", std::popcount(speakers),
                                         name_of(best->ch_layout)),
                             true}});
    return std::make_unique<SoundTranscoder>(from, std::move(best), start, survey.may_split_frames);
}

}  // namespace shd::media::av
