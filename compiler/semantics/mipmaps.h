#pragma once

#include "ir/integer_math.h"

/// Where a texture's levels lie. Those from 1 on stand one below the other in a picture of their own, the atlas. The
/// templates take integers, to build it, and terms, to read it.
namespace shd::semantics {

template <class Int> Int side_of_level(Int side, Int level) {
    using std::max;
    return max(side >> level, 1);
}

/// Each level has a spare row or two, so that this is no sum.
template <class Int> Int top_of_level(Int height, Int level) {
    const Int before = level - 1;
    const Int halved_away = height - (height >> before);
    return halved_away + before;
}

/// `levels` is as a texture declares it.
inline int last_level(int width, int height, uint32_t levels) {
    const auto all = static_cast<uint32_t>(std::bit_width(static_cast<uint32_t>(width | height | 1)));
    return static_cast<int>(levels == 0 ? all : std::min(all, levels)) - 1;
}

inline ir::Term last_level(ir::Term width, ir::Term height, uint32_t levels) {
    const ir::Term last = ir::highest_bit(width | height | 1);
    return levels == 0 ? last : min(last, levels - 1);
}

}  // namespace shd::semantics
