#include "opencl/memory.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

namespace shd::jit::opencl {
namespace {

struct Registry {
    std::mutex mutex;
    std::map<uintptr_t, Block, std::greater<>> blocks;
};

Registry& registry() {
    static auto& all = *new Registry;  // it must outlast the host's static pictures
    return all;
}

std::byte* reserve_addresses(size_t bytes) {
    void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    return static_cast<std::byte*>(start);
}

}  // namespace

std::shared_ptr<std::byte> allocate_block(Device& device, size_t bytes, bool is_pinned) {
    const Driver& api = driver();
    const std::string action =
        fmt::format("make room for {} MiB on {}", (bytes + (1 << 20) - 1) >> 20, device.facts.name);
    if (bytes > device.facts.largest_allocation)
        throw Failure(fmt::format("cannot {}: the device has too little memory, with {} MiB in one piece at most",
                                  action, device.facts.largest_allocation >> 20));
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_pinned ? CL_MEM_ALLOC_HOST_PTR : 0);
    const Shared<cl_mem> buffer(create(action, api.CreateBuffer, device.context, flags, bytes, nullptr),
                                api.ReleaseMemObject);

    std::byte* start = nullptr;
    if (is_pinned) {
        start = static_cast<std::byte*>(create(action, api.EnqueueMapBuffer, device.queue, buffer.get(), CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr));
        std::memset(start, 0, bytes);
    } else {
        // Drivers find the memory only when it is first used, so this also brings a lack of it to light.
        enqueue(action, api.EnqueueFillBuffer, device.queue, buffer.get(), "", 1, 0, bytes);
        check(api.Finish(device.queue), action);
        start = reserve_addresses(bytes);
    }

    std::shared_ptr<std::byte> block(start, [&api, &device, buffer, bytes, is_pinned](std::byte* address) {
        const std::scoped_lock lock(registry().mutex);
        registry().blocks.erase(reinterpret_cast<uintptr_t>(address));
        if (is_pinned) api.EnqueueUnmapMemObject(device.queue, buffer.get(), address, 0, nullptr, nullptr);
        else munmap(address, bytes);
    });
    const std::scoped_lock lock(registry().mutex);
    registry().blocks[reinterpret_cast<uintptr_t>(start)] = {&device, buffer.get(), 0, bytes, is_pinned};
    return block;
}

std::optional<Block> find_block(const void* address) {
    const auto at = reinterpret_cast<uintptr_t>(address);
    const std::scoped_lock lock(registry().mutex);
    const auto block = registry().blocks.lower_bound(at);
    if (block == registry().blocks.end() || at - block->first >= block->second.bytes_left) return std::nullopt;
    Block location = block->second;
    location.offset = at - block->first;
    location.bytes_left -= location.offset;
    return location;
}

void clear_block(std::byte* on_device, size_t bytes) {
    const Block at = find_block(on_device).value();
    enqueue("clear a buffer", driver().EnqueueFillBuffer, at.device->queue, at.buffer, "", 1, at.offset, bytes);
}

void copy_within(const std::byte* from, std::byte* to, size_t bytes) {
    const Block source = find_block(from).value();
    const Block target = find_block(to).value();
    enqueue("copy a picture", driver().EnqueueCopyBuffer, source.device->queue, source.buffer, target.buffer,
            source.offset, target.offset, bytes);
}

void upload(cl_command_queue queue, const void* from, std::byte* on_device, size_t bytes) {
    const Block at = find_block(on_device).value();
    enqueue("copy to the device", driver().EnqueueWriteBuffer, queue, at.buffer, CL_FALSE, at.offset, bytes, from);
}

void download(cl_command_queue queue, const std::byte* on_device, void* to, size_t bytes) {
    const Block at = find_block(on_device).value();
    enqueue("copy from the device", driver().EnqueueReadBuffer, queue, at.buffer, CL_FALSE, at.offset, bytes, to);
}

}  // namespace shd::jit::opencl
