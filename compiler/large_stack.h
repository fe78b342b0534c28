#pragma once

#include <functional>

namespace shd {

/// Waits while `work` runs on a thread with room for `limits::depth` levels of recursion. Exceptions come back.
void run_on_large_stack(const std::function<void()>& work);

}  // namespace shd
