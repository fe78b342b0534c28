#include "media/ffmpeg.h"

#include <dlfcn.h>

#include <filesystem>

#include "media/failure.h"

namespace shd::media {
namespace {

std::filesystem::path module_path() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / SHD_FFMPEG_MODULE;
}

}  // namespace

bool has_ffmpeg() { return std::filesystem::exists(module_path()); }

const Ffmpeg& ffmpeg_for(const std::string& path) {
    if (!has_ffmpeg()) throw Failure("{} needs FFmpeg's libraries, and this shdc was built without them", path);
    void* const module = dlopen(module_path().c_str(), RTLD_LAZY);
    void* const entry = module != nullptr ? dlsym(module, "shd_ffmpeg_module") : nullptr;
    if (entry == nullptr) throw Failure("{} needs FFmpeg's libraries: {}", path, dlerror());
    return *reinterpret_cast<decltype(&shd_ffmpeg_module)>(entry)();
}

}  // namespace shd::media
