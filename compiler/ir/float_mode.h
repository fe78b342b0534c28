#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#error "shd runs on x86-64 and AArch64"
#endif

namespace shd::ir {

/// While it lives, this thread rounds to nearest and traps nothing, whatever the host had chosen.
class FloatMode {
public:
    enum Underflow : uint8_t { Gradual, FlushToZero };

    explicit FloatMode(Underflow underflow = Gradual) : saved_(read()) { write(state_for(underflow)); }
    ~FloatMode() { write(saved_); }
    FloatMode(const FloatMode&) = delete;
    FloatMode& operator=(const FloatMode&) = delete;

private:
#ifdef __x86_64__
    using State = unsigned;

    static State state_for(Underflow underflow) {
        return _MM_MASK_MASK | (underflow == Gradual ? 0 : _MM_FLUSH_ZERO_ON);
    }
    static State read() { return _mm_getcsr(); }
    static void write(State state) { _mm_setcsr(state); }
#else
    struct State {
        uint64_t control;
        uint64_t status;
    };

    /// It never flushes. AArch64 would flush operands too, and denormals cost it no time.
    static State state_for(Underflow /*underflow*/) { return {}; }
    static State read() {
        State state{};
        asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(state.control), "=r"(state.status));
        return state;
    }
    static void write(State state) {
        asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(state.control), "r"(state.status) : "memory");
    }
#endif

    State saved_;
};

}  // namespace shd::ir
