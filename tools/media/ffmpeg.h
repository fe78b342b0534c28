#pragma once

#include "media/streams.h"

namespace shd::media {

/// What the module in `ffmpeg/` offers. Loading FFmpeg's libraries takes longer than most runs, so it waits until
/// a file needs them.
struct Ffmpeg {
    std::unique_ptr<Source> (*open)(const std::string& path);
    std::unique_ptr<Sink> (*create)(const SinkRequest& request);
    std::string (*encode_picture)(const ImageView& picture, const OutputOptions& options);
};

bool has_ffmpeg();

/// Throws, naming `path`, if the module cannot be loaded.
const Ffmpeg& ffmpeg_for(const std::string& path);

}  // namespace shd::media

extern "C" const shd::media::Ffmpeg* shd_ffmpeg_module();
