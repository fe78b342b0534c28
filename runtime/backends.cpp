#include "backends.h"

#include "fault.h"

namespace shd {

using jit::x86::Isa;

std::string_view name_of(Backend backend) {
    constexpr std::array names{"auto", "interp", "sse2", "avx2", "avx512", "opencl"};
    return backend <= Backend::OpenCl ? names[static_cast<size_t>(backend)] : "";
}

namespace {

Backend widest_backend() {
    return is_available(Isa::Avx512) ? Backend::Avx512 : is_available(Isa::Avx2) ? Backend::Avx2 : Backend::Sse2;
}

}  // namespace

Engine engine_of(Backend backend) {
    const bool is_auto = backend == Backend::Auto;
    if (is_auto) backend = widest_backend();
    if (backend == Backend::Interpreter) return {};
    if (backend == Backend::OpenCl) return {.flushes = false, .is_opencl = true};
    const Isa isa = backend == Backend::Avx512 ? Isa::Avx512 : backend == Backend::Avx2 ? Isa::Avx2 : Isa::Sse2;
    return {isa, has_fused_multiply_add(isa), is_auto};
}

bool is_available(Backend backend) {
    if (backend == Backend::OpenCl) return static_cast<bool>(devices());
    const auto isa = engine_of(backend).isa;
    return backend <= Backend::Avx512 && (!isa || is_available(*isa));
}

Backend best_backend() { return jit::x86::can_execute() ? widest_backend() : Backend::Interpreter; }

void check_options(const RunOptions& options) {
    check_choice(options.backend, Backend::OpenCl, "back end");
    check_choice(options.filter.value_or(Filter{}), Filter::Linear, "filter");
    check_choice(options.chroma.value_or(Filter{}), Filter::Linear, "filter");
    check_choice(options.address.value_or(Address{}), Address::Border, "address mode");
    check_choice(options.alpha, Alpha::Opaque, "source of alpha");
    if (options.device != 0 && options.backend != Backend::OpenCl) reject("only the opencl back end takes a device");
    if (options.threads < 0) reject("the number of threads is {}", options.threads);
}

jit::opencl::Device& open_device(int number) {
    const auto count = std::ssize(jit::opencl::list_devices());
    if (number < 0 || number >= count) reject("there is no OpenCL device {}: they are 0 to {}", number, count - 1);
    return jit::opencl::Device::open(number);
}

Engine engine_for(const RunOptions& options) {
    check_options(options);
    Engine engine = engine_of(options.backend);
    if (engine.is_opencl) engine.device = &open_device(options.device);
    else if (!is_available(options.backend))
        reject("this processor cannot run the {} back end", name_of(options.backend));
    return engine;
}

}  // namespace shd
