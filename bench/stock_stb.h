#pragma once

namespace shd::bench {

/// Loads a PNG and saves it again, with stb as it comes. Returns whether it could.
bool copy_with_stock_stb(const char* from, const char* to);

}  // namespace shd::bench
