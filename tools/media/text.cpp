#include "media/text.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace shd::media {
namespace {

bool is_utf8(std::string_view text) {
    int due = 0;  // bytes of the latest character
    for (const char each : text) {
        const int ones = std::countl_one(static_cast<uint8_t>(each));
        if ((ones == 1) != (due > 0) || ones > 4) return false;
        due = ones > 1 ? ones - 1 : due - ones;
    }
    return due == 0;
}

}  // namespace

bool is_ascii(std::string_view text) {
    return std::all_of(text.begin(), text.end(), [](char each) { return (each & 0x80) == 0; });
}

std::string as_utf8(std::string_view text) {
    if (is_utf8(text)) return std::string(text);
    std::string result;
    for (const char each : text) {
        const auto code = static_cast<uint8_t>(each);
        if (code >= 0x80) result += static_cast<char>(0xC0 | code >> 6);
        result += static_cast<char>(code >= 0x80 ? code & 0xBF : code);
    }
    return result;
}

}  // namespace shd::media
