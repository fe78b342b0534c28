#pragma once

#include "media/pictures.h"

/// The header of a Radiance HDR file, which stb passes over.
namespace shd::media {

std::unique_ptr<Source> open_radiance(const PictureFile& file);
std::string encode_radiance(const Page& page);

}  // namespace shd::media
