#include "opencl/opencl_backend.h"

#include "opencl/kernel.h"
#include "opencl/source.h"

namespace shd::jit::opencl {
namespace {

GroupLimits limits_of(const Device* device) { return device != nullptr ? device->facts.group_limits : GroupLimits{}; }

}  // namespace

/// The model has no lookups: the host fills those, and could not read the pictures of a device.
OpenClBackend::OpenClBackend(Device* device) : device_(device) {
    draws_tiles = true;
    draws_parts = false;
    can_flush_denormals = false;
    comment_mark = "//";
}

bool OpenClBackend::is_available() const try { return !list_devices().empty(); } catch (const Failure&) {
    return false;
}

std::vector<DeviceDescription> OpenClBackend::devices() const {
    std::vector<DeviceDescription> all;
    for (const DeviceFacts& facts : list_devices())
        all.push_back({facts.name, facts.platform, facts.is_cpu, facts.memory});
    return all;
}

const Backend& OpenClBackend::on_device(size_t number) const {
    // Never closed: at exit, a driver may be gone before our destructors run.
    static auto& opened = *new std::map<size_t, const OpenClBackend*>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    const OpenClBackend*& backend = opened[number];
    if (backend == nullptr) backend = new OpenClBackend(new Device(list_devices().at(number)));
    return *backend;
}

Memory& OpenClBackend::memory() const { return device_ != nullptr ? *device_ : host_memory(); }

/// Tiles overlap, so a job that counts would count some pixels twice. A window has a word for each pixel.
bool OpenClBackend::can_tile(const Group& group) const {
    const auto last = static_cast<uint32_t>(group.jobs.size() - 1);
    if (group.windows.empty() || group.windows.back().reader != last) return false;
    for (uint32_t n = 0; n <= last; ++n)
        for (const ir::Inst& inst : group.jobs[n].code->program.insts)
            if (inst.op == ir::Op::Count ||
                (inst.is_store() && inst.arity() > 1 && group.is_window(n, inst.memory().plane)))
                return false;
    return find_tiling(group, words_for_windows(limits_of(device_))).has_value();
}

std::unique_ptr<Kernel> OpenClBackend::make_kernel() const { return std::make_unique<TileKernel>(*device_); }

std::string OpenClBackend::list(const Group& group, std::span<const std::string> /*sources*/) const {
    std::vector<Slopes> slopes(group.jobs.size());
    for (size_t n = 0; n < slopes.size(); ++n) update_slopes(slopes[n], group.jobs[n]);
    const GroupLimits limits = limits_of(device_);
    const auto tiling = group.jobs.size() > 1 ? find_tiling(group, words_for_windows(limits)) : std::nullopt;
    return kernel_source(group, Config(group, slopes, tiling, limits));
}

}  // namespace shd::jit::opencl
