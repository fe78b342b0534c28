#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

#include "shd/result.hpp"

namespace shd::media {

/// The data or the system is at fault.
struct Failure : std::runtime_error {
    template <class... Args>
    explicit Failure(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// What the user asked for is at fault.
struct Misuse : Failure {
    using Failure::Failure;
};

/// The value of a result. An error is thrown.
template <class T> T take(Result<T> result) { return *std::move(result); }

/// Prints a line to standard error, unless it has been printed already.
void tell_once(const std::string& line);

template <class... Args> void tell(std::string_view severity, fmt::format_string<Args...> format, Args&&... args) {
    tell_once(fmt::format("shdc: {}: {}\n", severity, fmt::format(format, std::forward<Args>(args)...)));
}

}  // namespace shd::media
