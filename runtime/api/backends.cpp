#include "api/backends.h"

#include "base/fault.h"

namespace shd {

std::string_view name_of(Backend backend) {
    constexpr std::array names{"auto", "interp", "sse2", "avx2", "avx512", "opencl", "neon"};
    return backend <= Backend::Neon ? names[static_cast<size_t>(backend)] : "";
}

const jit::Backend& backend_of(Backend backend) {
    return *jit::find_backend(backend == Backend::Auto ? jit::fastest_backend() : name_of(backend));
}

bool is_available(Backend backend) { return backend <= Backend::Neon && backend_of(backend).is_available(); }

Backend best_backend() {
    Backend best = Backend::Interpreter;
    for (uint8_t n = 0; n <= static_cast<uint8_t>(Backend::Neon); ++n)
        if (name_of(Backend{n}) == jit::fastest_backend() && jit::can_execute()) best = Backend{n};
    return best;
}

void check_options(const RunOptions& options) {
    check_choice(options.backend, Backend::Neon, "back end");
    check_choice(options.filter.value_or(Filter{}), Filter::Linear, "filter");
    check_choice(options.chroma.value_or(Filter{}), Filter::Linear, "filter");
    check_choice(options.address.value_or(Address{}), Address::Border, "address mode");
    check_choice(options.alpha, Alpha::Opaque, "source of alpha");
    if (options.device != 0 && options.backend != Backend::OpenCl) reject("only the opencl back end takes a device");
    if (options.threads < 0) reject("the number of threads is {}", options.threads);
}

const jit::Backend& open_device(int number) {
    const jit::Backend& opencl = backend_of(Backend::OpenCl);
    const auto count = std::ssize(opencl.devices());
    if (number < 0 || number >= count) reject("there is no OpenCL device {}: they are 0 to {}", number, count - 1);
    return opencl.on_device(number);
}

const jit::Backend& backend_for(const RunOptions& options) {
    check_options(options);
    if (options.backend == Backend::OpenCl) return open_device(options.device);
    if (!is_available(options.backend)) reject("this processor cannot run the {} back end", name_of(options.backend));
    return backend_of(options.backend);
}

}  // namespace shd
