#pragma once

#include <xmmintrin.h>

namespace shd::ir {

/// While it lives, this thread rounds to nearest and traps nothing, whatever the host had chosen.
class FloatMode {
public:
    enum Underflow : unsigned { Gradual = 0, FlushToZero = _MM_FLUSH_ZERO_ON };

    explicit FloatMode(Underflow underflow = Gradual) : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK | underflow); }
    ~FloatMode() { _mm_setcsr(saved_); }
    FloatMode(const FloatMode&) = delete;
    FloatMode& operator=(const FloatMode&) = delete;

private:
    unsigned saved_;
};

}  // namespace shd::ir
