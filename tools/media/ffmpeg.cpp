#include "media/ffmpeg.h"

#include <dlfcn.h>

#include <filesystem>

#include "media/failure.h"
#include "media/files.h"

namespace shd::media {

bool has_ffmpeg() { return std::filesystem::exists(module_path("ffmpeg")); }

const Ffmpeg& ffmpeg_for(const std::string& path) {
    if (!has_ffmpeg()) throw Failure("{} needs FFmpeg's libraries, and this shdc was built without them", path);
    void* const module = dlopen(module_path("ffmpeg").c_str(), RTLD_LAZY);
    void* const entry = module != nullptr ? dlsym(module, "shd_ffmpeg_module") : nullptr;
    if (entry == nullptr) throw Failure("{} needs FFmpeg's libraries: {}", path, dlerror());
    return *reinterpret_cast<decltype(&shd_ffmpeg_module)>(entry)();
}

}  // namespace shd::media
