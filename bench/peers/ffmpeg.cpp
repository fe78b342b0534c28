// FFmpeg's own filters, and geq, which is its way to write a formula.
#include <cstdint>  // FFmpeg needs its macros

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include <memory>

#include "media/failure.h"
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
    Graph(const Frames& frames, const std::string& filters) : frames_(frames) {
        const Shape& shape = frames.in.shape;
        graph_->nb_threads = 1;
        const std::string text =
            fmt::format("buffer@in=video_size={}x{}:pix_fmt={}:time_base=1/25,{},format={},buffersink@out", shape.width,
                        shape.height, name_of(shape.format), filters, name_of(frames.out.shape.format));
        AVFilterInOut* inputs = nullptr;
        AVFilterInOut* outputs = nullptr;
        check(avfilter_graph_parse2(graph_.get(), text.c_str(), &inputs, &outputs));
        check(avfilter_graph_config(graph_.get(), nullptr));
        input_->format = avfilter_graph_get_filter(graph_.get(), "buffer@in")->outputs[0]->format;
        input_->width = shape.width;
        input_->height = shape.height;
        check(av_frame_get_buffer(input_.get(), 0));
        for (int n = 0; n < shape.plane_count(); ++n)
            for (ptrdiff_t y = 0; y < shape.rows(n); ++y)
                std::memcpy(input_->data[n] + y * input_->linesize[n], frames.source(n) + y * frames.source_stride(n),
                            shape.row_bytes(n));
    }

    void run() {
        const Frame result = new_frame();
        input_->pts = count_++;
        check(av_buffersrc_add_frame_flags(avfilter_graph_get_filter(graph_.get(), "buffer@in"), input_.get(),
                                           AV_BUFFERSRC_FLAG_KEEP_REF));
        check(av_buffersink_get_frame(avfilter_graph_get_filter(graph_.get(), "buffersink@out"), result.get()));
        const Shape& shape = frames_.out.shape;
        for (int n = 0; count_ == 1 && n < shape.plane_count(); ++n)
            for (ptrdiff_t y = 0; y < shape.rows(n); ++y)
                std::memcpy(frames_.target(n) + y * frames_.target_stride(n), result->data[n] + y * result->linesize[n],
                            shape.row_bytes(n));
    }

private:
    Frames frames_;
    std::unique_ptr<AVFilterGraph, void (*)(AVFilterGraph*)> graph_{
        avfilter_graph_alloc(), [](AVFilterGraph* graph) { avfilter_graph_free(&graph); }};
    Frame input_ = new_frame();
    int64_t count_ = 0;
};

Runner through(const Frames& frames, const std::string& filters) {
    return [graph = std::make_shared<Graph>(frames, filters)] { graph->run(); };
}

Runner prepare(const Frames& frames) {
    switch (frames.kind) {
    case Kind::Gray: return through(frames, "colorchannelmixer=.3:.59:.11:0:.3:.59:.11:0:.3:.59:.11");
    case Kind::Key: return through(frames, "colorkey=0x3C8C32:0.15:0.2");
    case Kind::Gamma: return through(frames, "lutrgb=r=gammaval(1/2.2):g=gammaval(1/2.2):b=gammaval(1/2.2)");
    case Kind::Upscale: return through(frames, "scale=1920:1080:flags=bilinear");
    case Kind::Yuv420ToRgba: return through(frames, "scale=in_color_matrix=bt709");
    case Kind::Transpose: return through(frames, "transpose=cclock_flip");
    default: return {};
    }
}

Runner prepare_geq(const Frames& frames) {
    if (frames.kind != Kind::Gray) return {};
    return through(frames,
                   fmt::format("geq=r='{0}':g='{0}':b='{0}':a=255:i=nearest", ".3*r(X,Y)+.59*g(X,Y)+.11*b(X,Y)+.5"));
}

const Peer peer("FFmpeg", prepare);
const Peer geq_peer("geq", prepare_geq);

}  // namespace
}  // namespace shd::bench
