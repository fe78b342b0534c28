#include "media/ffmpeg/tracks.h"

#include <cmath>
#include <cstring>

#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/side_data.h"
#include "media/ffmpeg/tags.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

constexpr double unnoticed_delay = 0.03;  // seconds

bool is_cover(const AVStream& stream) { return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0; }

/// Timecodes and chapters are read from their tracks into tags, and written from those. Menus and hints point into
/// the old file.
bool is_bookkeeping(const AVStream& stream) {
    const AVCodecParameters& codec = *stream.codecpar;
    return codec.codec_type == AVMEDIA_TYPE_DATA &&
           (is_one_of<uint32_t>(codec.codec_tag,
                                {MKTAG('t', 'm', 'c', 'd'), MKTAG('t', 'e', 'x', 't'), MKTAG('r', 't', 'p', ' ')}) ||
            is_one_of(codec.codec_id, {AV_CODEC_ID_DVD_NAV, AV_CODEC_ID_EPG}));
}

/// Fonts are for the subtitles.
bool is_metadata(const AVStream& stream) {
    const AVCodecParameters& codec = *stream.codecpar;
    return is_cover(stream) || codec.codec_type == AVMEDIA_TYPE_DATA ||
           (codec.codec_type == AVMEDIA_TYPE_ATTACHMENT &&
            !is_one_of(codec.codec_id, {AV_CODEC_ID_TTF, AV_CODEC_ID_OTF}) &&
            tag_of(stream.metadata, "mimetype").find("font") == std::string::npos);
}

Extra describe_track(const AVStream& stream) {
    const char* const codec = avcodec_get_name(stream.codecpar->codec_id);
    Extra extra{.is_content = true, .is_metadata = is_metadata(stream)};
    switch (stream.codecpar->codec_type) {
    case AVMEDIA_TYPE_AUDIO: extra.name = fmt::format("the {} sound", codec); break;
    case AVMEDIA_TYPE_SUBTITLE: extra.name = fmt::format("the {} subtitles", codec); break;
    case AVMEDIA_TYPE_ATTACHMENT:
        extra.name = fmt::format("the attachment {:?}", tag_of(stream.metadata, "filename"));
        break;
    case AVMEDIA_TYPE_VIDEO:
        extra.name = is_cover(stream) ? "the cover picture" : fmt::format("the video in track {}", stream.index);
        break;
    default: extra.name = fmt::format("the data in track {}", stream.index);
    }
    return extra;
}

}  // namespace

std::vector<Extra> other_tracks(const Demuxer& input) {
    std::vector<Extra> tracks;
    for (const AVStream* stream : streams_of(input.file()))
        if (stream != &input.video() && !is_bookkeeping(*stream)) tracks.push_back(describe_track(*stream));
    return tracks;
}

OtherTracks::OtherTracks(Demuxer& input, AVFormatContext& output, const SinkRequest& request, double origin)
    : input_(input),
      output_(output),
      container_(*output.oformat),
      request_(request),
      doing_("write " + request.options.path),
      origin_(origin),
      known_streams_(input.file().nb_streams) {
    std::vector<Extra> lost;
    // Matroska numbers its tracks by their places, so attachments come last.
    for (const bool attachments : {false, true})
        for (const AVStream* from : streams_of(input.file())) {
            if (from == &input.video() || is_bookkeeping(*from) || (request.options.strips && is_metadata(*from)))
                continue;
            if (attachments != (is_cover(*from) || from->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT)) continue;
            if (attachments ? add_attachment(*from) : add(*from)) continue;
            lost.push_back(describe_track(*from));
            // Another in the same codec may have been kept.
            if (from->codecpar->codec_type == AVMEDIA_TYPE_AUDIO && !tracks_.empty())
                lost.back().name += fmt::format(" in track {}", from->index);
        }
    request.losses.cannot_hold(lost);
}

bool OtherTracks::add(const AVStream& from) {
    const AVCodecParameters& codec = *from.codecpar;
    if (codec.codec_type == AVMEDIA_TYPE_AUDIO) return add_sound(from);
    bool fits = codec.codec_id != AV_CODEC_ID_NONE && holds(container_, codec.codec_id);
    if (codec.codec_type == AVMEDIA_TYPE_VIDEO) {
        // A part would start between its key frames.
        fits &= keeps_timestamps(container_) && (container_.audio_codec != AV_CODEC_ID_NONE) &&
                !is_one_of(container_, {"flv"}) && request_.first.number == 0;
        if (fits)
            tell("note", "track {} of the input is another video, which is copied without the filter", from.index);
    }
    if (codec.codec_type == AVMEDIA_TYPE_DATA)
        fits = is_quicktime(container_) ? codec.codec_tag == MKTAG('g', 'p', 'm', 'd')
                                        : fits && is_one_of(container_, {"mpegts", "nut"});
    if (fits) add_copy(from);
    else if (auto transcoder =
                 codec.codec_type == AVMEDIA_TYPE_SUBTITLE ? transcode_subtitles(from, container_) : nullptr)
        add_transcoded(from, std::move(transcoder));
    return tracks_.contains(from.index);
}

bool OtherTracks::add_sound(const AVStream& from) {
    const AVCodecParameters& codec = *from.codecpar;
    if (codec.sample_rate <= 0 || container_.audio_codec == AV_CODEC_ID_NONE) return false;
    const auto is_sound = [](const auto& each) { return each.second.to->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; };
    if (is_one_of(container_, {"flv"}) && std::any_of(tracks_.begin(), tracks_.end(), is_sound)) return false;
    const bool has_timestamps = keeps_timestamps_of_sound(container_);
    const bool is_padded = ends_with_sound(container_);
    const bool fits = holds_sound(container_, codec);
    // QuickTime times uncompressed sound by counting its samples, from wherever it starts.
    const bool keeps_gaps =
        has_timestamps && !(is_quicktime(container_) && av_get_exact_bits_per_sample(codec.codec_id) > 0);
    if ((fits && keeps_gaps) || avcodec_find_decoder(codec.codec_id) == nullptr) {
        if (fits) add_copy(from);
        return fits;
    }
    const SoundSurvey survey = survey_sound(input_, from);
    if (fits && !is_padded && !survey.has_gaps && (has_timestamps || survey.start < origin_ + unnoticed_delay)) {
        add_copy(from);
        return true;
    }
    const double start = has_timestamps ? std::max(survey.start - origin_, 0.0) : 0;
    add_transcoded(from, transcode_sound(from, survey, start, container_, request_.losses));
    if (is_padded) tracks_[from.index].padded_from = survey.last_packet;
    if (fits && !is_padded)
        tell("note", "{} cannot delay sound, so that is encoded again with silence in its gaps", request_.options.path);
    return true;
}

OtherTracks::Track& OtherTracks::add_track(const AVStream& from) {
    Track& track = tracks_[from.index];
    track.to = avformat_new_stream(&output_, nullptr);
    check(track.to == nullptr ? AVERROR(ENOMEM) : 0, doing_);
    track.to->disposition = from.disposition;
    copy_tags(from.metadata, track.to->metadata, request_.options.strips);
    return track;
}

void OtherTracks::add_copy(const AVStream& from) {
    AVStream& to = *add_track(from).to;
    check(avcodec_parameters_copy(to.codecpar, from.codecpar), doing_);
    copy_side_data(from, to, false);
    if (from.codecpar->codec_type != AVMEDIA_TYPE_DATA) to.codecpar->codec_tag = 0;
    to.time_base = from.time_base;
    to.avg_frame_rate = from.avg_frame_rate;
    to.sample_aspect_ratio = from.sample_aspect_ratio;
}

void OtherTracks::add_transcoded(const AVStream& from, std::unique_ptr<Transcoder> transcoder) {
    Track& track = add_track(from);
    track.transcoder = std::move(transcoder);
    const AVCodecContext& encoder = *track.transcoder->encoder;
    check(avcodec_parameters_from_context(track.to->codecpar, &encoder), doing_);
    track.to->time_base = encoder.time_base;
    if (encoder.codec_id != from.codecpar->codec_id)
        tell("note", "{} cannot hold {}, which becomes {}", request_.options.path, describe_track(from).name,
             avcodec_get_name(encoder.codec_id));
    else if (encoder.sample_rate != from.codecpar->sample_rate)
        tell("note", "{} cannot hold {} at {} Hz, which becomes {} Hz", request_.options.path,
             describe_track(from).name, from.codecpar->sample_rate, encoder.sample_rate);
}

/// Matroska attaches any file, a cover among them. MP4 has a cover as a track of one picture.
bool OtherTracks::add_attachment(const AVStream& from) {
    const AVCodecID codec = from.codecpar->codec_id;
    const bool is_matroska = is_one_of(container_, {"matroska"});
    if (!is_matroska && !(is_cover(from) && is_one_of(container_, {"mp4", "ipod"}) &&
                          is_one_of(codec, {AV_CODEC_ID_MJPEG, AV_CODEC_ID_PNG})))
        return false;
    add_copy(from);
    if (!is_matroska) return true;
    AVStream& to = *tracks_.extract(from.index).mapped().to;
    for (const char* key : {"filename", "mimetype"})
        av_dict_set(&to.metadata, key, tag_of(from.metadata, key).c_str(), 0);
    if (!is_cover(from)) return true;
    const bool is_png = codec == AV_CODEC_ID_PNG;
    if (tag_of(to.metadata, "filename").empty())
        av_dict_set(&to.metadata, "filename", is_png ? "cover.png" : "cover.jpg", 0);
    if (tag_of(to.metadata, "mimetype").empty())
        av_dict_set(&to.metadata, "mimetype", is_png ? "image/png" : "image/jpeg", 0);
    to.codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    to.disposition = 0;
    av_freep(&to.codecpar->extradata);
    to.codecpar->extradata =
        static_cast<uint8_t*>(av_memdup(from.attached_pic.data, from.attached_pic.size + AV_INPUT_BUFFER_PADDING_SIZE));
    to.codecpar->extradata_size = from.attached_pic.size;
    return true;
}

void OtherTracks::start() {
    for (const AVStream* from : streams_of(input_.file())) {
        if (!is_cover(*from) || !tracks_.contains(from->index)) continue;
        const Own<AVPacket> picture(av_packet_clone(&from->attached_pic));
        picture->pts = picture->dts = 0;
        write(tracks_.extract(from->index).mapped(), *picture, from->time_base);
    }
}

void OtherTracks::copy_until(double time) {
    while ((!tracks_.empty() || input_.is_broadcast()) && (waiting_ || (waiting_ = input_.read()))) {
        if (waiting_->pts == AV_NOPTS_VALUE) waiting_->pts = waiting_->dts;
        const AVStream& from = *input_.file().streams[waiting_->stream_index];
        const bool is_wanted = tracks_.contains(from.index) && waiting_->pts != AV_NOPTS_VALUE;
        if (static_cast<size_t>(from.index) >= known_streams_ && !is_bookkeeping(from))
            request_.losses.leave_out({{describe_track(from).name + ", which starts too late to be found", true}});
        // The video paces the reading, but other tracks may lie some way behind it in the file.
        constexpr double most_lag = 30;
        const int64_t due = waiting_->dts != AV_NOPTS_VALUE ? waiting_->dts : waiting_->pts;
        if (due != AV_NOPTS_VALUE && seconds(due, from.time_base) >= time + (is_wanted ? 0 : most_lag)) break;
        if (is_wanted) take(std::move(waiting_));
        waiting_.reset();
    }
    for (auto& [index, track] : tracks_)
        if (track.has_ended && std::isfinite(time)) track.transcoder->pad(time - origin_, writer(track));
    copied_until_ = time;
}

void OtherTracks::take(Own<AVPacket> packet) {
    const AVStream& from = *input_.file().streams[packet->stream_index];
    Track& track = tracks_.at(from.index);
    track.has_ended = track.padded_from && seconds(packet->pts, from.time_base) >= track.padded_from;
    const int64_t shift = std::llround(origin_ / av_q2d(from.time_base));
    packet->pts -= shift;
    if (packet->dts != AV_NOPTS_VALUE) packet->dts -= shift;
    const AVMediaType type = from.codecpar->codec_type;
    if (type == AVMEDIA_TYPE_VIDEO) return pass_on(track, *packet);

    if (packet->pts < 0 && packet->pts + packet->duration > 0 && type != AVMEDIA_TYPE_AUDIO) {
        packet->duration += packet->pts;
        packet->pts = packet->dts = 0;
    }
    // A copy that starts early would delay the video of a part, and the sound where nothing can hide it.
    const bool takes_lead_in = type == AVMEDIA_TYPE_AUDIO &&
                               (track.transcoder || (request_.first.number == 0 && hides_early_sound(container_)));
    if (packet->pts < 0 && (!takes_lead_in || packet->pts + packet->duration <= 0)) {
        if (takes_lead_in) track.lead_in = std::move(packet);
        return;
    }
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) return;  // an edit list hides it
    if (const Own<AVPacket> lead_in = std::move(track.lead_in); lead_in && (packet->pts >= 0 || track.transcoder)) {
        av_packet_free_side_data(lead_in.get());  // it may ask to skip all that was hidden
        pass_on(track, *lead_in);
    }
    pass_on(track, *packet);
}

void OtherTracks::pass_on(Track& track, AVPacket& packet) {
    if (track.transcoder) track.transcoder->write(&packet, writer(track));
    else write(track, packet, input_.file().streams[packet.stream_index]->time_base);
}

void OtherTracks::finish(bool takes_rest) {
    const double end_of_video = copied_until_;
    if (ends_with_sound(container_)) copy_until(end_of_video + 2 * unnoticed_delay);
    else if (takes_rest) copy_until(INFINITY);
    for (auto& [index, track] : tracks_) {
        if (takes_rest && track.padded_from > end_of_video + 2 * unnoticed_delay)
            request_.losses.cannot_hold({{"the sound after the last frame", true}});
        if (track.padded_from) track.transcoder->pad(end_of_video - origin_, writer(track));
        if (track.transcoder) track.transcoder->write(nullptr, writer(track));
    }
}

PacketHandler OtherTracks::writer(Track& track) {
    return [this, &track](AVPacket& packet) {
        const AVCodecContext& encoder = *track.transcoder->encoder;
        if (!hides_early_sound(container_)) packet.dts = packet.pts += encoder.initial_padding;
        write(track, packet, encoder.time_base);
    };
}

void OtherTracks::write(Track& track, AVPacket& packet, AVRational time_base) {
    av_packet_rescale_ts(&packet, time_base, track.to->time_base);
    if (const AVCodecParameters& codec = *track.to->codecpar;
        !matroska_adds_delay && codec.codec_id == AV_CODEC_ID_OPUS && is_one_of(container_, {"matroska", "webm"}))
        packet.dts = packet.pts += av_rescale_q(codec.initial_padding, {1, 48000}, track.to->time_base);
    if (packet.dts != AV_NOPTS_VALUE && track.to->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) {
        track.last_time = packet.dts = std::max(packet.dts, track.last_time + 1);
        packet.pts = std::max(packet.pts, packet.dts);
    }
    packet.stream_index = track.to->index;
    packet.pos = -1;
    check(av_interleaved_write_frame(&output_, &packet), doing_);
}

}  // namespace shd::media::av
