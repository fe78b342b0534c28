#include "media/ffmpeg.h"

#include "media/files.h"

namespace shd::media {

bool has_ffmpeg() { return std::filesystem::exists(module_path("ffmpeg")); }

const Ffmpeg& ffmpeg_for(const std::string& path) {
    return *reinterpret_cast<decltype(&shd_ffmpeg_module)>(load_module("ffmpeg", path + " needs FFmpeg's libraries"))();
}

}  // namespace shd::media
