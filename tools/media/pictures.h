#pragma once

#include <string>

#include "shd/image.hpp"

/// PNG, JPEG, BMP, TGA and Radiance HDR.
namespace shd::media {

/// Goes by the contents. `name` is for messages.
Image decode_picture(std::string_view file, const std::string& name);

bool is_picture_extension(std::string_view extension);
/// The pixel format that `encode_picture` takes for this type of file.
Format format_for_picture(std::string_view extension);
bool picture_holds_alpha(std::string_view extension);

std::string encode_picture(const Image& picture, std::string_view extension);

}  // namespace shd::media
