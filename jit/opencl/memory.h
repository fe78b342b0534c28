#pragma once

#include <optional>

#include "opencl/device.h"

/// OpenCL's buffers, each with a range of our addresses.
namespace shd::jit::opencl {

/// What lies at an address.
struct Block {
    Device* device = nullptr;
    cl_mem buffer = nullptr;
    size_t offset = 0;
    size_t bytes_left = 0;
    bool is_pinned = false;  ///< host memory, which the bus reaches without a copy
};

/// It starts as zeros.
std::shared_ptr<std::byte> allocate_block(Device& device, size_t bytes, bool is_pinned);

/// None for ordinary memory. This loads no driver.
std::optional<Block> find_block(const void* address);

/// These only give their commands to a queue. Addresses on the device come from `allocate_block`.
void clear_block(std::byte* on_device, size_t bytes);
void copy_within(const std::byte* from, std::byte* to, size_t bytes);
void upload(cl_command_queue queue, const void* from, std::byte* on_device, size_t bytes);
void download(cl_command_queue queue, const std::byte* on_device, void* to, size_t bytes);

}  // namespace shd::jit::opencl
