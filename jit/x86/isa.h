#pragma once

#include <cstdint>

namespace shd::jit::x86 {

enum class Isa : uint8_t { Sse2, Avx2, Avx512 };

constexpr uint32_t lanes_of(Isa isa) { return 4U << static_cast<unsigned>(isa); }
constexpr uint32_t vector_bytes(Isa isa) { return 4 * lanes_of(isa); }

#ifdef __x86_64__

/// Whether both this processor and its operating system can run the code.
inline bool is_available(Isa isa) {
    switch (isa) {
    case Isa::Avx512: return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    case Isa::Avx2: return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    default: return true;
    }
}

/// Whether bytes can be permuted across a whole register.
inline bool has_byte_permutes(Isa isa) { return isa == Isa::Avx512 && __builtin_cpu_supports("avx512vbmi"); }

#else

inline bool is_available(Isa /*isa*/) { return false; }
inline bool has_byte_permutes(Isa /*isa*/) { return false; }

#endif

}  // namespace shd::jit::x86
