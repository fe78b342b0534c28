#include "media/channels.h"

#include <algorithm>
#include <cstring>

namespace shd::media {
namespace {

template <size_t size> bool has_colour(std::span<const std::byte> bytes, size_t count) {
    for (size_t at = 0; at < bytes.size(); at += count * size)
        if (std::memcmp(&bytes[at], &bytes[at + size], 2 * size) != 0) return true;
    return false;
}

template <size_t size>
void copy_samples(std::span<const std::byte> from, size_t count, std::span<const size_t> picks, std::byte* to) {
    for (size_t at = 0; at < from.size(); at += count * size)
        for (const size_t pick : picks) to = std::copy_n(&from[at + pick * size], size, to);
}

}  // namespace

int channels_of(const Traits& traits) { return (traits.model == Traits::Gray ? 1 : 3) + (traits.has_alpha ? 1 : 0); }

Traits busy_channels(const ImageView& picture, Traits least) {
    const Traits own = traits_of(picture.shape.format);
    const auto look = own.depth == 8 ? has_colour<1> : own.depth == 16 ? has_colour<2> : has_colour<4>;
    if (least.model != Traits::Gray || (own.model != Traits::Gray && look(bytes_of(picture), channels_of(own))))
        least.model = Traits::Rgb;
    return {least.model, own.depth, least.has_alpha || shows_through(picture)};
}

void copy_channels(const ImageView& picture, const Traits& channels, std::span<std::byte> to) {
    const Traits own = traits_of(picture.shape.format);
    std::vector<size_t> picks(channels_of(channels));
    for (size_t n = 0; n < picks.size() && own.model != Traits::Gray; ++n) picks[n] = n;
    if (channels.has_alpha) picks.back() = 3;
    const auto copy = own.depth == 8 ? copy_samples<1> : own.depth == 16 ? copy_samples<2> : copy_samples<4>;
    copy(bytes_of(picture), channels_of(own), picks, to.data());
}

std::vector<std::byte> samples_of(const ImageView& picture, const Traits& channels) {
    const std::span<const std::byte> all = bytes_of(picture);
    const int count = channels_of(picture.shape.format);
    if (count == channels_of(channels)) return {all.begin(), all.end()};
    std::vector<std::byte> samples(all.size() / count * channels_of(channels));
    copy_channels(picture, channels, samples);
    return samples;
}

}  // namespace shd::media
