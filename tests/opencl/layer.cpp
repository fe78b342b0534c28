// A layer for OpenCL's loader, which makes a good driver look like a poor one. The environment says how:
//   LAYER_FAULT          "platform" or "device" puts one first that answers with errors; "old", "unavailable" or
//                        "no-compiler" a device that says so
//   LAYER_ROW_ITEMS      the device's limit on a group's first dimension
//   LAYER_KERNEL_ITEMS   each kernel's limit on its group
//   LAYER_LOCAL_BYTES    the device's local memory
//   LAYER_ADDED_BYTES    how much of that the driver takes for itself in each kernel
// Like a driver, it refuses a kernel that passes these. It prints the sizes of each group that it lets through.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_layer.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

const cl_icd_dispatch* below = nullptr;
cl_device_id real_device = nullptr;
char impostor;  // its address is the faulty platform or device

std::string_view fault() {
    const char* const text = std::getenv("LAYER_FAULT");
    return text != nullptr ? text : "";
}

size_t setting(const char* name, size_t otherwise) {
    const char* const text = std::getenv(name);
    return text != nullptr ? std::strtoul(text, nullptr, 10) : otherwise;
}

cl_int answer(const void* data, size_t size, void* to, size_t* length) {
    if (to != nullptr) std::memcpy(to, data, size);
    if (length != nullptr) *length = size;
    return CL_SUCCESS;
}

template <class Id, class Ask> cl_int list_after_impostor(cl_uint size, Id* ids, cl_uint* count, Ask ask) {
    if (ids != nullptr) *ids++ = reinterpret_cast<Id>(&impostor);
    if (size == 1 || ask(ids != nullptr ? size - 1 : 0, ids, count) != CL_SUCCESS)
        if (count != nullptr) *count = 0;
    if (count != nullptr) ++*count;
    return CL_SUCCESS;
}

cl_int platform_ids(cl_uint size, cl_platform_id* ids, cl_uint* count) {
    if (fault() != "platform") return below->clGetPlatformIDs(size, ids, count);
    return list_after_impostor(size, ids, count, below->clGetPlatformIDs);
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint size, cl_device_id* ids, cl_uint* count) {
    if (static_cast<void*>(platform) == &impostor) return CL_OUT_OF_HOST_MEMORY;
    const auto ask = [&](auto... rest) { return below->clGetDeviceIDs(platform, type, rest...); };
    ask(1, &real_device, nullptr);
    return fault().empty() || fault() == "platform" ? ask(size, ids, count)
                                                    : list_after_impostor(size, ids, count, ask);
}

cl_int device_info(cl_device_id device, cl_device_info what, size_t size, void* to, size_t* length) {
    if (static_cast<void*>(device) == &impostor) {
        constexpr char old[] = "OpenCL 1.1 Mesa";
        constexpr cl_bool no = CL_FALSE;
        if (fault() == "device") return CL_INVALID_DEVICE;
        if (fault() == "old" && what == CL_DEVICE_VERSION) return answer(old, sizeof old, to, length);
        if ((fault() == "unavailable" && what == CL_DEVICE_AVAILABLE) ||
            (fault() == "no-compiler" && what == CL_DEVICE_COMPILER_AVAILABLE))
            return answer(&no, sizeof no, to, length);
        device = real_device;
    }
    const cl_int status = below->clGetDeviceInfo(device, what, size, to, length);
    auto* const number = static_cast<size_t*>(to);
    if (to != nullptr && what == CL_DEVICE_MAX_WORK_ITEM_SIZES) *number = setting("LAYER_ROW_ITEMS", *number);
    if (to != nullptr && what == CL_DEVICE_LOCAL_MEM_SIZE) *number = setting("LAYER_LOCAL_BYTES", *number);
    return status;
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size, void* to,
                  size_t* length) {
    const cl_int status = below->clGetKernelWorkGroupInfo(kernel, device, what, size, to, length);
    auto* const number = static_cast<size_t*>(to);
    if (to != nullptr && what == CL_KERNEL_WORK_GROUP_SIZE) *number = setting("LAYER_KERNEL_ITEMS", *number);
    if (to != nullptr && what == CL_KERNEL_LOCAL_MEM_SIZE) *number += setting("LAYER_ADDED_BYTES", 0);
    return status;
}

cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                  const size_t* items, const size_t* group, cl_uint waits, const cl_event* events, cl_event* event) {
    cl_ulong bytes = 0;
    group_info(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    if (bytes > setting("LAYER_LOCAL_BYTES", bytes)) return CL_OUT_OF_RESOURCES;
    if (group[0] > setting("LAYER_ROW_ITEMS", group[0])) return CL_INVALID_WORK_ITEM_SIZE;
    if (group[0] > setting("LAYER_KERNEL_ITEMS", group[0])) return CL_INVALID_WORK_GROUP_SIZE;
    std::fprintf(stderr, "group of %zu, with %zu bytes\n", group[0], size_t{bytes});
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, events, event);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info what, size_t /*size*/, void* to, size_t* length) {
    constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return what == CL_LAYER_API_VERSION ? answer(&version, sizeof version, to, length) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target, cl_uint* count, const cl_icd_dispatch** layer) {
    static cl_icd_dispatch ours{};  // the loader fills in the rest
    below = target;
    ours.clGetPlatformIDs = platform_ids;
    ours.clGetDeviceIDs = device_ids;
    ours.clGetDeviceInfo = device_info;
    ours.clGetKernelWorkGroupInfo = group_info;
    ours.clEnqueueNDRangeKernel = run_kernel;
    *count = sizeof ours / sizeof(void*);
    *layer = &ours;
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
