#pragma once

#include "media/ffmpeg/demuxer.h"

/// Some containers and codecs know a frame's time only by its number, so frames are repeated there to keep time.
namespace shd::media::av {

/// How far from its time a frame may be shown, in seconds. A little over half a frame of film.
constexpr double unnoticed_shift = 0.025;

bool counts_frames(const AVOutputFormat& container, const AVCodec& codec);

/// A rate that they allow and at which each frame has a place of its own, or else the highest. `input` is the file
/// that the frames came in, if any.
AVRational fixed_rate(const AVOutputFormat& container, const AVCodec& codec, const Stream& source,
                      const Demuxer* input);

}  // namespace shd::media::av
