#include "backends.h"

namespace shd {

using jit::x86::Isa;

std::string_view name_of(Backend backend) {
    constexpr std::array names{"auto", "interp", "sse2", "avx2", "avx512"};
    return names[static_cast<size_t>(backend)];
}

Engine engine_of(Backend backend) {
    if (backend == Backend::Auto) backend = best_backend();
    if (backend == Backend::Interpreter) return {};
    const Isa isa = backend == Backend::Avx512 ? Isa::Avx512 : backend == Backend::Avx2 ? Isa::Avx2 : Isa::Sse2;
    return {isa, has_fused_multiply_add(isa)};
}

bool is_available(Backend backend) {
    const auto isa = engine_of(backend).isa;
    return !isa || is_available(*isa);
}

Backend best_backend() {
    return is_available(Isa::Avx512) ? Backend::Avx512 : is_available(Isa::Avx2) ? Backend::Avx2 : Backend::Sse2;
}

}  // namespace shd
