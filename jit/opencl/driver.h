#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

/// The little of OpenCL 1.2 that we use. It is declared here and loaded when first needed, so neither the build nor a
/// program that stays on the CPU needs OpenCL.
namespace shd::jit::opencl {

/// The system's fault, not the shader's or the caller's.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using Handle = void*;
using Status = int32_t;

namespace cl {
constexpr Status device_not_found = -1, allocation_failure = -4, out_of_resources = -5, out_of_host_memory = -6,
                 invalid_buffer_size = -61, platform_not_found = -1001;
constexpr uint32_t platform_name = 0x902, device_type = 0x1000, compute_units = 0x1002, largest_allocation = 0x1010,
                   float_features = 0x101B, global_memory = 0x101F, device_name = 0x102B, build_log = 0x1183;
constexpr uint64_t type_cpu = 2, type_all = 0xFFFFFFFF, rounds_division = 1 << 7, read_write = 1,
                   in_host_memory = 1 << 4, map_both_ways = 3;
}  // namespace cl

/// Each has the name of its function without `cl`.
struct Driver {
    /// A command ends with the events that it waits for and the one that it makes. We use none.
    template <class... Args> using Command = Status (*)(Handle queue, Args..., uint32_t, const Handle*, Handle*);
    using Query = Status (*)(Handle, uint32_t, size_t, void*, size_t*);
    using Action = Status (*)(Handle);

    Status (*GetPlatformIDs)(uint32_t, Handle*, uint32_t*);
    Status (*GetDeviceIDs)(Handle, uint64_t, uint32_t, Handle*, uint32_t*);
    Query GetPlatformInfo, GetDeviceInfo;
    Handle (*CreateContext)(const intptr_t*, uint32_t, const Handle*, void*, void*, Status*);
    Handle (*CreateCommandQueue)(Handle, Handle, uint64_t, Status*);
    Handle (*CreateBuffer)(Handle, uint64_t, size_t, void*, Status*);
    Handle (*CreateProgramWithSource)(Handle, uint32_t, const char**, const size_t*, Status*);
    Status (*BuildProgram)(Handle, uint32_t, const Handle*, const char*, void*, void*);
    Status (*GetProgramBuildInfo)(Handle, Handle, uint32_t, size_t, void*, size_t*);
    Handle (*CreateKernel)(Handle, const char*, Status*);
    Status (*SetKernelArg)(Handle, uint32_t, size_t, const void*);
    Command<Handle, uint32_t, const size_t*, const size_t*, const size_t*> EnqueueNDRangeKernel;
    Command<Handle, uint32_t, size_t, size_t, void*> EnqueueReadBuffer;
    Command<Handle, uint32_t, size_t, size_t, const void*> EnqueueWriteBuffer;
    Command<Handle, Handle, size_t, size_t, size_t> EnqueueCopyBuffer;
    Command<Handle, const void*, size_t, size_t, size_t> EnqueueFillBuffer;
    Command<Handle, void*> EnqueueUnmapMemObject;
    void* (*EnqueueMapBuffer)(Handle, Handle, uint32_t, uint64_t, size_t, size_t, uint32_t, const Handle*, Handle*,
                              Status*);
    Action Flush, Finish, ReleaseMemObject, ReleaseKernel, ReleaseProgram;
};

/// Throws if OpenCL is not installed.
const Driver& driver();

/// `action` is such as "run the shader".
void check(Status status, std::string_view action);

/// Calls a function that gives its status through its last argument.
template <class Function, class... Args> Handle create(std::string_view action, Function function, Args... args) {
    Status status = 0;
    Handle made = function(args..., &status);
    check(status, action);
    return made;
}

template <class Function, class... Args> void enqueue(std::string_view action, Function function, Args... args) {
    check(function(args..., 0, nullptr, nullptr), action);
}

}  // namespace shd::jit::opencl
