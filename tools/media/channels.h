#pragma once

#include "media/streams.h"

/// Which of gray, colour and alpha a picture needs. The pictures are gray, RGB or RGBA, without gaps.
namespace shd::media {

int channels_of(const Traits& traits);
inline int channels_of(Format format) { return channels_of(traits_of(format)); }

/// `least`, with the colour and the alpha that the pixels have.
Traits busy_channels(const ImageView& picture, Traits least);

/// Copies `channels` of each pixel. Gray is repeated where they ask for colour.
void copy_channels(const ImageView& picture, const Traits& channels, std::span<std::byte> to);
std::vector<std::byte> samples_of(const ImageView& picture, const Traits& channels);

}  // namespace shd::media
