#pragma once

#include "media/ffmpeg/av.h"

/// What containers and codecs can carry, where FFmpeg does not say or says wrongly.
namespace shd::media::av {

inline bool is_one_of(const AVOutputFormat& container, std::initializer_list<std::string_view> names) {
    return is_one_of<std::string_view>(container.name, names);
}
inline bool is_quicktime(const AVOutputFormat& container) { return is_one_of(container, {"mov", "mp4", "ipod"}); }

bool holds(const AVOutputFormat& container, AVCodecID codec);
/// Likewise, but heeds the rate of samples too.
bool holds_sound(const AVOutputFormat& container, const AVCodecParameters& sound);
/// Uncompressed video does not say its own layout. These are the ones that the container has a name for.
std::vector<AVPixelFormat> raw_layouts(const AVOutputFormat& container);
/// Otherwise a frame's time is its number.
bool keeps_timestamps(const AVOutputFormat& container);
/// Otherwise the sound starts with the file, and has no gaps.
bool keeps_timestamps_of_sound(const AVOutputFormat& container);
/// Otherwise sound from before time 0, such as an encoder's lead-in, would delay the video.
bool hides_early_sound(const AVOutputFormat& container);
/// Each frame is stored with its own stretch of sound, so the two must be equally long.
bool ends_with_sound(const AVOutputFormat& container);
/// The tags of `shape`, but what players assume in place of those that the file could not say.
Tags sayable_tags(const Shape& shape, const AVOutputFormat& container, AVCodecID codec);

}  // namespace shd::media::av
