#include "media/ffmpeg/tracks.h"

#include <cmath>

namespace shd::media::av {
namespace {

constexpr std::string_view transcoding = "encode the sound again";

int nearest_rate(const AVCodec& codec, int rate) {
    int best = 0;
    for (const int* each = codec.supported_samplerates; each != nullptr && *each != 0; ++each)
        if (std::abs(*each - rate) < std::abs(best - rate)) best = *each;
    return best == 0 ? rate : best;
}

}  // namespace

SoundTranscoder::SoundTranscoder(const AVStream& from, const AVOutputFormat& container, AVStream& to)
    : decoder_(open_decoder(from, transcoding)), resampler_(swr_alloc()) {
    const AVCodec* codec = avcodec_find_encoder(container.audio_codec);
    check(codec == nullptr ? AVERROR_ENCODER_NOT_FOUND : 0, transcoding);
    encoder_.reset(avcodec_alloc_context3(codec));
    av_channel_layout_default(&encoder_->ch_layout, decoder_->ch_layout.nb_channels);
    encoder_->sample_fmt = codec->sample_fmts[0];
    encoder_->sample_rate =
        container.name == std::string_view("mxf") ? 48000 : nearest_rate(*codec, decoder_->sample_rate);
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = int64_t{96000} * encoder_->ch_layout.nb_channels;
    if ((container.flags & AVFMT_GLOBALHEADER) != 0) encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(encoder_.get(), codec, nullptr), transcoding);
    check(avcodec_parameters_from_context(to.codecpar, encoder_.get()), transcoding);
    to.time_base = encoder_->time_base;
}

Own<AVFrame> SoundTranscoder::empty_frame() const {
    Own<AVFrame> frame(av_frame_alloc());
    frame->format = encoder_->sample_fmt;
    frame->sample_rate = encoder_->sample_rate;
    av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout);
    return frame;
}

/// The resampler is also the queue that cuts the sound into frames of the encoder's size.
void SoundTranscoder::write(const AVPacket* packet, const PacketHandler& handle) {
    check(avcodec_send_packet(decoder_.get(), packet), transcoding);
    const int frame_size = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
    for (const Own<AVFrame> decoded(av_frame_alloc()); avcodec_receive_frame(decoder_.get(), decoded.get()) >= 0;) {
        if (next_sample_ == AV_NOPTS_VALUE) {
            next_sample_ = av_rescale_q(decoded->best_effort_timestamp, decoder_->pkt_timebase, time_base());
            check(swr_config_frame(resampler_.get(), empty_frame().get(), decoded.get()), transcoding);
            check(swr_init(resampler_.get()), transcoding);
        }
        // A gap becomes silence, or all that follows it would come early.
        const int rate = decoder_->sample_rate;
        const int64_t due =
            av_rescale(next_sample_, rate, encoder_->sample_rate) + swr_get_delay(resampler_.get(), rate);
        const int64_t stamp = decoded->best_effort_timestamp;
        int64_t gap = stamp == AV_NOPTS_VALUE ? 0 : av_rescale_q(stamp, decoder_->pkt_timebase, {1, rate}) - due;
        for (; gap > rate / 50; gap -= rate) {
            check(swr_inject_silence(resampler_.get(), static_cast<int>(std::min<int64_t>(gap, rate))), transcoding);
            drain(2 * frame_size, handle);
        }
        check(swr_convert(resampler_.get(), nullptr, 0, const_cast<const uint8_t**>(decoded->extended_data),
                          decoded->nb_samples),
              transcoding);
        drain(2 * frame_size, handle);
    }
    if (packet != nullptr) return;
    if (next_sample_ != AV_NOPTS_VALUE) drain(0, handle);
    encode(*encoder_, nullptr, handle, transcoding);
}

void SoundTranscoder::drain(int least_samples, const PacketHandler& handle) {
    while (swr_get_delay(resampler_.get(), encoder_->sample_rate) >= least_samples) {
        const Own<AVFrame> frame = empty_frame();
        frame->nb_samples = encoder_->frame_size > 0 ? encoder_->frame_size : 1024;
        check(av_frame_get_buffer(frame.get(), 0), transcoding);
        std::array<const uint8_t*, 64> no_samples{};  // null instead would end the stream
        frame->nb_samples = check(swr_convert(resampler_.get(), frame->extended_data, frame->nb_samples,
                                              least_samples > 0 ? no_samples.data() : nullptr, 0),
                                  transcoding);
        if (frame->nb_samples == 0) return;
        frame->pts = next_sample_;
        next_sample_ += frame->nb_samples;
        encode(*encoder_, frame.get(), handle, transcoding);
    }
}

OtherTracks::OtherTracks(AVFormatContext& input, AVFormatContext& output, const std::string& path)
    : input_(input), output_(output), doing_("write " + path), tracks_(input.nb_streams) {
    const AVOutputFormat& container = *output.oformat;
    for (AVStream* from : std::span(input.streams, input.nb_streams)) {
        const AVCodecParameters& codec = *from->codecpar;
        from->discard = AVDISCARD_ALL;
        const bool is_sound = codec.codec_type == AVMEDIA_TYPE_AUDIO;
        if (codec.codec_type == AVMEDIA_TYPE_VIDEO && from != video_in(input))
            tell("warning", "track {} of the input is another video, which is left out", from->index);
        if (!is_sound && codec.codec_type != AVMEDIA_TYPE_SUBTITLE) continue;
        const bool fits = holds(container, codec.codec_id) &&
                          (container.name != std::string_view("mxf") || codec.sample_rate == 48000);
        if (!fits && (!is_sound || container.audio_codec == AV_CODEC_ID_NONE)) {
            tell("warning", "{} cannot hold the {} track, which is left out", path, avcodec_get_name(codec.codec_id));
            continue;
        }
        from->discard = AVDISCARD_DEFAULT;
        Track& track = tracks_[from->index];
        track.to = avformat_new_stream(&output, nullptr);
        track.to->disposition = from->disposition;
        av_dict_copy(&track.to->metadata, from->metadata, 0);
        if (fits) {
            check(avcodec_parameters_copy(track.to->codecpar, &codec), doing_);
            track.to->codecpar->codec_tag = 0;
            track.to->time_base = from->time_base;
            continue;
        }
        track.transcoder = std::make_unique<SoundTranscoder>(*from, container, *track.to);
        tell("note", "{} cannot hold {} sound, which becomes {}", path, avcodec_get_name(codec.codec_id),
             avcodec_get_name(container.audio_codec));
    }
}

void OtherTracks::start(double origin, bool drops_earlier) {
    origin_ = origin;
    drops_earlier_ = drops_earlier;
}

void OtherTracks::copy_until(double time) {
    for (AVPacket& packet = *waiting_; packet.buf != nullptr || av_read_frame(&input_, &packet) >= 0;
         av_packet_unref(&packet)) {
        if (packet.stream_index >= std::ssize(tracks_) || tracks_[packet.stream_index].to == nullptr ||
            packet.pts == AV_NOPTS_VALUE)
            continue;
        Track& track = tracks_[packet.stream_index];
        const AVRational time_base = input_.streams[packet.stream_index]->time_base;
        if (static_cast<double>(packet.pts) * av_q2d(time_base) >= time) return;
        const int64_t shift = std::llround(origin_ / av_q2d(time_base));
        packet.pts -= shift;
        if (packet.dts != AV_NOPTS_VALUE) packet.dts -= shift;
        if (drops_earlier_ && packet.pts < 0) continue;
        if (!track.transcoder) write(track, packet, time_base);
        else
            track.transcoder->write(&packet,
                                    [&](AVPacket& encoded) { write(track, encoded, track.transcoder->time_base()); });
    }
}

void OtherTracks::finish() {
    for (Track& track : tracks_)
        if (track.transcoder)
            track.transcoder->write(nullptr,
                                    [&](AVPacket& encoded) { write(track, encoded, track.transcoder->time_base()); });
}

void OtherTracks::write(Track& track, AVPacket& packet, AVRational time_base) {
    av_packet_rescale_ts(&packet, time_base, track.to->time_base);
    packet.stream_index = track.to->index;
    packet.pos = -1;
    check(av_interleaved_write_frame(&output_, &packet), doing_);
}

}  // namespace shd::media::av
