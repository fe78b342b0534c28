#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <vector>

#include "ir/limits.h"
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
/// Thrown when recursion goes deeper than the caller's stack can be trusted with.
struct NeedsStack {};

/// The faults of one compilation, and how near it has come to the limits on its time, memory and stack.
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

    /// Whatever takes time or memory out of proportion to the text must be counted here.
    void use_budget(Location at, size_t steps = 1) {
        if ((steps_ += steps) > limits::steps) stop_for_steps(at);
    }
    /// Forgets all but the first `count` diagnostics, and allows the depth that a large stack has room for.
    void start_again_deeper(size_t count);

    size_t error_count() const { return error_count_; }
    const std::vector<Diagnostic>& all() const { return all_; }

private:
    friend class RecursionGuard;

    /// Real shaders stay within this, and it takes under 256 KiB.
    static constexpr size_t depth_on_any_stack = 128;

    [[noreturn]] void stop_for_steps(Location at);
    [[noreturn]] void stop_for_depth(Location at);
    void report(bool is_error, Location at, std::string message);
    std::string render(Location at, std::string_view severity, std::string_view message);

    const Sources& sources_;
    std::vector<Diagnostic> all_;
    size_t error_count_ = 0;
    size_t bytes_rendered_ = 0;
    size_t steps_ = 0;
    size_t depth_left_ = depth_on_any_stack;
    bool has_large_stack_ = false;
};

/// Every cycle of recursion after the preprocessor holds one of these.
class RecursionGuard {
public:
    RecursionGuard(Diagnostics& diagnostics, Location at) : depth_left_(diagnostics.depth_left_) {
        if (depth_left_ == 0) diagnostics.stop_for_depth(at);
        diagnostics.use_budget(at);
        --depth_left_;
    }
    ~RecursionGuard() { ++depth_left_; }
    RecursionGuard(const RecursionGuard&) = delete;
    RecursionGuard& operator=(const RecursionGuard&) = delete;

private:
    size_t& depth_left_;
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
