#include "opencl/device.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>

#include "opencl/memory.h"
#include "opencl/transfer.h"

namespace shd::jit::opencl {
namespace {

/// OpenCL is asked twice: for the length, and then for that much.
template <class Item, class Count, class Ask> std::vector<Item> list_of(Ask ask) {
    Count count = 0;
    const cl_int status = ask(0, nullptr, &count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || status == CL_DEVICE_NOT_FOUND) return {};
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

template <class Number, class Query, class... Subject> Number number_of(Query query, Subject... subject) {
    Number number = 0;
    check(query(subject..., sizeof number, &number, nullptr), "ask about an OpenCL device");
    return number;
}

/// Our groups are one row of items.
size_t largest_group(cl_device_id id) {
    const auto query = driver().GetDeviceInfo;
    std::vector<size_t> sides(std::max(number_of<cl_uint>(query, id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 1U));
    check(query(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sides.size() * sizeof(size_t), sides.data(), nullptr),
          "ask about an OpenCL device");
    return std::min(sides[0], number_of<size_t>(query, id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

/// Throws if the device cannot run our kernels.
DeviceFacts facts_of(cl_platform_id platform, cl_device_id id) {
    const auto query = driver().GetDeviceInfo;
    const std::string name = text_of(query, id, CL_DEVICE_NAME);
    const std::string version = text_of(query, id, CL_DEVICE_VERSION);
    if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"))
        throw Failure(fmt::format("the driver of {} is older than OpenCL 1.2", name));
    if (number_of<cl_bool>(query, id, CL_DEVICE_AVAILABLE) == CL_FALSE)
        throw Failure(fmt::format("{} is not available", name));
    if (number_of<cl_bool>(query, id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE)
        throw Failure(fmt::format("the driver of {} has no compiler", name));
    const auto floats = number_of<cl_device_fp_config>(query, id, CL_DEVICE_SINGLE_FP_CONFIG);
    return {.id = id,
            .name = name,
            .platform = text_of(driver().GetPlatformInfo, platform, CL_PLATFORM_NAME),
            .is_cpu = (number_of<cl_device_type>(query, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
            .rounds_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
            .compute_units = number_of<cl_uint>(query, id, CL_DEVICE_MAX_COMPUTE_UNITS),
            .memory = number_of<cl_ulong>(query, id, CL_DEVICE_GLOBAL_MEM_SIZE),
            .largest_allocation = number_of<cl_ulong>(query, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            .group_limits = {largest_group(id), number_of<cl_ulong>(query, id, CL_DEVICE_LOCAL_MEM_SIZE)}};
}

std::vector<DeviceFacts> find_devices() {
    const std::vector<cl_platform_id> platforms = list_of<cl_platform_id, cl_uint>(driver().GetPlatformIDs);
    if (platforms.empty()) throw Failure("OpenCL has no driver: install the one for your GPU");

    // A driver often outlives its hardware, so what fails is passed over, and matters only if nothing is left.
    std::string failures;
    const auto attempt = [&](auto action) {
        try {
            action();
        } catch (const Failure& failure) {
            failures += fmt::format("; {}", failure.what());
        }
    };
    std::vector<DeviceFacts> devices;
    for (cl_platform_id platform : platforms)
        attempt([&] {
            const auto ask = [&](cl_uint size, cl_device_id* ids, cl_uint* count) {
                return driver().GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, size, ids, count);
            };
            for (cl_device_id id : list_of<cl_device_id, cl_uint>(ask))
                attempt([&] { devices.push_back(facts_of(platform, id)); });
        });
    if (devices.empty()) throw Failure("OpenCL's drivers find no device" + failures);
    std::stable_partition(devices.begin(), devices.end(), [](const DeviceFacts& device) { return !device.is_cpu; });
    return devices;
}

}  // namespace

const std::vector<DeviceFacts>& list_devices() {
    static const std::vector<DeviceFacts> devices = find_devices();
    return devices;
}

Device::Device(const DeviceFacts& listed) : facts(listed) {
    const std::string action = "open " + facts.name;
    context = create(action, driver().CreateContext, nullptr, 1, &facts.id, nullptr, nullptr);
    for (cl_command_queue* each : {&queue, &up.queue, &down.queue})
        *each = create(action, driver().CreateCommandQueue, context, facts.id, 0);
}

std::shared_ptr<BuiltKernel> Device::build(const std::string& source) const {
    const Driver& api = driver();
    const char* text = source.c_str();
    const Shared<cl_program> program(
        create("build the shader", api.CreateProgramWithSource, context, 1, &text, nullptr), api.ReleaseProgram);
    const std::string options =
        fmt::format("-cl-std=CL1.2 -w{}", facts.rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    if (const cl_int status = api.BuildProgram(program.get(), 1, &facts.id, options.c_str(), nullptr, nullptr))
        throw Failure(fmt::format("the driver of {} cannot build the shader (OpenCL error {}):\n{:.2000}", facts.name,
                                  status,
                                  text_of(api.GetProgramBuildInfo, program.get(), facts.id, CL_PROGRAM_BUILD_LOG)));
    auto built = std::make_shared<BuiltKernel>(BuiltKernel{program});
    const Shared<cl_kernel> kernel = built->instance();
    const auto query = api.GetKernelWorkGroupInfo;
    built->largest_group = number_of<size_t>(query, kernel.get(), facts.id, CL_KERNEL_WORK_GROUP_SIZE);
    built->local_bytes = number_of<cl_ulong>(query, kernel.get(), facts.id, CL_KERNEL_LOCAL_MEM_SIZE);
    return built;
}

Shared<cl_kernel> BuiltKernel::instance() const {
    return {create("build the shader", driver().CreateKernel, program.get(), "draw"), driver().ReleaseKernel};
}

std::shared_ptr<std::byte> Device::allocate(size_t bytes, bool is_pinned) {
    return allocate_block(*this, bytes, is_pinned);
}
void Device::clear(std::byte* start, size_t bytes) { clear_block(start, bytes); }
void Device::copy(std::span<const PlaneCopy> planes, const ShareRows& share) { transfer(*this, planes, share); }
void Device::finish() { check(driver().Finish(queue), "run the shader"); }

}  // namespace shd::jit::opencl
