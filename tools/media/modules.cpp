#include "media/modules.h"

#include <dlfcn.h>

#include "media/failure.h"

namespace shd::media {
namespace {

template <class Module> const Module& loaded(const std::string& name, const std::string& need) {
    static const Module* const module = reinterpret_cast<const Module* (*)()>(load_module(name, need))();
    return *module;
}

}  // namespace

std::filesystem::path module_path(const std::string& name) {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / SHD_MODULES / (name + ".so");
}

void* load_module(const std::string& name, const std::string& need) {
    if (!std::filesystem::exists(module_path(name))) throw Failure("{}, and this shdc was built without them", need);
    void* const module = dlopen(module_path(name).c_str(), RTLD_LAZY);
    void* const entry = module != nullptr ? dlsym(module, fmt::format("shd_{}_module", name).c_str()) : nullptr;
    if (entry == nullptr) throw Failure("{}: {}", need, dlerror());
    return entry;
}

const FfmpegModule& ffmpeg_for(const std::string& path) {
    return loaded<FfmpegModule>("ffmpeg", path + " needs FFmpeg's libraries");
}

const CodecsModule& codecs_for(const std::string& path) {
    return loaded<CodecsModule>("codecs", path + " needs libvips and the picture libraries");
}

const RecordsModule& records_for(const std::string& path) {
    return loaded<RecordsModule>("records", "the metadata of " + path + " needs Exiv2 and Little CMS");
}

}  // namespace shd::media
