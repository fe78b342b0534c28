#include "media/failure.h"

#include <cstdio>
#include <mutex>
#include <set>

namespace shd::media {

void tell_once(const std::string& line) {
    static std::mutex mutex;
    static std::set<std::string> told;
    const std::scoped_lock lock(mutex);
    if (told.insert(line).second) std::fputs(line.c_str(), stderr);
}

}  // namespace shd::media
