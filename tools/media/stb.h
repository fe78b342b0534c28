#pragma once

#include "media/pictures.h"

/// The pixels of PNG, JPEG, BMP, TGA and Radiance HDR.
namespace shd::media {

/// As RGBA, at its own depth.
Frame decode_with_stb(const PictureFile& file);
bool stb_knows(std::string_view file);

constexpr int usual_jpeg_quality = 95;  ///< above 90, stb keeps the chroma whole

/// Of 8-bit gray, RGB or RGBA, or of floats for Radiance HDR, without gaps.
std::string encode_with_stb(const ImageView& picture, std::string_view extension,
                            int jpeg_quality = usual_jpeg_quality);

}  // namespace shd::media
