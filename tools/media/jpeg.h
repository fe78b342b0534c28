#pragma once

#include "media/pictures.h"

/// The segments of a JPEG, which stb passes over.
namespace shd::media {

constexpr std::string_view jpeg_signature = "\xFF\xD8\xFF";

std::unique_ptr<Source> open_jpeg(const PictureFile& file);
/// With its resolution, but not its records.
std::string encode_jpeg(const Page& page, int quality);

}  // namespace shd::media
