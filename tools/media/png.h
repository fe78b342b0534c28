#pragma once

#include "media/pictures.h"

/// The chunks of a PNG, which stb neither checks nor keeps.
namespace shd::media {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

std::unique_ptr<Source> open_png(const PictureFile& file);
/// Several frames make an animated PNG.
std::unique_ptr<PictureEncoder> create_png(const SinkRequest& request);

}  // namespace shd::media
