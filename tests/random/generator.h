#pragma once

#include <cstdint>
#include <string>

namespace shd::test {

/// A well-typed shader that ends, the same for a seed on every machine.
std::string random_shader(uint32_t seed);

}  // namespace shd::test
