#pragma once

#include "device_painter.h"
#include "engine/workers.h"
#include "pass_code.h"
#include "pixels/writing.h"

namespace shd {

/// Runs the kernels of one pass over its target, on a stream of frames.
class Painter {
public:
    /// The target's pixels are needed only by `paint`. `arguments` lacks the targets and their size.
    void bind(const PassCode& code, const Variant& variant, Engine engine, Arguments arguments,
              const MutableImageView& target);
    void generate_code();
    std::string listing() const;

    /// Returns false if it met a limit.
    bool paint(Workers& workers);

private:
    using Planes = std::array<jit::Plane, first_strip_plane + 3>;

    bool needs_packing() const { return traits_of(target_.shape.format).subsampling != Traits::None; }
    size_t strip_plane_bytes() const { return strip_rows * planes_.back().stride; }
    std::byte* make_strip(jit::Workspace& workspace) const;
    const Engine& bound_engine() const { return runner_.invocation().engine(); }
    bool paint_strips(jit::Rows rows, jit::Workspace& workspace) const;
    void deal_into_columns(const Planes& strip, jit::Rows rows) const;

    MutableImageView target_;
    PassRunner runner_;
    Invocation packer_;
    DevicePainter on_device_;
    Planes planes_;                ///< the target's, and then the strip's
    uint32_t first_in_strip_ = 0;  ///< planes from this one on lie in each thread's own memory
};

}  // namespace shd
