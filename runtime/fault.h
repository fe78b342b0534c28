#pragma once

#include <fmt/core.h>

#include "shd/result.hpp"

namespace shd {

/// Inside the library an `Error` is thrown. The public functions catch it and return it.
template <class... Args>
[[noreturn]] void fail(Error::Cause cause, fmt::format_string<Args...> format, Args&&... args) {
    throw Error{cause, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args> [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
    fail(Error::Cause::Argument, format, std::forward<Args>(args)...);
}

}  // namespace shd
