#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace shd {

struct Diagnostic {
    enum class Severity : uint8_t { Warning, Error };

    Severity severity = Severity::Error;
    std::string file;
    int line = 0;  ///< from 1, as is the column
    int column = 0;
    std::string message;
    std::string text;  ///< for a terminal: the place, the message, the source line and a caret
};

struct Error {
    enum class Cause : uint8_t {
        Shader,       ///< its text, or what it did when it ran
        Argument,     ///< what the caller passed
        UnknownName,  ///< the shader has no such parameter, texture or function, or the library no such shader
        System,       ///< lack of memory, a refusal by the operating system, or an exception from a callback
        Cancelled,
        Deadline,
    };

    Cause cause = Cause::Shader;
    std::string message;
    std::vector<Diagnostic> diagnostics{};  ///< of a compilation that failed
};

/// A value, or the reason why there is none. The library reports every failure this way.
template <class T = std::monostate> class [[nodiscard]] Result {
public:
    // NOLINTBEGIN(google-explicit-constructor): functions return either as it is.
    Result(T value = {}) : outcome_(std::move(value)) {}
    Result(Error error) : outcome_(std::move(error)) {}
    // NOLINTEND(google-explicit-constructor)

    explicit operator bool() const { return outcome_.index() == 0; }
    /// These throw the `Error` if there is no value.
    T& operator*() & { return check(), std::get<T>(outcome_); }
    const T& operator*() const& { return check(), std::get<T>(outcome_); }
    T operator*() && { return std::move(**this); }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }
    const Error& error() const { return std::get<Error>(outcome_); }

private:
    void check() const {
        if (!*this) throw Error(error());
    }

    std::variant<T, Error> outcome_;
};

}  // namespace shd
