#pragma once

#include <array>

#include "ir/term.h"
#include "shd/image.hpp"

namespace shd {

using Rgba = std::array<ir::Term, 4>;

/// What four numbers stand for. The default is RGB from 0 to 1.
struct ColourEncoding {
    bool is_yuv = false;
    int bits = 1;  ///< the numbers run from 0 to 2^bits - 1
    Matrix matrix = Matrix::Bt709;
    Range range = Range::Full;

    bool operator==(const ColourEncoding&) const = default;
    float largest() const { return static_cast<float>((int64_t{1} << bits) - 1); }
    /// Floats run from 0 to 1, and so count as one bit.
    bool is_float() const { return bits == 1; }
    float neutral_chroma() const { return is_float() ? 0.5F : (largest() + 1) / 2; }
};

/// Gray is YUV without chroma.
ColourEncoding encoding_of(const Shape& shape);

/// How a shader that asks for YUV sees a picture: as stored, if it is YUV.
ColourEncoding yuv_encoding_of(const Shape& shape);

/// The codes of black and of white, and the largest.
std::array<double, 3> levels_of(const ColourEncoding& encoding);

/// From codes to what a shader sees, which is the codes of `working_space` scaled to 0..1, and back.
Rgba decode(Rgba codes, const ColourEncoding& stored, const ColourEncoding& working_space);
Rgba encode(Rgba colour, const ColourEncoding& working_space, const ColourEncoding& stored);

/// Alpha passes as it is.
Rgba srgb_to_linear(const Rgba& colour);
Rgba linear_to_srgb(const Rgba& colour);

}  // namespace shd
