#include "media/ffmpeg/demuxer.h"

#include "media/ffmpeg/boxes.h"

namespace shd::media::av {
namespace {

/// Where the file ends within a packet, NUT's reader only shrinks it, and DV's fills it up from the frame before.
bool ends_early(const AVFormatContext& file, const AVPacket& packet) {
    const std::string_view type = file.iformat->name;
    if (type == "dv") return packet.stream_index == 0 && packet.pos + packet.size > avio_size(file.pb);
    return type == "nut" && packet.buf != nullptr &&
           packet.buf->size > size_t{AV_INPUT_BUFFER_PADDING_SIZE} + packet.size &&
           packet.pos + packet.size >= avio_size(file.pb);
}

}  // namespace

Demuxer::Demuxer(const std::string& path, const std::string& name) : path_(path), name_(name) {
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    AVFormatContext* opened = nullptr;
    const int status = avformat_open_input(&opened, ("file:" + path).c_str(), nullptr, &options);
    av_dict_free(&options);
    check(status, "read " + name);
    file_.reset(opened);
    file_->opaque = &complaints_;
    check(avformat_find_stream_info(opened, nullptr), "read " + name);
    early_complaint_ = complaints_.take();
    if (has_boxes(*file_)) read_track_names(path, *file_);
    const int index = av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (index < 0) throw Failure("{} has no pictures in it", name);
    video_ = file_->streams[index];
    if (is_broadcast()) splicer_.emplace(*file_, *video_);
}

Own<AVPacket> Demuxer::read() {
    if (!splicer_) return read_stored();
    for (;;) {
        if (Own<AVPacket> packet = splicer_->pop(has_ended_); packet || has_ended_) return packet;
        if (Own<AVPacket> packet = read_stored()) splicer_->push(std::move(packet));
    }
}

Own<AVPacket> Demuxer::read_video() {
    for (;;)
        if (Own<AVPacket> packet = read(); !packet || (packet->stream_index == video_->index && packet->size > 0))
            return packet;
}

Own<AVPacket> Demuxer::read_stored() {
    if (has_ended_) return nullptr;
    Own<AVPacket> packet(av_packet_alloc());
    int status = 0;
    while ((status = av_read_frame(file_.get(), packet.get())) == AVERROR(EAGAIN)) {
    }
    has_ended_ = status < 0;
    if (has_ended_ && is_cut_off(*file_, path_)) throw Failure("{} is cut off near frame {}", name_, frames_);
    if (const std::string complaint = complaints_.take(); !complaint.empty())
        throw Failure("{} is damaged or cut off near frame {}: {}", name_, frames_, complaint);
    if (has_ended_ && !early_complaint_.empty()) throw Failure("{} is damaged or cut off: {}", name_, early_complaint_);
    if (status == AVERROR_EOF) return nullptr;
    check(status, fmt::format("read frame {} of {}", frames_, name_));
    check_flags(*packet);
    return packet;
}

/// MPEG-TS counts its packets, and the count also breaks where two whole segments meet. There a key frame follows.
void Demuxer::check_flags(const AVPacket& packet) {
    constexpr int delay_of_the_parser = 2;
    const bool is_video = packet.stream_index == video_->index;
    if (is_video) ++frames_;
    if (is_video && (packet.flags & AV_PKT_FLAG_KEY) != 0) key_due_by_.reset();
    const bool is_flagged = ends_early(*file_, packet) || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
    if (is_flagged && is_video && is_broadcast()) key_due_by_ = key_due_by_.value_or(frames_ + delay_of_the_parser);
    else if (is_flagged || key_due_by_ == frames_)
        throw Failure("{} is damaged or cut off near frame {}", name_, frames_);
}

bool Demuxer::scan(const std::function<void(const AVPacket&)>& look) const {
    Demuxer again(path_, name_);
    try {
        while (const Own<AVPacket> packet = again.read()) look(*packet);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the real reading reports it, if it gets that far
    }
    return again.has_spliced();
}

void Demuxer::seek(int64_t time) {
    check(av_seek_frame(file_.get(), video_->index, time, AVSEEK_FLAG_BACKWARD), "seek in " + name_);
    splicer_.reset();
    key_due_by_.reset();
    complaints_.take();
    has_ended_ = false;
}

}  // namespace shd::media::av
