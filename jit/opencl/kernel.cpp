#include "opencl/kernel.h"

#include <algorithm>

#include "opencl/memory.h"
#include "opencl/source.h"

namespace shd::jit::opencl {
namespace {

/// Enough to keep a device busy.
uint32_t groups_at_once(const DeviceFacts& device) { return device.compute_units * (device.is_cpu ? 1 : 16); }

uint32_t groups_for(uint32_t count, uint32_t each) { return (count + each - 1) / each; }

class ArgumentList {
public:
    explicit ArgumentList(cl_kernel kernel) : kernel_(kernel) {}

    template <class... Values> void add(Values... values) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
        (check(driver().SetKernelArg(kernel_, next_++, sizeof values, &values), "give the kernel its arguments"), ...);
    }

private:
    cl_kernel kernel_;
    uint32_t next_ = 0;
};

}  // namespace

/// A kernel's own limits show only once it is built, so one that passes them is planned again within less.
Kernel::Kernel(Device& device, const Work& work, const GroupLimits& limits, const Build& build)
    : device_(&device), limits_(limits), plan_(work, limits_) {
    for (;; plan_ = Plan(work, limits_)) {
        const std::shared_ptr<const BuiltKernel> built = build(kernel_source(work, plan_));
        const uint64_t room = device.facts.group_limits.local_bytes;
        const uint64_t planned = plan_.local_words() * sizeof(uint32_t);
        if (built->largest_group < plan_.group_size) {
            limits_.items = built->largest_group;
        } else if (built->local_bytes > room && planned > 0) {
            limits_.local_bytes = planned - std::min(planned, built->local_bytes - room);
        } else {
            kernel_ = built->instance();
            break;
        }
    }
    if (plan_.has_loops) failure_ = allocate(device, sizeof(uint32_t));
}

void Kernel::update(Words& words, const Stage& stage) {
    if (words.memory && words.revision == stage.revision) return;
    const Job& job = *stage.job;
    std::vector<uint32_t> all;
    for (const auto& [tables, leaf] : {std::pair(job.columns, ir::Op::Column), {job.rows, ir::Op::Row}})
        std::copy_n(tables->words.begin(), size_t{tables->length} * stage.program->count_of(leaf),
                    std::back_inserter(all));
    const Plane& uniforms = job.sources[ir::uniform_plane];
    std::copy_n(reinterpret_cast<const uint32_t*>(uniforms.data), uniforms.width, std::back_inserter(all));

    const size_t bytes = all.size() * sizeof(uint32_t);
    if (all.size() > words.count) words = {allocate(*device_, bytes), all.size()};
    upload(device_->queue, all.data(), words.memory.get(), bytes);
    device_->finish();
    words.revision = stage.revision;
}

bool Kernel::has_failed() const {
    uint32_t word = 0;
    download(device_->queue, failure_.get(), &word, sizeof word);
    device_->finish();
    if (word != 0) clear(failure_.get(), sizeof word);
    return word != 0;
}

bool Kernel::run(const Work& work) {
    const Job& job = *work.pass.job;
    ArgumentList arguments(kernel_.get());
    for (size_t n = 0; n < (plan_.packing ? 2 : 1); ++n) {
        const Stage& stage = n == 0 ? work.pass : work.packer;
        update(words_[n], stage);
        arguments.add(locate(words_[n].memory.get()).value().buffer, stage.job->width, stage.height);
    }
    for (const Plan::Buffer& buffer : plan_.buffers) {
        const Plane& plane = Plan::plane_of(buffer, job);
        const Location at = locate(plane.data).value();
        arguments.add(at.buffer, uint64_t{at.offset}, static_cast<uint32_t>(plane.stride / buffer.unit));
    }

    const uint32_t own = plan_.own_width();
    const uint32_t across =
        plan_.packing ? groups_for(work.packer.job->width, own / plan_.packing->pixels * plan_.packing->columns)
                      : groups_for(job.width, own);
    const uint32_t down = groups_for(work.pass.height, plan_.tile_height());
    // Nothing stops a kernel that has started, so one that may take long and be stopped goes band by band.
    const bool may_stop = job.limits.deadline || (job.limits.stop != nullptr && job.limits.stop->stop_possible());
    const uint32_t band = plan_.has_loops && may_stop ? groups_for(groups_at_once(device_->facts), across) : down;
    for (uint32_t first = 0; first < down; first += band) {
        if (job.limits.is_interrupted()) return false;
        ArgumentList rest = arguments;
        rest.add(first * plan_.tile_height());
        if (plan_.has_loops) rest.add(job.limits.max_iterations, locate(failure_.get()).value().buffer);
        const std::array<size_t, 2> items{size_t{across} * plan_.group_size, std::min(band, down - first)};
        const std::array<size_t, 2> group{plan_.group_size, 1};
        enqueue("run the shader", driver().EnqueueNDRangeKernel, device_->queue, kernel_.get(), 2, nullptr,
                items.data(), group.data());
        if (plan_.has_loops && has_failed()) return false;
    }
    return !job.limits.is_interrupted();
}

}  // namespace shd::jit::opencl
