#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

/// Whole numbers in the headers of files. Bytes past the end count as zeros.
namespace shd::media {

inline uint64_t big_endian(std::string_view bytes, size_t at, size_t size) {
    uint64_t number = 0;
    for (size_t n = at; n < at + size; ++n) number = number << 8 | (n < bytes.size() ? bytes[n] & 0xFF : 0);
    return number;
}

inline uint64_t little_endian(std::string_view bytes, size_t at, size_t size) {
    return __builtin_bswap64(big_endian(bytes, at, size)) >> (64 - 8 * size);
}

inline std::string as_little_endian(uint64_t number, size_t size) {
    std::string bytes;
    for (size_t n = 0; n < size; ++n) bytes += static_cast<char>(number >> 8 * n);
    return bytes;
}

inline std::string as_big_endian(uint64_t number, size_t size) {
    std::string bytes = as_little_endian(number, size);
    std::reverse(bytes.begin(), bytes.end());
    return bytes;
}

inline bool contains(std::string_view bytes, std::string_view part) { return bytes.find(part) != std::string::npos; }

}  // namespace shd::media
