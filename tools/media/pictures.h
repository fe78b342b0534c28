#pragma once

#include "media/files.h"
#include "media/streams.h"

namespace shd::media {

/// PNG, JPEG, BMP, TGA and Radiance HDR.
bool is_stb_extension(std::string_view extension);
/// Those, and the pictures that need FFmpeg.
bool is_picture_extension(std::string_view extension);

bool picture_holds_alpha(std::string_view extension);

/// Any of stb's, by its contents.
std::unique_ptr<Source> open_picture(std::string_view file, const std::string& name);
/// Of 8-bit gray, RGB or RGBA, or of floats for Radiance HDR, without gaps.
std::string encode_with_stb(const ImageView& picture, std::string_view extension);
std::unique_ptr<Sink> create_picture(const SinkRequest& request);

}  // namespace shd::media
