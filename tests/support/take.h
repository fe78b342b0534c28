#pragma once

#include "shd/result.hpp"

namespace shd::test {

template <class T> T take(Result<T> result) { return *std::move(result); }

/// Empty if there is no error.
template <class T> std::string complaint(const Result<T>& result) { return result ? "" : result.error().message; }

}  // namespace shd::test
