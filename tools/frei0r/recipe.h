#pragma once

#include <nlohmann/json.hpp>

#include "shd/shd.hpp"

/// A plug-in is a copy of frei0r.so, then a recipe in CBOR, then the length of that. So it is one file, and it always
/// holds the code that reads it.
namespace shd::frei0r {

struct Recipe {
    struct Picture {
        std::string name;
        int width = 0;
        int height = 0;
        Format format = Format::Rgba;
        std::string bytes;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Picture, name, width, height, format, bytes)
    };
    struct Include {
        std::string name;
        std::string includer;
        std::string found_name;
        std::string text;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Include, name, includer, found_name, text)
    };
    struct Link {
        std::string name;
        std::string source;
        std::vector<Include> includes{};
        std::string snippet_globals;
        std::string entry;
        std::string technique;
        Host host = Host::Auto;
        Space space = Space::Rgb;
        bool is_snippet = false;

        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Link, name, source, includes, snippet_globals, entry, technique, host, space,
                                       is_snippet)
    };

    std::string name;
    std::vector<Link> links;
    std::vector<std::pair<std::string, std::string>> defines;
    bool precise = false;
    std::vector<std::pair<std::string, std::string>> parameters;
    std::vector<Picture> pictures;
    std::string second_input;  ///< of a mixer: the name of a texture

    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Recipe, name, links, defines, precise, parameters, pictures, second_input)
};

using RecipeLength = uint64_t;

}  // namespace shd::frei0r
