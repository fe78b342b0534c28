// FFmpeg's own filters, and geq, which is its way to write a formula.
#include <cstdint>  // FFmpeg needs its macros

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/cpu.h>
}

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "media/cube.h"
#include "media/failure.h"
#include "shd/device.hpp"
#include "work.h"

namespace shd::bench {
namespace {

using Frame = std::unique_ptr<AVFrame, void (*)(AVFrame*)>;

Frame new_frame() {
    return {av_frame_alloc(), [](AVFrame* frame) { av_frame_free(&frame); }};
}

void check(int status) {
    if (status < 0) throw media::Failure("FFmpeg failed with status {}", status);
}

/// Filters make frames of their own. Copying one out is for the check, so only the first is copied.
class Graph {
public:
    /// `filters` may read `top` as [top].
    Graph(const Frames& frames, const std::string& filters, const std::optional<ImageView>& top) : frames_(frames) {
        const auto source = [](std::string_view name, const Shape& shape) {
            return fmt::format("buffer@{0}=video_size={1}x{2}:pix_fmt={3}:time_base=1/25[{0}];", name, shape.width,
                               shape.height, name_of(shape.format));
        };
        av_force_cpu_flags(-1);
        if (frames.is_held_to_avx2)
            av_force_cpu_flags(av_get_cpu_flags() & ~(AV_CPU_FLAG_AVX512 | AV_CPU_FLAG_AVX512ICL));
        graph_->nb_threads = 1;
        const std::string text =
            fmt::format("{}{}[in]{},format={},buffersink@out", source("in", frames.in.shape),
                        top ? source("top", top->shape) : "", filters, name_of(frames.out.shape.format));
        AVFilterInOut* inputs = nullptr;
        AVFilterInOut* outputs = nullptr;
        check(avfilter_graph_parse2(graph_.get(), text.c_str(), &inputs, &outputs));
        check(avfilter_graph_config(graph_.get(), nullptr));
        input_ = frame_for("buffer@in", frames.in);
        if (!top) return;
        AVFilterContext* const still = avfilter_graph_get_filter(graph_.get(), "buffer@top");
        check(av_buffersrc_add_frame(still, frame_for("buffer@top", *top).get()));
        check(av_buffersrc_add_frame(still, nullptr));
    }

    void run() {
        const Frame result = new_frame();
        const bool is_first = count_ == 0;
        int status = AVERROR(EAGAIN);  // as a filter says that waits for the next frame
        while (status == AVERROR(EAGAIN)) {
            input_->pts = count_++;
            check(av_buffersrc_add_frame_flags(avfilter_graph_get_filter(graph_.get(), "buffer@in"), input_.get(),
                                               AV_BUFFERSRC_FLAG_KEEP_REF));
            status = av_buffersink_get_frame(avfilter_graph_get_filter(graph_.get(), "buffersink@out"), result.get());
        }
        check(status);
        if (is_first) media::take(copy_pixels(view_of(*result, frames_.out.shape), frames_.out, 1));
    }

private:
    static MutableImageView view_of(const AVFrame& frame, const Shape& shape) {
        MutableImageView view{shape};
        for (int n = 0; n < shape.plane_count(); ++n) view.planes[n] = {frame.data[n], frame.linesize[n]};
        return view;
    }

    Frame frame_for(const char* source, const ImageView& view) const {
        Frame frame = new_frame();
        frame->format = avfilter_graph_get_filter(graph_.get(), source)->outputs[0]->format;
        frame->width = view.shape.width;
        frame->height = view.shape.height;
        frame->pts = 0;
        check(av_frame_get_buffer(frame.get(), 0));
        media::take(copy_pixels(view, view_of(*frame, view.shape), 1));
        return frame;
    }

    Frames frames_;
    std::unique_ptr<AVFilterGraph, void (*)(AVFilterGraph*)> graph_{
        avfilter_graph_alloc(), [](AVFilterGraph* graph) { avfilter_graph_free(&graph); }};
    Frame input_ = new_frame();
    int64_t count_ = 0;
};

Runner through(const Frames& frames, const std::string& filters, const std::optional<ImageView>& top = {}) {
    return [graph = std::make_shared<Graph>(frames, filters, top)] { graph->run(); };
}

Runner prepare(const Frames& frames) {
    switch (frames.kind) {
    case Kind::Gray: return through(frames, "colorchannelmixer=.3:.59:.11:0:.3:.59:.11:0:.3:.59:.11");
    case Kind::Key: return through(frames, "colorkey=0x3C8C32:0.15:0.2");
    case Kind::Gamma: return through(frames, "lutrgb=r=gammaval(1/2.2):g=gammaval(1/2.2):b=gammaval(1/2.2)");
    case Kind::Upscale: return through(frames, "scale=1920:1080:flags=bilinear");
    case Kind::Yuv420ToRgba: return through(frames, "scale=in_color_matrix=bt709");
    case Kind::Transpose: return through(frames, "transpose=cclock_flip");
    case Kind::Blur:
        if (frames.in.shape.plane_count() == 1) return {};
        return through(frames, fmt::format("gblur=sigma={}:steps=3", frames.sigma));
    case Kind::SharpenPlanes:
        return through(frames,
                       fmt::format("convolution=0m='0 -1 0 -1 6 -1 0 -1 0':0rdiv=1/2:1m={0}:1rdiv=1/8:2m={0}:2rdiv=1/8",
                                   "'0 -1 0 -1 12 -1 0 -1 0'"));
    case Kind::Overlay: {
        const Image logo = second_for({logo_shape.width, logo_shape.height, Format::Yuva420p});
        return through(frames, fmt::format("[top]overlay={}:{}", logo_position[0], logo_position[1]), logo.view());
    }
    case Kind::Convert: return frames.out.shape.format == Format::Nv12 ? through(frames, "null") : Runner();
    case Kind::Mirror: return through(frames, "hflip");
    case Kind::Lut: {
        const std::string file = std::filesystem::temp_directory_path() / fmt::format("shd-bench-{}.cube", getpid());
        std::ofstream(file) << media::cube_text(frames.second);
        Runner runner = through(
            frames,
            fmt::format("scale=in_color_matrix=bt709,format=rgb24,lut3d='{}',scale=out_color_matrix=bt709", file));
        std::filesystem::remove(file);
        return runner;
    }
    case Kind::Tonemap:
        return through(
            frames, "zscale=min=2020_ncl:tin=smpte2084:pin=2020:rin=tv:t=linear:npl=203:p=709:m=gbr,format=gbrpf32le,"
                    "tonemap=mobius:desat=0:peak=4.926,zscale=tin=linear:pin=709:t=709:p=709:m=709:r=tv");
    case Kind::Deinterlace: return through(frames, "bwdif=mode=send_frame:parity=tff");
    default: return {};
    }
}

Runner prepare_swscale(const Frames& frames) {
    if (frames.kind != Kind::Bicubic && frames.kind != Kind::Lanczos) return {};
    return through(frames, fmt::format("scale={}:{}:flags={}", frames.out.shape.width, frames.out.shape.height,
                                       frames.kind == Kind::Lanczos ? "lanczos" : "bicubic"));
}

Runner prepare_geq(const Frames& frames) {
    if (frames.kind != Kind::Gray) return {};
    return through(frames,
                   fmt::format("geq=r='{0}':g='{0}':b='{0}':a=255:i=nearest", ".3*r(X,Y)+.59*g(X,Y)+.11*b(X,Y)+.5"));
}

const Peer peer("FFmpeg", prepare);
const Peer swscale_peer("swscale", prepare_swscale);
const Peer geq_peer("geq", prepare_geq);

}  // namespace
}  // namespace shd::bench
