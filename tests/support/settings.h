#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace shd::test {

/// From the command line of the test program.
struct Settings {
    bool updates_goldens = false;
    uint32_t first_seed = 1;
    uint32_t programs = 1000;
    std::string shader_file;  ///< stands in for the seed's shader, while one is being cut down
    std::string digest_file;  ///< gets a line for each random program, to compare with that of another machine
};

Settings& settings();

void add_digest(std::string_view kind, uint32_t seed, std::string_view text, std::span<const std::byte> result);

}  // namespace shd::test
