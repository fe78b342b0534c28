#pragma once

#include <system_error>

#include "backend.h"
#include "base/fault.h"
#include "ir/float_mode.h"

namespace shd {

/// The body of a public function: sets the floating-point mode, and turns exceptions into results.
template <class T = std::monostate, class Action> Result<T> guarded(Action action) {
    const ir::FloatMode mode;
    try {
        if constexpr (std::is_same_v<T, std::monostate>) return action(), T{};
        else return action();
    } catch (Error& error) {
        return std::move(error);
    } catch (const std::bad_alloc&) {
        return Error{Error::Cause::System, "out of memory"};
    } catch (const jit::Failure& failure) {
        return Error{Error::Cause::System, failure.what()};
    } catch (const jit::LimitPassed& limit) {
        return Error{Error::Cause::Shader, limit.what()};
    } catch (const std::system_error& error) {
        return Error{Error::Cause::System, error.what()};
    } catch (const std::exception& error) {
        return Error{Error::Cause::System, fmt::format("internal error: {}", error.what())};
    }
}

}  // namespace shd
