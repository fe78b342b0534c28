#pragma once

#include "media/pictures.h"

/// FFmpeg codes the pixels of DPX. What its header says of them is read and written here.
namespace shd::media {

std::unique_ptr<Source> open_dpx(const PictureFile& file);
void describe_in_dpx(std::string& file, const Metadata& metadata);

}  // namespace shd::media
