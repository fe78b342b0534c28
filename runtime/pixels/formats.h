#pragma once

#include "job.h"
#include "shd/image.hpp"

namespace shd {

/// Where one of red, green, blue and alpha lies: in word `step` * x + `offset` of a row, from bit `shift`.
struct Component {
    uint8_t plane = 0;
    uint8_t step = 1;
    uint8_t offset = 0;
    uint8_t shift = 0;
};

struct FormatInfo {
    Format format;
    std::string_view name;
    uint8_t depth;  ///< 32 means float
    std::array<Component, 4> components;

    bool is_float() const { return depth == 32; }
    uint32_t largest_code() const { return (1U << depth) - 1; }
};

const FormatInfo& info(Format format);

/// A plane of a picture as back ends see it. They never write to a source.
jit::Plane plane_of(const ImageView& picture, int plane);

}  // namespace shd
