#include "device_painter.h"

#include <pthread.h>

#include <numeric>

#include "fault.h"
#include "opencl/source.h"
#include "pixels/writing.h"

namespace shd {

using jit::opencl::Device;
using jit::opencl::GroupLimits;
using jit::opencl::Packing;
using jit::opencl::Plan;
using jit::opencl::Work;

namespace {

/// PoCL keeps the arrays of a whole work-group on a thread's stack, and crashes if they do not fit.
size_t items_that_fit_stack(const ir::Program& program) {
    pthread_attr_t defaults;
    size_t stack = 0;
    if (pthread_getattr_default_np(&defaults) != 0) throw std::bad_alloc();
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    const size_t most = stack / 2 / sizeof(uint32_t);
    const size_t numbers = std::accumulate(program.array_sizes.begin(), program.array_sizes.end(), size_t{0});
    if (numbers > most)
        fail(Error::Cause::Shader,
             "the shader's local arrays pass the limit of {} numbers, which ulimit -s sets for an OpenCL device that "
             "is a CPU",
             most);
    return most / std::max<size_t>(numbers, 1);
}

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
    if (kernel_ && kernel_->suits(device, work_)) return;
    GroupLimits limits = device.facts.group_limits;
    if (device.facts.is_cpu) limits.items = std::min(limits.items, items_that_fit_stack(*work_.pass.program));
    kernel_.emplace(device, work_, limits, [&](const std::string& source) {
        return routines_[0]->programs_.find_or_make({&device, source}, [&] { return device.build(source); });
    });
}

std::string DevicePainter::listing() const { return kernel_source(work_, Plan(work_, {})); }

}  // namespace shd
