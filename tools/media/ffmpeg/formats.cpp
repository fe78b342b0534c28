// Between FFmpeg's pixel formats and tags, and ours.
#include <algorithm>

#include "media/ffmpeg/av.h"

namespace shd::media::av {
namespace {

/// In the order of `Siting`.
constexpr std::array sitings{AVCHROMA_LOC_LEFT, AVCHROMA_LOC_CENTER,     AVCHROMA_LOC_TOPLEFT,
                             AVCHROMA_LOC_TOP,  AVCHROMA_LOC_BOTTOMLEFT, AVCHROMA_LOC_BOTTOM};

std::optional<Matrix> matrix_of(AVColorSpace space) {
    if (space == AVCOL_SPC_BT470BG || space == AVCOL_SPC_SMPTE170M) return Matrix::Bt601;
    if (space == AVCOL_SPC_BT2020_NCL) return Matrix::Bt2020;
    return space == AVCOL_SPC_BT709 ? std::optional(Matrix::Bt709) : std::nullopt;
}

bool is_for_jpeg(AVPixelFormat format) { return std::string_view(av_get_pix_fmt_name(format)).starts_with("yuvj"); }

/// The yuvj formats are the plain ones, with full range.
AVPixelFormat plain(AVPixelFormat format) {
    return is_for_jpeg(format) ? av_get_pix_fmt(std::string(av_get_pix_fmt_name(format)).erase(3, 1).c_str()) : format;
}

}  // namespace

AVPixelFormat pixel_format_of(Format format) { return av_get_pix_fmt(std::string(name_of(format)).c_str()); }

Format nearest_format(AVPixelFormat format) {
    std::vector<AVPixelFormat> ours;
    for (const Format each : all_formats())
        if (pixel_format_of(each) != AV_PIX_FMT_NONE) ours.push_back(pixel_format_of(each));
    ours.push_back(AV_PIX_FMT_NONE);
    const int has_alpha = (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? 1 : 0;
    return format_named(
               av_get_pix_fmt_name(avcodec_find_best_pix_fmt_of_list(ours.data(), plain(format), has_alpha, nullptr)))
        .value();
}

void read_tags(const AVFrame& frame, Stream& stream) {
    Tags& tags = stream.shape.tags;
    const std::optional<Matrix> matrix = matrix_of(frame.colorspace);
    stream.says_matrix = matrix.has_value();
    if (!matrix && frame.colorspace > AVCOL_SPC_RESERVED) stream.unknown_matrix = av_color_space_name(frame.colorspace);
    tags.matrix = matrix.value_or(tags.matrix);
    if (traits_of(stream.shape.format).model != Traits::Rgb) {
        if (frame.color_range == AVCOL_RANGE_MPEG) tags.range = Range::Limited;
        if (frame.color_range == AVCOL_RANGE_JPEG || is_for_jpeg(static_cast<AVPixelFormat>(frame.format)))
            tags.range = Range::Full;
    }
    if (const auto* found = std::find(sitings.begin(), sitings.end(), frame.chroma_location); found != sitings.end())
        tags.siting = static_cast<Siting>(found - sitings.begin());
    if (frame.interlaced_frame != 0)
        tags.scan = frame.top_field_first != 0 ? Scan::TopFieldFirst : Scan::BottomFieldFirst;
}

void write_tags(const Shape& shape, AVCodecContext& encoder) {
    const Tags& tags = shape.tags;
    const Traits traits = traits_of(shape.format);
    constexpr std::array spaces{AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT709, AVCOL_SPC_BT2020_NCL};
    if (traits.model == Traits::Rgb) encoder.colorspace = AVCOL_SPC_RGB;
    else if (matrix_of(encoder.colorspace) != tags.matrix)
        encoder.colorspace = spaces[static_cast<size_t>(tags.matrix)];
    encoder.color_range = shape.range() == Range::Full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (traits.subsampling != Traits::None) encoder.chroma_sample_location = sitings[static_cast<size_t>(tags.siting)];
    encoder.sample_aspect_ratio = {tags.pixel_aspect[0], tags.pixel_aspect[1]};
    encoder.field_order = std::array{AV_FIELD_PROGRESSIVE, AV_FIELD_TB, AV_FIELD_BT}[static_cast<size_t>(tags.scan)];
    if (tags.scan != Scan::Progressive) encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

Own<AVFrame> Converter::convert(const AVFrame& frame, AVPixelFormat format) {
    const auto from = static_cast<AVPixelFormat>(frame.format);
    const std::string doing = fmt::format("convert {} to {}", av_get_pix_fmt_name(from), av_get_pix_fmt_name(format));
    Own<AVFrame> result(av_frame_alloc());
    result->format = format;
    result->width = frame.width;
    result->height = frame.height;
    check(av_frame_get_buffer(result.get(), 0), doing);
    check(av_frame_copy_props(result.get(), &frame), doing);
    if (from == AV_PIX_FMT_GBRPF32LE && format == AV_PIX_FMT_GBRAPF32LE) {  // the scaler would clamp
        for (ptrdiff_t y = 0; y < frame.height; ++y) {
            const auto row = [&](const AVFrame& of, int n) {
                return reinterpret_cast<float*>(of.data[n] + y * of.linesize[n]);
            };
            for (int n = 0; n < 3; ++n) std::copy_n(row(frame, n), frame.width, row(*result, n));
            std::fill_n(row(*result, 3), frame.width, 1.0F);
        }
        return result;
    }
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, plain(from), frame.width,
                                       frame.height, plain(format), SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
                                       nullptr, nullptr, nullptr));
    check(scaler_
              ? sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, result->data, result->linesize)
              : AVERROR(EINVAL),
          doing);
    return result;
}

Own<AVFrame> frame_around(const ImageView& view) {
    Own<AVFrame> frame(av_frame_alloc());
    frame->format = pixel_format_of(view.shape.format);
    frame->width = view.shape.width;
    frame->height = view.shape.height;
    for (int n = 0; n < view.shape.plane_count(); ++n) {
        frame->data[n] = reinterpret_cast<uint8_t*>(const_cast<std::byte*>(view.planes[n].data));
        frame->linesize[n] = static_cast<int>(view.planes[n].stride);
    }
    return frame;
}

}  // namespace shd::media::av
