#pragma once

#include "media/pictures.h"

/// The header of a BMP, of which stb reads only a part.
namespace shd::media {

bool is_bmp(std::string_view head);
std::unique_ptr<Source> open_bmp(const PictureFile& file);
std::string encode_bmp(const Page& page);

}  // namespace shd::media
