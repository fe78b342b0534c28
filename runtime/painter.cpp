#include "painter.h"

namespace shd {

void Painter::bind(const PassCode& code, const Variant& variant, Engine engine, Arguments arguments,
                   const MutableImageView& target) {
    target_ = target;
    const auto width = static_cast<uint32_t>(target.shape.width);
    const auto height = static_cast<uint32_t>(target.shape.height);
    const auto strip_plane = [&](uint32_t row_bytes, uint32_t element) {
        return jit::Plane{nullptr, (row_bytes + 127) / 128 * 128, row_bytes / element, height, element};
    };
    planes_ = {};
    for (int n = 0; n < target.shape.plane_count(); ++n) planes_[n] = plane_of(target, n);
    std::fill(planes_.begin() + first_strip_plane, planes_.end(), strip_plane(4 * width, 4));
    first_in_strip_ = first_strip_plane;
    if (target.shape.format == Format::Sand128) {
        planes_[0] = strip_plane(width, 1);
        planes_[1] = strip_plane(width + width % 2, 2);
        first_in_strip_ = 0;
        for (size_t n = 0; n < 2 && engine.is_opencl; ++n)  // its kernel writes the columns itself
            std::tie(planes_[n].data, planes_[n].stride) = std::tie(target.planes[n].data, target.planes[n].stride);
    }

    arguments.targets = planes_;
    arguments.width = width;
    arguments.height = height;
    runner_.bind(code, variant, engine, arguments);
    if (needs_packing()) {
        const std::array last{width - 1, height - 1};
        const auto [columns, rows] = packing_grid(target.shape);
        packer_.bind(code.packer(variant.target.layout, engine), engine, {last, planes_, planes_, columns, rows});
    }
    if (engine.is_opencl)
        on_device_.bind(runner_.invocation(), needs_packing() ? &packer_ : nullptr, variant.target.layout);
}

void Painter::generate_code() {
    if (bound_engine().is_opencl) return on_device_.generate_code(*bound_engine().device);
    runner_.invocation().generate_code();
    if (needs_packing()) packer_.generate_code();
}

std::string Painter::listing() const {
    if (bound_engine().is_opencl) return on_device_.listing();
    return runner_.invocation().listing() + (needs_packing() ? "; packing\n" + packer_.listing() : "");
}

bool Painter::paint(Workers& workers) {
    if (bound_engine().is_opencl) return on_device_.paint();
    // Which thread will take part is chance, and must not decide whether a later frame allocates.
    for (jit::Workspace& workspace : workers.workspaces()) {
        runner_.invocation().make_room(workspace);
        if (!needs_packing()) continue;
        packer_.make_room(workspace);
        make_strip(workspace);
    }
    const auto work = [this](jit::Rows rows, jit::Workspace& workspace) {
        const Invocation& pass = runner_.invocation();
        return needs_packing() ? paint_strips(rows, workspace) : pass.run(pass.job(), rows, workspace);
    };
    return workers.share(
        {static_cast<uint32_t>(target_.shape.width), static_cast<uint32_t>(target_.shape.height), strip_rows, work});
}

std::byte* Painter::make_strip(jit::Workspace& workspace) const {
    return workspace.strip.reserve((planes_.size() - first_in_strip_) * strip_plane_bytes());
}

bool Painter::paint_strips(jit::Rows rows, jit::Workspace& workspace) const {
    Planes planes = planes_;
    const auto in_strip = std::span(planes).subspan(first_in_strip_);
    std::byte* const memory = make_strip(workspace);
    for (size_t n = 0; n < in_strip.size(); ++n) in_strip[n].data = memory + n * strip_plane_bytes();

    jit::Job drawing = runner_.invocation().job();
    jit::Job packing = packer_.job();
    Planes sources = planes;
    sources[ir::uniform_plane] = packing.sources[ir::uniform_plane];
    drawing.targets = packing.targets = planes;
    packing.sources = sources;

    const int halving = info(target_.shape.format).shift(1, 1);
    for (uint32_t top = rows.first; top < rows.end; top += strip_rows) {
        const jit::Rows strip{top, std::min(top + strip_rows, rows.end)};
        for (size_t n = first_in_strip_; n < planes.size(); ++n)
            planes[n].top = sources[n].top = n == 1 ? top >> halving : top;
        sources[ir::uniform_plane].top = 0;
        if (!runner_.invocation().run(drawing, strip, workspace)) return false;
        packer_.run(packing, {top >> halving, (strip.end + halving) >> halving}, workspace);
        if (target_.shape.format == Format::Sand128) deal_into_columns(planes, strip);
    }
    return true;
}

void Painter::deal_into_columns(const Planes& strip, jit::Rows rows) const {
    for (uint32_t n = 0; n < 2; ++n) {
        const auto [columns, column_stride] = target_.planes[n];
        const size_t row_bytes = size_t{strip[n].width} * strip[n].element;
        for (uint32_t y = rows.first >> n; y < (rows.end + n) >> n; ++y)
            for (size_t x = 0; x < row_bytes; x += sand_column_bytes)
                std::memcpy(columns + x / sand_column_bytes * column_stride + size_t{y} * sand_column_bytes,
                            strip[n].at(0, y) + x, std::min<size_t>(sand_column_bytes, row_bytes - x));
    }
}

}  // namespace shd
