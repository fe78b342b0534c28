// What containers and codecs can carry, where FFmpeg does not say or says wrongly.
#include <algorithm>

#include "media/ffmpeg/av.h"

namespace shd::media::av {
namespace {

template <class T> bool is_one_of(T value, std::initializer_list<T> list) {
    return std::count(list.begin(), list.end(), value) > 0;
}

bool is_one_of(const AVOutputFormat& container, std::initializer_list<std::string_view> names) {
    return is_one_of<std::string_view>(container.name, names);
}

bool tags_itself(AVCodecID codec) {
    return is_one_of(codec, {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1});
}

}  // namespace

bool holds(const AVOutputFormat& container, AVCodecID codec) {
    if (is_one_of(container, {"mpegts"}))
        return is_one_of(codec, {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AAC, AV_CODEC_ID_AC3, AV_CODEC_ID_EAC3,
                                 AV_CODEC_ID_MP2, AV_CODEC_ID_MP3});
    if (is_one_of(container, {"mov", "mp4"}) && is_one_of(codec, {AV_CODEC_ID_FLAC, AV_CODEC_ID_TRUEHD})) return false;
    if (is_one_of(container, {"mov"}) && is_one_of(codec, {AV_CODEC_ID_OPUS, AV_CODEC_ID_VORBIS})) return false;
    return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool keeps_timestamps(const AVOutputFormat& container, const AVCodec& codec) {
    return is_one_of(container, {"mov", "mp4", "ipod", "matroska", "webm", "nut", "mpegts", "flv", "gif"}) &&
           codec.supported_framerates == nullptr && codec.id != AV_CODEC_ID_MPEG4;
}

Tags sayable_tags(const Shape& shape, const AVOutputFormat& container, AVCodecID codec) {
    Tags tags = shape.tags;
    if (codec == AV_CODEC_ID_MJPEG) return {Matrix::Bt601, Range::Full, Siting::Centre, tags.scan, tags.pixel_aspect};
    if (tags_itself(codec) || traits_of(shape.format).model != Traits::Yuv) return tags;
    const bool is_matroska = is_one_of(container, {"matroska", "webm"});
    if (!is_matroska || codec != AV_CODEC_ID_FFV1) tags.range = Range::Limited;
    const bool says_matrix = codec == AV_CODEC_ID_MPEG2VIDEO || is_matroska || is_one_of(container, {"mov", "mp4"});
    if (!says_matrix) tags.matrix = usual_matrix(shape);
    return tags;
}

}  // namespace shd::media::av
