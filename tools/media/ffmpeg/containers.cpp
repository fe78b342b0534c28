#include "media/ffmpeg/containers.h"

namespace shd::media::av {
namespace {

bool tags_itself(AVCodecID codec) {
    return is_one_of(codec, {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1});
}

}  // namespace

bool holds(const AVOutputFormat& container, AVCodecID codec) {
    if (is_one_of(container, {"mpegts"}))
        return is_one_of(codec,
                         {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AAC, AV_CODEC_ID_AAC_LATM, AV_CODEC_ID_AC3,
                          AV_CODEC_ID_EAC3, AV_CODEC_ID_DTS, AV_CODEC_ID_MP2, AV_CODEC_ID_MP3, AV_CODEC_ID_DVB_SUBTITLE,
                          AV_CODEC_ID_DVB_TELETEXT, AV_CODEC_ID_SMPTE_KLV, AV_CODEC_ID_TIMED_ID3});
    if (is_one_of(container, {"mpeg", "vob", "dvd", "svcd"}))
        return is_one_of(codec, {AV_CODEC_ID_AC3, AV_CODEC_ID_MP2, AV_CODEC_ID_DTS, AV_CODEC_ID_DVD_SUBTITLE});
    if (is_one_of(container, {"mxf"}))
        return is_one_of(codec, {AV_CODEC_ID_PRORES, AV_CODEC_ID_DNXHD, AV_CODEC_ID_DVVIDEO, AV_CODEC_ID_PCM_S16LE,
                                 AV_CODEC_ID_PCM_S24LE});
    if (is_one_of(container, {"ogg", "ogv"}))
        return is_one_of(codec, {AV_CODEC_ID_VORBIS, AV_CODEC_ID_OPUS, AV_CODEC_ID_FLAC});
    if (is_quicktime(container) && is_one_of(codec, {AV_CODEC_ID_FLAC, AV_CODEC_ID_TRUEHD})) return false;
    // Newer FFmpeg writes PCM to MP4, but few players read it, and it refuses channels without names.
    if (is_one_of(container, {"mp4"}) && av_get_exact_bits_per_sample(codec) > 0) return false;
    if (is_one_of(container, {"mov"}) && is_one_of(codec, {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS})) return false;
    if (is_one_of(container, {"mov"}) && codec == AV_CODEC_ID_MOV_TEXT) return true;
    // These take some packets that they then cannot give back.
    if (is_one_of(container, {"avi", "asf"}) && is_one_of(codec, {AV_CODEC_ID_VORBIS, AV_CODEC_ID_FLAC})) return false;
    if (is_one_of(container, {"matroska"}) && codec == AV_CODEC_ID_MOV_TEXT) return false;
    return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool holds_sound(const AVOutputFormat& container, const AVCodecParameters& sound) {
    if (!holds(container, sound.codec_id)) return false;
    if (!is_one_of(container, {"flv"}) || sound.codec_id == AV_CODEC_ID_AAC) return true;
    return is_one_of(sound.sample_rate, {11025, 22050, 44100}) ||
           (sound.codec_id == AV_CODEC_ID_MP3 && sound.sample_rate == 48000);
}

std::vector<AVPixelFormat> raw_layouts(const AVOutputFormat& container) {
    if (is_quicktime(container))
        return {AV_PIX_FMT_RGB24, AV_PIX_FMT_BGR24,   AV_PIX_FMT_ARGB,     AV_PIX_FMT_RGBA,    AV_PIX_FMT_BGRA,
                AV_PIX_FMT_ABGR,  AV_PIX_FMT_RGB48BE, AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_UYVY422, AV_PIX_FMT_YUYV422};
    std::vector<AVPixelFormat> layouts;
    if (is_one_of(container, {"avi", "asf"})) layouts = {AV_PIX_FMT_BGR24, AV_PIX_FMT_BGRA};  // known by their depth
    const bool takes_any_name = is_one_of(container, {"matroska", "nut"}) || container.codec_tag == nullptr;
    for (const AVPixFmtDescriptor* each = nullptr; (each = av_pix_fmt_desc_next(each)) != nullptr;) {
        const AVPixelFormat layout = av_pix_fmt_desc_get_id(each);
        const unsigned name = avcodec_pix_fmt_to_codec_tag(layout);
        if (name == 0 || layout == AV_PIX_FMT_PAL8 || std::string_view(each->name).starts_with("yuvj")) continue;
        if (is_one_of(container, {"matroska"}) && (each->flags & AV_PIX_FMT_FLAG_RGB) != 0) continue;
        if (takes_any_name || av_codec_get_id(container.codec_tag, name) == AV_CODEC_ID_RAWVIDEO)
            layouts.push_back(layout);
    }
    return layouts;
}

bool keeps_timestamps(const AVOutputFormat& container) {
    return is_quicktime(container) ||
           is_one_of(container, {"matroska", "webm", "nut", "mpegts", "flv", "asf", "gif", "apng"});
}

bool keeps_timestamps_of_sound(const AVOutputFormat& container) {
    return keeps_timestamps(container) || is_one_of(container, {"mpeg", "vob", "dvd", "svcd", "3gp", "3g2"});
}

bool hides_early_sound(const AVOutputFormat& container) {
    return keeps_timestamps_of_sound(container) || is_one_of(container, {"ogg", "ogv"});
}

bool ends_with_sound(const AVOutputFormat& container) { return is_one_of(container, {"mxf", "dv"}); }

Tags sayable_tags(const Shape& shape, const AVOutputFormat& container, AVCodecID codec) {
    Tags tags = shape.tags;
    if (codec == AV_CODEC_ID_MJPEG) return {Matrix::Bt601, Range::Full, Siting::Centre, tags.scan, tags.pixel_aspect};
    if (tags_itself(codec) || traits_of(shape.format).model != Traits::Yuv) return tags;
    const bool is_matroska = is_one_of(container, {"matroska", "webm"});
    if (!is_matroska || !is_one_of(codec, {AV_CODEC_ID_FFV1, AV_CODEC_ID_FFVHUFF, AV_CODEC_ID_HUFFYUV}))
        tags.range = Range::Limited;
    const bool says_matrix = is_one_of(codec, {AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_PRORES}) || is_matroska ||
                             is_one_of(container, {"mov", "mp4"});
    if (!says_matrix) tags.matrix = usual_matrix(shape);
    // Readers go by the codec's word, and these two know only some matrices.
    if (codec == AV_CODEC_ID_UTVIDEO) tags.matrix = shape.tags.matrix == Matrix::Bt601 ? Matrix::Bt601 : Matrix::Bt709;
    if (codec == AV_CODEC_ID_DNXHD) tags.matrix = Matrix::Bt709;
    return tags;
}

}  // namespace shd::media::av
