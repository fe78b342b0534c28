#include "opencl/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace shd::jit::opencl {
namespace {

/// OpenCL is asked twice: for the length, and then for that much.
template <class Item, class Count, class Ask> std::vector<Item> list_of(Ask ask) {
    Count count = 0;
    const Status status = ask(0, nullptr, &count);
    if (status == cl::platform_not_found || status == cl::device_not_found) return {};
    check(status, "ask about OpenCL's devices");
    std::vector<Item> items(count);
    if (count > 0) check(ask(count, items.data(), nullptr), "ask about OpenCL's devices");
    return items;
}

template <class Query, class... Subject> std::string text_of(Query query, Subject... subject) {
    const std::vector<char> text = list_of<char, size_t>(
        [&](size_t size, char* data, size_t* length) { return query(subject..., size, data, length); });
    return {text.begin(), std::find(text.begin(), text.end(), '\0')};
}

template <class Number> Number number_of(Handle device, uint32_t what) {
    Number number = 0;
    check(driver().GetDeviceInfo(device, what, sizeof number, &number, nullptr), "ask about an OpenCL device");
    return number;
}

std::vector<DeviceFacts> find_devices() {
    const Driver& api = driver();
    const std::vector<Handle> platforms = list_of<Handle, uint32_t>(api.GetPlatformIDs);
    if (platforms.empty()) throw Failure("OpenCL has no driver: install the one for your GPU");
    std::vector<DeviceFacts> devices;
    for (Handle platform : platforms) {
        const auto ask = [&](uint32_t size, Handle* ids, uint32_t* count) {
            return api.GetDeviceIDs(platform, cl::type_all, size, ids, count);
        };
        for (Handle id : list_of<Handle, uint32_t>(ask))
            devices.push_back({id, text_of(api.GetDeviceInfo, id, cl::device_name),
                               text_of(api.GetPlatformInfo, platform, cl::platform_name),
                               (number_of<uint64_t>(id, cl::device_type) & cl::type_cpu) != 0,
                               (number_of<uint64_t>(id, cl::float_features) & cl::rounds_division) != 0,
                               number_of<uint32_t>(id, cl::compute_units), number_of<uint64_t>(id, cl::global_memory),
                               number_of<uint64_t>(id, cl::largest_allocation)});
    }
    if (devices.empty()) throw Failure("OpenCL's drivers find no device");
    std::stable_partition(devices.begin(), devices.end(), [](const DeviceFacts& device) { return !device.is_cpu; });
    return devices;
}

}  // namespace

const std::vector<DeviceFacts>& list_devices() {
    static const std::vector<DeviceFacts> devices = find_devices();
    return devices;
}

Device& Device::open(size_t number) {
    // Never closed: at exit, a driver may be gone before our destructors run.
    static auto& opened = *new std::map<size_t, std::unique_ptr<Device>>;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::unique_ptr<Device>& device = opened[number];
    if (device) return *device;

    const DeviceFacts& facts = list_devices().at(number);
    const std::string action = "open " + facts.name;
    Handle context = create(action, driver().CreateContext, nullptr, 1, &facts.id, nullptr, nullptr);
    const auto new_queue = [&] { return create(action, driver().CreateCommandQueue, context, facts.id, 0); };
    device.reset(new Device{facts, context, new_queue(), {new_queue()}, {new_queue()}});
    return *device;
}

std::shared_ptr<void> Device::build(const std::string& source) const {
    const Driver& api = driver();
    const char* text = source.c_str();
    std::shared_ptr<void> program(create("build the shader", api.CreateProgramWithSource, context, 1, &text, nullptr),
                                  api.ReleaseProgram);
    const std::string options =
        fmt::format("-cl-std=CL1.2 -w{}", facts.rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    if (const Status status = api.BuildProgram(program.get(), 1, &facts.id, options.c_str(), nullptr, nullptr))
        throw Failure(fmt::format("the driver of {} cannot build the shader (OpenCL error {}):\n{:.2000}", facts.name,
                                  status, text_of(api.GetProgramBuildInfo, program.get(), facts.id, cl::build_log)));
    return program;
}

void Device::finish() const { check(driver().Finish(queue), "run the shader"); }

}  // namespace shd::jit::opencl
