#pragma once

#include <cstddef>
#include <cstdint>

namespace shd::jit::opencl {

/// What a work-group may have. The defaults serve a kernel that is only printed.
struct GroupLimits {
    size_t items = SIZE_MAX;
    uint64_t local_bytes = UINT64_MAX;
};

}  // namespace shd::jit::opencl
