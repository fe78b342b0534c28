// Each container has its own codec for text.
#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/transcoders.h"

namespace shd::media::av {
namespace {

constexpr std::string_view converting = "convert the subtitles";

class SubtitleTranscoder : public Transcoder {
public:
    SubtitleTranscoder(const AVStream& from, const AVCodec& codec) : decoder_(open_decoder(from, converting)) {
        encoder.reset(avcodec_alloc_context3(&codec));
        encoder->time_base = from.time_base;
        encoder->subtitle_header =
            reinterpret_cast<uint8_t*>(av_strdup(reinterpret_cast<const char*>(decoder_->subtitle_header)));
        encoder->subtitle_header_size = decoder_->subtitle_header_size;
        check(avcodec_open2(encoder.get(), &codec, nullptr), converting);
    }

    void write(const AVPacket* packet, const PacketHandler& handle) override {
        if (packet == nullptr) return;
        AVSubtitle text{};
        const std::unique_ptr<AVSubtitle, void (*)(AVSubtitle*)> freeing(&text, avsubtitle_free);
        int is_there = 0;
        check(avcodec_decode_subtitle2(decoder_.get(), &text, &is_there, const_cast<AVPacket*>(packet)), converting);
        if (is_there == 0 || text.num_rects == 0) return;
        const Own<AVPacket> encoded(av_packet_alloc());
        check(av_new_packet(encoded.get(), 16 * packet->size + 4096), converting);
        av_shrink_packet(
            encoded.get(),
            check(avcodec_encode_subtitle(encoder.get(), encoded->data, encoded->size, &text), converting));
        encoded->pts = encoded->dts = packet->pts;
        encoded->duration = packet->duration;
        handle(*encoded);
    }

private:
    Own<AVCodecContext> decoder_;
};

}  // namespace

std::unique_ptr<Transcoder> transcode_subtitles(const AVStream& from, const AVOutputFormat& container) {
    const AVCodecDescriptor* const earlier = avcodec_descriptor_get(from.codecpar->codec_id);
    const AVCodec* const codec = avcodec_find_encoder(is_quicktime(container)              ? AV_CODEC_ID_MOV_TEXT
                                                      : is_one_of(container, {"matroska"}) ? AV_CODEC_ID_SUBRIP
                                                      : is_one_of(container, {"webm"})     ? AV_CODEC_ID_WEBVTT
                                                                                           : AV_CODEC_ID_NONE);
    const bool is_text = earlier != nullptr && (earlier->props & AV_CODEC_PROP_TEXT_SUB) != 0 &&
                         avcodec_find_decoder(earlier->id) != nullptr;
    return is_text && codec != nullptr ? std::make_unique<SubtitleTranscoder>(from, *codec) : nullptr;
}

}  // namespace shd::media::av
