#include <zimg.h>

#include <memory>
#include <utility>

#include "media/failure.h"
#include "shd/device.hpp"
#include "work.h"

namespace shd::bench {
namespace {

zimg_image_format format_of(const Shape& shape) {
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = shape.width;
    format.height = shape.height;
    format.depth = traits_of(shape.format).depth;
    format.pixel_type = format.depth > 8 ? ZIMG_PIXEL_WORD : ZIMG_PIXEL_BYTE;
    format.subsample_w = format.subsample_h = 1;
    format.color_family = ZIMG_COLOR_YUV;
    format.chroma_location = ZIMG_CHROMA_LEFT;
    return format;
}

/// zimg needs rows that start at cache lines, so it has frames of its own. Only the first is copied out, for the check.
class Conversion {
public:
    explicit Conversion(const Frames& frames) : frames_(frames) {
        zimg_graph_builder_params options;
        zimg_graph_builder_params_default(&options, ZIMG_API_VERSION);
        options.resample_filter = options.resample_filter_uv =
            frames.kind == Kind::Lanczos ? ZIMG_RESIZE_LANCZOS : ZIMG_RESIZE_BICUBIC;
        options.cpu_type = frames.is_held_to_avx2 ? ZIMG_CPU_X86_AVX2 : ZIMG_CPU_AUTO_64B;
        const zimg_image_format from = format_of(frames.in.shape);
        const zimg_image_format to = format_of(frames.out.shape);
        graph_.reset(zimg_filter_graph_build(&from, &to, &options));
        size_t bytes = 0;
        if (!graph_ || zimg_filter_graph_get_tmp_size(graph_.get(), &bytes) != 0) throw media::Failure("zimg failed");
        scratch_ = Image({static_cast<int>(bytes), 1, Format::Gray});
        for (int n = 0; n < 3; ++n) {
            const MutableImageView::Plane in = in_.view().planes[n];
            const MutableImageView::Plane out = out_.view().planes[n];
            source_.plane[n] = {in.data, in.stride, ZIMG_BUFFER_MAX};
            target_.plane[n] = {out.data, out.stride, ZIMG_BUFFER_MAX};
        }
        copy(frames.in, in_.view(), frames.in.shape);
    }

    void run() {
        zimg_filter_graph_process(graph_.get(), &source_, &target_, scratch_.bytes().data(), nullptr, nullptr, nullptr,
                                  nullptr);
        if (std::exchange(is_first_, false)) copy(out_.view(), frames_.out, frames_.out.shape);
    }

private:
    static Image padded(const Shape& shape) {
        return Image({(shape.width + 127) / 128 * 128, shape.height, shape.format});
    }

    static void copy(ImageView from, MutableImageView to, const Shape& shape) {
        from.shape = to.shape = shape;
        media::take(copy_pixels(from, to, 1));
    }

    Frames frames_;
    std::unique_ptr<zimg_filter_graph, void (*)(zimg_filter_graph*)> graph_{nullptr, zimg_filter_graph_free};
    Image in_ = padded(frames_.in.shape);
    Image out_ = padded(frames_.out.shape);
    Image scratch_;
    zimg_image_buffer_const source_{ZIMG_API_VERSION, {}};
    zimg_image_buffer target_{ZIMG_API_VERSION, {}};
    bool is_first_ = true;
};

Runner prepare(const Frames& frames) {
    const bool changes_depth = frames.kind == Kind::Convert && frames.out.shape.format != Format::Nv12;
    if (frames.kind != Kind::Bicubic && frames.kind != Kind::Lanczos && !changes_depth) return {};
    return [conversion = std::make_shared<Conversion>(frames)] { conversion->run(); };
}

const Peer peer("zimg", prepare);

}  // namespace
}  // namespace shd::bench
