// VapourSynth's Expr, which compiles a formula to AVX2. Its library brings its own zimg and C++ runtime, so it is
// loaded into a namespace of its own.
#include <VapourSynth4.h>
#include <dlfcn.h>

#include <memory>

#include "media/failure.h"
#include "shd/device.hpp"
#include "work.h"

namespace shd::bench {
namespace {

const VSAPI& api() {
    static const VSAPI* const functions = [] {
        void* const library = dlmopen(LM_ID_NEWLM, SHD_VAPOURSYNTH_LIBRARY, RTLD_NOW);
        if (library == nullptr) throw media::Failure("cannot load VapourSynth: {}", dlerror());
        return reinterpret_cast<VSGetVapourSynthAPI>(dlsym(library, "getVapourSynthAPI"))(VAPOURSYNTH_API_VERSION);
    }();
    return *functions;
}

template <class View> View view_of(auto* frame, const Shape& shape, auto start_of) {
    View view{shape};
    for (int n = 0; n < shape.plane_count(); ++n) view.planes[n] = {start_of(frame, n), api().getStride(frame, n)};
    return view;
}

/// Its core lasts as long as the process. Only the first frame is copied out, for the check.
class Expression {
public:
    /// Expr cannot read neighbours, so without a formula this is its 3x3 `Convolution`.
    Expression(const Frames& frames, const std::string& formula) : frames_(frames) {
        api().setThreadCount(1, core_);
        VSMap* const arguments = api().createMap();
        for (const ImageView& view : {frames.in, frames.second})
            if (view.shape.width > 0)
                api().mapConsumeNode(arguments, formula.empty() ? "clip" : "clips", still_of(view), maAppend);
        constexpr std::array<double, 9> weights{1, 2, 1, 2, 4, 2, 1, 2, 1};
        if (formula.empty()) api().mapSetFloatArray(arguments, "matrix", weights.data(), weights.size());
        else api().mapSetData(arguments, "expr", formula.c_str(), -1, dtUtf8, maReplace);
        const VSMap* const result =
            api().invoke(api().getPluginByNamespace("std", core_), formula.empty() ? "Convolution" : "Expr", arguments);
        if (const char* const error = api().mapGetError(result)) throw media::Failure("VapourSynth: {}", error);
        node_ = api().mapGetNode(result, "clip", 0, nullptr);
        api().setCacheMode(node_, cmForceDisable);
    }

    void run() {
        const VSFrame* const frame = api().getFrame(count_++, node_, nullptr, 0);
        if (count_ == 1)
            media::take(copy_pixels(view_of<ImageView>(frame, frames_.out.shape, api().getReadPtr), frames_.out, 1));
        api().freeFrame(frame);
    }

private:
    VSNode* still_of(const ImageView& view) const {
        VSVideoInfo clip{{}, 25, 1, view.shape.width, view.shape.height, INT32_MAX};
        api().getVideoFormatByID(&clip.format, pfYUV420P8, core_);
        VSFrame* const frame = api().newVideoFrame(&clip.format, clip.width, clip.height, nullptr, core_);
        media::take(copy_pixels(view, view_of<MutableImageView>(frame, view.shape, api().getWritePtr), 1));
        const VSFilterGetFrame give = [](int, int, void* own, void**, VSFrameContext*, VSCore*, const VSAPI*) noexcept {
            return api().addFrameRef(static_cast<const VSFrame*>(own));
        };
        return api().createVideoFilter2("still", &clip, give, nullptr, fmParallel, nullptr, 0, frame, core_);
    }

    Frames frames_;
    VSCore* core_ = api().createCore(ccfDisableAutoLoading);
    VSNode* node_ = nullptr;
    int count_ = 0;
};

Runner prepare(const Frames& frames) {
    std::string formula;
    if (frames.kind == Kind::Gain) formula = fmt::format("x {} *", gain);
    if (frames.kind == Kind::Blend) formula = fmt::format("y x - {} * x +", blend_share);
    if (formula.empty() && frames.kind != Kind::Smooth) return {};
    return [expression = std::make_shared<Expression>(frames, formula)] { expression->run(); };
}

const Peer peer("VapourSynth", prepare);

}  // namespace
}  // namespace shd::bench
