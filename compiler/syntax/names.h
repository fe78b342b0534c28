#pragma once

#include <string_view>

/// A qualified name, such as `A::B::c`, is one token and one string throughout.
namespace shd::syntax {

/// All of it up to its last `::`, with that.
inline std::string_view prefix_of(std::string_view name) { return name.substr(0, name.find_last_of(':') + 1); }

inline std::string_view unqualified(std::string_view name) { return name.substr(prefix_of(name).size()); }

/// From `A::B::` to `A::`.
inline std::string_view enclosing(std::string_view prefix) { return prefix_of(prefix.substr(0, prefix.size() - 2)); }

}  // namespace shd::syntax
