#pragma once

#include <fmt/format.h>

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

struct TooManyIterations : Error {};

/// Callers can cast any number to an enum.
template <class Enum> void check_choice(Enum value, Enum last, std::string_view what) {
    if (value > last) reject("there is no such {}", what);
}

/// `lack` is such as "the shader has no texture".
[[noreturn]] void reject_name(std::string_view lack, std::string_view name, const std::vector<std::string_view>& known);

/// What the host's own code throws is no fault of ours.
template <class Callback> auto call_host(std::string_view what, Callback callback) {
    try {
        return callback();
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        fail(Error::Cause::System, "{} failed: {}", what, error.what());
    }
}

}  // namespace shd
