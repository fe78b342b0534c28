#include "opencl/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace shd::jit::opencl {
namespace {

/// Becomes whichever function the next member of `Driver` is.
struct Entry {
    void* address;

    template <class Function> operator Function*() const {  // NOLINT(google-explicit-constructor)
        return reinterpret_cast<Function*>(address);
    }
};

Driver load_driver() {
    void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Failure(fmt::format("OpenCL is not installed: {}", dlerror()));
    const auto find = [&](const char* name) {
        void* const address = dlsym(library, name);
        if (address == nullptr) throw Failure(fmt::format("libOpenCL.so.1 is older than 1.2: it has no {}", name));
        return Entry{address};
    };
    return {
        .GetPlatformIDs = find("clGetPlatformIDs"),
        .GetDeviceIDs = find("clGetDeviceIDs"),
        .GetPlatformInfo = find("clGetPlatformInfo"),
        .GetDeviceInfo = find("clGetDeviceInfo"),
        .CreateContext = find("clCreateContext"),
        .CreateCommandQueue = find("clCreateCommandQueue"),
        .CreateBuffer = find("clCreateBuffer"),
        .CreateProgramWithSource = find("clCreateProgramWithSource"),
        .BuildProgram = find("clBuildProgram"),
        .GetProgramBuildInfo = find("clGetProgramBuildInfo"),
        .CreateKernel = find("clCreateKernel"),
        .GetKernelWorkGroupInfo = find("clGetKernelWorkGroupInfo"),
        .SetKernelArg = find("clSetKernelArg"),
        .EnqueueNDRangeKernel = find("clEnqueueNDRangeKernel"),
        .EnqueueReadBuffer = find("clEnqueueReadBuffer"),
        .EnqueueWriteBuffer = find("clEnqueueWriteBuffer"),
        .EnqueueCopyBuffer = find("clEnqueueCopyBuffer"),
        .EnqueueFillBuffer = find("clEnqueueFillBuffer"),
        .EnqueueUnmapMemObject = find("clEnqueueUnmapMemObject"),
        .EnqueueMapBuffer = find("clEnqueueMapBuffer"),
        .Flush = find("clFlush"),
        .Finish = find("clFinish"),
        .ReleaseMemObject = find("clReleaseMemObject"),
        .ReleaseKernel = find("clReleaseKernel"),
        .ReleaseProgram = find("clReleaseProgram"),
    };
}

}  // namespace

const Driver& driver() {
    static const Driver loaded = load_driver();
    return loaded;
}

void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    const std::string_view cause = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE
                                       ? "the device has too little memory"
                                   : status == CL_OUT_OF_RESOURCES   ? "the device is out of resources"
                                   : status == CL_OUT_OF_HOST_MEMORY ? "the driver is out of memory"
                                                                     : "the driver refuses";
    throw Failure(fmt::format("cannot {}: {} (OpenCL error {})", action, cause, status));
}

}  // namespace shd::jit::opencl
