#pragma once

#include <cstdint>
#include <string>

namespace shd::test {

/// From the command line of the test program.
struct Settings {
    bool updates_goldens = false;
    uint32_t first_seed = 1;
    uint32_t programs = 1000;
    std::string shader_file;  ///< stands in for the seed's shader, while one is being cut down
};

Settings& settings();

}  // namespace shd::test
