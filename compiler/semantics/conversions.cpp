#include "semantics/conversions.h"

#include <algorithm>

namespace shd::semantics {
namespace {

bool are_matrices(const Type& a, const Type& b) { return a.kind == Type::Matrix && b.kind == Type::Matrix; }
bool covers(const Type& a, const Type& b) { return a.rows >= b.rows && a.columns >= b.columns; }

}  // namespace

bool converts_implicitly(const Type& from, const Type& to) {
    if (&from == &to) return true;
    if (!from.is_numeric() || !to.is_numeric()) {
        return from.is_numeric() == to.is_numeric() && from.kind != Type::Void && to.kind != Type::Void &&
               std::equal(from.components.begin(), from.components.end(), to.components.begin(), to.components.end(),
                          [](Component a, Component b) { return a.type == b.type; });
    }
    if (from.is_single() || to.is_single()) return true;
    if (are_matrices(from, to)) return covers(from, to);
    return from.size() == to.size() || (from.is_linear() && to.is_linear() && from.size() > to.size());
}

bool converts_by_cast(const Type& from, const Type& to) {
    if (converts_implicitly(from, to)) return true;
    if (from.is_single()) return to.kind != Type::Void && !to.holds_objects();
    if (are_matrices(from, to) || from.kind == Type::Void || to.kind == Type::Void) return false;
    const bool needs_all = (from.kind == Type::Matrix && !from.is_linear()) || (to.kind == Type::Matrix && to.rows > 1);
    if (from.size() < to.size() || (needs_all && from.size() != to.size())) return false;
    return std::equal(
        to.components.begin(), to.components.end(), from.components.begin(),
        [](Component a, Component b) { return a.type == b.type || (a.type->is_numeric() && b.type->is_numeric()); });
}

std::vector<uint32_t> conversion_sources(const Type& from, const Type& to) {
    std::vector<uint32_t> sources(to.size());
    if (from.size() == 1) return sources;
    for (uint32_t n = 0; n < to.size(); ++n)
        sources[n] = are_matrices(from, to) ? n / to.columns * from.columns + n % to.columns : n;
    return sources;
}

const Type* common_type(const Type& a, const Type& b) {
    const Base base = std::max(a.base, b.base);
    if (a.is_single()) return b.with_base(base);
    if (b.is_single()) return a.with_base(base);
    if (are_matrices(a, b)) return covers(a, b) ? b.with_base(base) : covers(b, a) ? a.with_base(base) : nullptr;
    if (a.size() != b.size() && (!a.is_linear() || !b.is_linear())) return nullptr;
    return (a.size() <= b.size() ? a : b).with_base(base);
}

uint64_t conversion_cost(const Type& from, const Type& to, bool loses_bits) {
    if (&from == &to && !loses_bits) return 0;
    if (!from.is_numeric() || !to.is_numeric()) return 1;
    const auto family = [](Base base) { return is_real(base) ? 2 : base == Base::Bool ? 0 : 1; };
    // From the worst fault to the least. Each outweighs any number of those after it.
    uint64_t cost = 0;
    for (const bool fault : {to.size() < from.size(), to.size() > from.size(), family(to.base) != family(from.base),
                             loses_bits, to.base < from.base, to.base != from.base})
        cost = cost << 8 | (fault ? 1 : 0);
    return cost;
}

}  // namespace shd::semantics
