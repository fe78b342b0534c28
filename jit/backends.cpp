// The only file that names all back ends. They are never destroyed, since a host's own statics may outlive ours.
#include "arm64/target.h"
#include "cpu/cpu_backend.h"
#include "interp/interpreter.h"
#include "opencl/memory.h"
#include "opencl/opencl_backend.h"
#include "x86/target.h"

namespace shd::jit {
namespace {

struct Entry {
    std::string_view name;
    const Backend* backend;
};

const Backend* for_x86(x86::Isa isa) { return new cpu::CpuBackend(std::make_unique<x86::X86Target>(isa)); }

/// Those that run on the host come first, from the fastest down.
std::span<const Entry> all_backends() {
    static const std::array all{Entry{"avx512", for_x86(x86::Isa::Avx512)},
                                Entry{"avx2", for_x86(x86::Isa::Avx2)},
                                Entry{"sse2", for_x86(x86::Isa::Sse2)},
                                Entry{"neon", new cpu::CpuBackend(std::make_unique<arm64::NeonTarget>())},
                                Entry{"interp", &interpreter()},
                                Entry{"opencl", new opencl::OpenClBackend(nullptr)}};
    return all;
}

}  // namespace

const Backend& interpreter() {
    static const auto& backend = *new interp::InterpreterBackend;
    return backend;
}

const Backend* find_backend(std::string_view name) {
    for (const Entry& entry : all_backends())
        if (entry.name == name) return entry.backend;
    return nullptr;
}

std::string_view fastest_backend() {
    const auto all = all_backends();
    return std::find_if(all.begin(), all.end(), [](const Entry& entry) { return entry.backend->is_available(); })->name;
}

Location locate(const void* address) {
    const std::optional<opencl::Block> block = opencl::find_block(address);
    return block && !block->is_pinned ? Location{block->device, block->bytes_left} : Location{&host_memory()};
}

}  // namespace shd::jit
