#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <vector>

#include "syntax/source.h"

namespace shd::syntax {

struct Diagnostic {
    bool is_error = true;
    std::string file;
    int line = 0;
    int column = 0;
    std::string message;
    std::string text;  ///< for a terminal: the message, the source line, a caret and the way there
};

/// Thrown once an error is on record, to abandon a statement or declaration.
struct Failure {};
/// Thrown once an error is on record, to abandon the compilation.
struct FatalFailure {};

class Diagnostics {
public:
    explicit Diagnostics(const Sources& sources) : sources_(sources) {}

    template <class... Args> void warn(Location at, fmt::format_string<Args...> format, Args&&... args) {
        report(false, at, fmt::format(format, std::forward<Args>(args)...));
    }
    template <class... Args> void error(Location at, fmt::format_string<Args...> format, Args&&... args) {
        report(true, at, fmt::format(format, std::forward<Args>(args)...));
    }
    template <class... Args> [[noreturn]] void fail(Location at, fmt::format_string<Args...> format, Args&&... args) {
        error(at, format, std::forward<Args>(args)...);
        throw Failure{};
    }
    template <class... Args> [[noreturn]] void stop(Location at, fmt::format_string<Args...> format, Args&&... args) {
        error(at, format, std::forward<Args>(args)...);
        throw FatalFailure{};
    }

    size_t error_count() const { return error_count_; }
    const std::vector<Diagnostic>& all() const { return all_; }

private:
    void report(bool is_error, Location at, std::string message);
    std::string render(Location at, std::string_view severity, std::string_view message) const;

    const Sources& sources_;
    std::vector<Diagnostic> all_;
    size_t error_count_ = 0;
};

/// Counts one level of nesting while it lives, and stops the compilation past the limit.
class NestingGuard {
public:
    NestingGuard(size_t& depth, Diagnostics& diagnostics, Location at, std::string_view what);
    ~NestingGuard() { --depth_; }
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;

private:
    size_t& depth_;
};

/// "; did you mean 'x'?" for the candidate that is a likely slip away from `name`, or nothing.
std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace shd::syntax
