#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "backend.h"

/// The little of OpenCL 1.2 that we use. It is loaded when first needed, so a program that stays on the CPU runs
/// without it.
namespace shd::jit::opencl {

/// Holds one of OpenCL's objects, such as a `cl_mem`.
template <class Handle> using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Each has the name of its function without `cl`.
struct Driver {
    decltype(&clGetPlatformIDs) GetPlatformIDs;
    decltype(&clGetDeviceIDs) GetDeviceIDs;
    decltype(&clGetPlatformInfo) GetPlatformInfo;
    decltype(&clGetDeviceInfo) GetDeviceInfo;
    decltype(&clCreateContext) CreateContext;
    decltype(&clCreateCommandQueue) CreateCommandQueue;
    decltype(&clCreateBuffer) CreateBuffer;
    decltype(&clCreateProgramWithSource) CreateProgramWithSource;
    decltype(&clBuildProgram) BuildProgram;
    decltype(&clGetProgramBuildInfo) GetProgramBuildInfo;
    decltype(&clCreateKernel) CreateKernel;
    decltype(&clGetKernelWorkGroupInfo) GetKernelWorkGroupInfo;
    decltype(&clSetKernelArg) SetKernelArg;
    decltype(&clEnqueueNDRangeKernel) EnqueueNDRangeKernel;
    decltype(&clEnqueueReadBuffer) EnqueueReadBuffer;
    decltype(&clEnqueueWriteBuffer) EnqueueWriteBuffer;
    decltype(&clEnqueueCopyBuffer) EnqueueCopyBuffer;
    decltype(&clEnqueueFillBuffer) EnqueueFillBuffer;
    decltype(&clEnqueueUnmapMemObject) EnqueueUnmapMemObject;
    decltype(&clEnqueueMapBuffer) EnqueueMapBuffer;
    decltype(&clFlush) Flush;
    decltype(&clFinish) Finish;
    decltype(&clReleaseMemObject) ReleaseMemObject;
    decltype(&clReleaseKernel) ReleaseKernel;
    decltype(&clReleaseProgram) ReleaseProgram;
};

/// Throws if OpenCL is not installed.
const Driver& driver();

/// `action` is such as "run the shader".
void check(cl_int status, std::string_view action);

/// Calls a function that gives its status through its last argument.
template <class Function, class... Args> auto create(std::string_view action, Function function, Args... args) {
    cl_int status = CL_SUCCESS;
    const auto made = function(args..., &status);
    check(status, action);
    return made;
}

/// A command ends with the events that it waits for and the one that it makes. We use none.
template <class Function, class... Args> void enqueue(std::string_view action, Function function, Args... args) {
    check(function(args..., 0, nullptr, nullptr), action);
}

}  // namespace shd::jit::opencl
