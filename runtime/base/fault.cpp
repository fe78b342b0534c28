#include "base/fault.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "syntax/diagnostics.h"

namespace shd {

void reject_name(std::string_view lack, std::string_view name, const std::vector<std::string_view>& known) {
    const std::string hint = syntax::suggestion(name, known);
    fail(Error::Cause::UnknownName, "{} '{}'{}", lack, name,
         !hint.empty() || known.empty() ? hint : fmt::format("; it has {}", fmt::join(known, ", ")));
}

}  // namespace shd
