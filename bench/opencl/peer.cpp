#include "opencl/peer.h"

#include "media/failure.h"

namespace shd::bench {
namespace {

constexpr const char* colorkey_source = R"(
kernel void colorkey(global const uchar4* in, global uchar4* out, float4 key, float similarity, float blend) {
    const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    float4 pixel = convert_float4(in[at]) * (1.0f / 255);
    const float3 away = pixel.xyz - key.xyz;
    pixel.w *= clamp((sqrt(dot(away, away) * (1.0f / 3)) - similarity) / blend, 0.0f, 1.0f);
    out[at] = convert_uchar4_sat_rte(pixel * 255);
})";

void succeed(cl_int status) {
    if (status != CL_SUCCESS) throw media::Failure("the peer met OpenCL error {}", status);
}

template <class Function, class... Args> auto made_by(Function function, Args... args) {
    cl_int status = CL_SUCCESS;
    const auto made = function(args..., &status);
    succeed(status);
    return made;
}

cl_device_id device_named(const std::string& wanted) {
    std::array<cl_platform_id, 16> platforms{};
    succeed(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        std::array<cl_device_id, 16> devices{};
        if (platform != nullptr) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
        for (cl_device_id device : devices) {
            std::array<char, 256> name{};
            if (device != nullptr) clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
            if (wanted == name.data()) return device;
        }
    }
    throw media::Failure("the peer cannot find {}", wanted);
}

}  // namespace

ClPeer::ClPeer(const std::string& device_name, size_t bytes)
    : device_(device_named(device_name)), context_(made_by(clCreateContext, nullptr, 1, &device_, nullptr, nullptr)) {
    for (size_t n = 0; n < 2; ++n) {
        queues_[n] = made_by(clCreateCommandQueue, context_, device_, 0);
        buffers_[n] = made_by(clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr);
        cl_mem pinned = made_by(clCreateBuffer, context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
        pinned_[n] = made_by(clEnqueueMapBuffer, queues_[n], pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                             nullptr, nullptr);
    }
}

Runner ClPeer::copy_on_device(size_t bytes) {
    return [this, bytes] {
        succeed(clEnqueueCopyBuffer(queues_[0], buffers_[0], buffers_[1], 0, 0, bytes, 0, nullptr, nullptr));
        succeed(clFinish(queues_[0]));
    };
}

Runner ClPeer::cross_bus(size_t up, size_t down, int frames) {
    return [this, up, down, frames] {
        for (int n = 0; n < frames; ++n) {
            succeed(clEnqueueWriteBuffer(queues_[0], buffers_[0], CL_FALSE, 0, up, pinned_[0], 0, nullptr, nullptr));
            succeed(clEnqueueReadBuffer(queues_[1], buffers_[1], CL_FALSE, 0, down, pinned_[1], 0, nullptr, nullptr));
            for (cl_command_queue queue : queues_) succeed(clFlush(queue));
        }
        for (cl_command_queue queue : queues_) succeed(clFinish(queue));
    };
}

Runner ClPeer::colorkey(const Image& input) {
    std::copy(input.bytes().begin(), input.bytes().end(), static_cast<std::byte*>(pinned_[0]));
    succeed(clEnqueueWriteBuffer(queues_[0], buffers_[0], CL_TRUE, 0, input.bytes().size(), pinned_[0], 0, nullptr,
                                 nullptr));
    const char* source = colorkey_source;
    cl_program program = made_by(clCreateProgramWithSource, context_, 1, &source, nullptr);
    succeed(clBuildProgram(program, 1, &device_, "", nullptr, nullptr));
    cl_kernel kernel = made_by(clCreateKernel, program, "colorkey");
    cl_uint next = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
    const auto pass = [&](auto... values) { (succeed(clSetKernelArg(kernel, next++, sizeof values, &values)), ...); };
    pass(buffers_[0], buffers_[1], cl_float4{{0, 1, 0, 0}}, 0.3F, 0.1F);
    const std::array items{static_cast<size_t>(input.shape().width), static_cast<size_t>(input.shape().height)};
    return [this, kernel, items] {
        succeed(clEnqueueNDRangeKernel(queues_[0], kernel, 2, nullptr, items.data(), nullptr, 0, nullptr, nullptr));
        succeed(clFinish(queues_[0]));
    };
}

Image ClPeer::result(const Shape& shape) {
    Image image(shape);
    succeed(clEnqueueReadBuffer(queues_[0], buffers_[1], CL_TRUE, 0, shape.bytes(), image.bytes().data(), 0, nullptr,
                                nullptr));
    return image;
}

}  // namespace shd::bench
