#pragma once

#include "hosts/package.h"

/// The user shaders of mpv and libplacebo.
namespace shd::mpv {

/// Words in reverse Polish.
using Postfix = std::vector<std::string_view>;

struct Hook {
    syntax::Location location;
    syntax::Excerpt body;
    std::string_view description{};
    std::vector<std::string_view> stages{};
    std::vector<std::string_view> binds{};
    std::string_view saves{};
    std::array<Postfix, 2> size{};
    Postfix condition{};
    std::array<double, 2> offset{};
    bool aligns = false;
    int components = 0;
};

struct Table {
    std::string_view name;
    std::shared_ptr<Image> picture{};  ///< with its slices one below the other
    int depth = 0;                     ///< if it has three sides
    bool is_linear = false;
    std::string_view address = "Clamp";
};

struct Setting {
    Parameter description;  ///< with the value that it has now as its default
    bool is_macro = false;
};

/// It refers to the text of the sources.
struct File {
    std::vector<Hook> hooks;
    std::vector<Table> tables;
    std::vector<Setting> settings;
};

/// Reads the blocks of `source.file`, and stops the compilation at one that is wrong.
File read_file(const Unpacker& source);

/// A word as a number, if it is one.
std::optional<double> number_in(std::string_view word);

}  // namespace shd::mpv
