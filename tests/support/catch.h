#pragma once

// Debian 12 has Catch2 2 and Debian 13 has Catch2 3, which moved or renamed these.
#if SHD_CATCH_VERSION >= 3
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace shd::test {

#if SHD_CATCH_VERSION >= 3
using Approx = Catch::Approx;
inline auto Contains(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
#else
inline auto Contains(const std::string& part) { return Catch::Contains(part); }
#endif

}  // namespace shd::test
