#include "device_painter.h"

#include <numeric>

#include "fault.h"
#include "opencl/source.h"
#include "pixels/writing.h"

namespace shd {

using namespace jit::opencl;

namespace {

/// PoCL keeps the arrays of a whole work-group on a thread's stack, and crashes if they do not fit.
constexpr size_t most_array_words_on_cpu = 4096;

Packing packing_of(const Layout& layout) {
    const bool is_v210 = layout.format == Format::V210;
    return {.first_strip_plane = first_strip_plane,
            .pixels = is_v210 ? 6U : 2U,
            .columns = is_v210 ? 4U : 1U,
            .reach = packing_reach(layout),
            .halving = static_cast<uint32_t>(info(layout.format).shift(1, 1)),
            .column_bytes = layout.format == Format::Sand128 ? uint32_t{sand_column_bytes} : 0};
}

}  // namespace

void DevicePainter::bind(const Invocation& pass, const Invocation* packer, const Layout& target) {
    const std::array routines{pass.routine(), packer != nullptr ? packer->routine() : nullptr};
    if (routines != routines_) kernel_.reset();
    routines_ = routines;
    work_ = packer != nullptr ? Work{pass.stage(), packer->stage(), packing_of(target)} : Work{pass.stage()};
}

void DevicePainter::generate_code(Device& device) {
    const Plan plan(work_);
    if (kernel_ && kernel_->suits(device, plan)) return;
    const std::vector<uint32_t>& arrays = work_.pass.program->array_sizes;
    if (device.facts.is_cpu && std::accumulate(arrays.begin(), arrays.end(), size_t{0}) > most_array_words_on_cpu)
        fail(Error::Cause::Shader,
             "the shader's local arrays pass the limit of {} numbers on an OpenCL device that is a CPU",
             most_array_words_on_cpu);
    const std::string source = kernel_source(work_, plan);
    kernel_.emplace(device, plan,
                    routines_[0]->programs_.find_or_make({&device, source}, [&] { return device.build(source); }));
}

std::string DevicePainter::listing() const { return kernel_source(work_, Plan(work_)); }

}  // namespace shd
