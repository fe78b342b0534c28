#pragma once

#include "media/streams.h"
#include "shd/shd.hpp"

namespace shd::command {

/// The command line, parsed.
struct Request {
    using Assignments = std::vector<std::pair<std::string, std::string>>;

    struct Link {
        std::string text;  ///< a file or a library name, perhaps with settings after colons; or code
        bool is_code = false;
    };

    std::vector<Link> links;
    CompileOptions compile;
    std::vector<std::string> include_folders;

    Assignments parameters;
    Assignments textures;
    std::optional<std::string> input;
    media::InputOptions in;
    int64_t first_frame = 0;
    std::optional<int64_t> end_frame;
    /// In seconds. `Selection` turns it into the frames above.
    std::optional<std::pair<double, double>> time;
    media::OutputOptions out;
    std::optional<std::string> report;
    std::optional<std::pair<int, int>> size;
    std::optional<Matrix> out_matrix;
    std::optional<Range> out_range;
    ColourSpace out_colours;
    std::optional<std::array<int, 2>> out_aspect;
    std::optional<bool> dithers;
    RunOptions run;

    Stage stage = Stage::ScalarOptimised;
    bool as_json = false;

    int port = 0;  ///< any that is free
    bool opens_browser = true;
    /// The options that the editor has no controls for, as they were given.
    Assignments fixed_options;
};

void run(const Request& request);
void bake(Request request);
void check(const Request& request);
void dump(const Request& request);
void bench(const Request& request);
void list(const Request& request);
void list_devices(const Request& request);
void info(const Request& request);
void make_frei0r_plugin(const Request& request);

}  // namespace shd::command

/// `shdc edit`. It is a module, since loading cpp-httplib would double the time that any command takes to start.
extern "C" void shd_editor_module(const shd::command::Request& request);
