#pragma once

#include "opencl/device.h"

namespace shd::jit::opencl {

/// As `Memory::copy`.
void transfer(Device& device, std::span<const PlaneCopy> planes, const ShareRows& share);

}  // namespace shd::jit::opencl
