#include "media/ffmpeg/formats.h"

#include <bit>

#include "media/ffmpeg/versions.h"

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

bool is_rgb(AVPixelFormat format) { return (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB) != 0; }

bool has_floats(AVPixelFormat format) {
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
    return (layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0 && layout.comp[0].depth == 32;
}

/// The scaler would clamp them, and knows no gray ones.
void copy_floats(const AVFrame& from, AVFrame& to) {
    const AVPixFmtDescriptor& in = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(from.format));
    const AVPixFmtDescriptor& out = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(to.format));
    const auto sample = [](const AVFrame& frame, const AVComponentDescriptor& component, ptrdiff_t x, ptrdiff_t y) {
        return reinterpret_cast<uint32_t*>(frame.data[component.plane] + y * frame.linesize[component.plane] +
                                           x * component.step + component.offset);
    };
    for (int n = 0; n < out.nb_components; ++n) {
        const int source = n == 3 ? in.nb_components - 1 : in.nb_components < 3 ? 0 : n;
        const bool is_missing = n == 3 && (in.flags & AV_PIX_FMT_FLAG_ALPHA) == 0;
        for (int y = 0; y < from.height; ++y)
            for (int x = 0; x < from.width; ++x) {
                const uint32_t bits = *sample(from, in.comp[source], x, y);
                *sample(to, out.comp[n], x, y) = is_missing                             ? std::bit_cast<uint32_t>(1.0F)
                                                 : (in.flags & AV_PIX_FMT_FLAG_BE) != 0 ? __builtin_bswap32(bits)
                                                                                        : bits;
            }
    }
}

}  // namespace

AVPixelFormat pixel_format_of(Format format) { return av_get_pix_fmt(std::string(name_of(format)).c_str()); }

Format nearest_format(AVPixelFormat format) {
    if (has_floats(format)) return Format::GbrapF32;
    std::vector<AVPixelFormat> ours;
    for (const Format each : all_formats())
        if (pixel_format_of(each) != AV_PIX_FMT_NONE && each != Format::GrayF32 && each != Format::RgbF32)
            ours.push_back(pixel_format_of(each));
    ours.push_back(AV_PIX_FMT_NONE);
    const int has_alpha = (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? 1 : 0;
    return format_named(
               av_get_pix_fmt_name(avcodec_find_best_pix_fmt_of_list(ours.data(), plain(format), has_alpha, nullptr)))
        .value();
}

void read_tags(const AVFrame& from, Frame& to) {
    Tags& tags = to.view.shape.tags;
    const std::optional<Matrix> matrix = matrix_of(from.colorspace);
    to.description.says_matrix = matrix.has_value();
    if (!matrix && from.colorspace > AVCOL_SPC_RESERVED)
        to.description.unknown_matrix = av_color_space_name(from.colorspace);
    tags.matrix = matrix.value_or(tags.matrix);
    if (traits_of(to.view.shape.format).model != Traits::Rgb) {
        if (from.color_range == AVCOL_RANGE_MPEG) tags.range = Range::Limited;
        if (from.color_range == AVCOL_RANGE_JPEG || is_for_jpeg(static_cast<AVPixelFormat>(from.format)))
            tags.range = Range::Full;
    }
    if (const auto* found = std::find(sitings.begin(), sitings.end(), from.chroma_location); found != sitings.end())
        tags.siting = static_cast<Siting>(found - sitings.begin());
    tags.scan = scan_of(from);
    to.description.metadata.primaries = from.color_primaries;
    to.description.metadata.transfer = from.color_trc;
}

Scan scan_for(AVFieldOrder order) {
    if (order == AV_FIELD_TT || order == AV_FIELD_TB) return Scan::TopFieldFirst;
    return order == AV_FIELD_BB || order == AV_FIELD_BT ? Scan::BottomFieldFirst : Scan::Progressive;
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
    if (tags.scan == Scan::Progressive || scan_for(encoder.field_order) != tags.scan)
        encoder.field_order =
            std::array{AV_FIELD_PROGRESSIVE, AV_FIELD_TB, AV_FIELD_BT}[static_cast<size_t>(tags.scan)];
    // Most others refuse to be asked.
    const bool codes_fields =
        is_one_of(encoder.codec_id,
                  {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_MPEG4, AV_CODEC_ID_PRORES,
                   AV_CODEC_ID_DNXHD, AV_CODEC_ID_DVVIDEO, AV_CODEC_ID_HUFFYUV, AV_CODEC_ID_FFVHUFF});
    if (tags.scan != Scan::Progressive && codes_fields)
        encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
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
    if (has_floats(from) && has_floats(format)) {
        copy_floats(frame, *result);
        return result;
    }
    // Chroma that is repeated, and later picked out again, loses nothing.
    const int filter = is_rgb(from) || is_rgb(format) ? SWS_BICUBIC : SWS_POINT;
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, plain(from), frame.width,
                                       frame.height, plain(format), filter | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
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
