#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ir/program.h"
#include "syntax/builtin_types.h"
#include "syntax/source.h"

namespace shd::semantics {

struct Annotation {
    std::string name;
    std::string text;
    std::vector<double> numbers;
    ir::Program formula;  ///< stores the components as floats, if they depend on uniforms
};

using Annotations = std::vector<Annotation>;

/// Names of annotations ignore case.
inline const Annotation* find_annotation(const Annotations& annotations, std::string_view name) {
    for (const Annotation& annotation : annotations)
        if (syntax::equal_ignoring_case(annotation.name, name)) return &annotation;
    return nullptr;
}

/// What a host may go by to bind a global.
struct Global {
    std::string name;
    syntax::Location location;
    bool is_predeclared = false;
    std::string semantic;
    std::string binding;  ///< the register, in lower case
    Annotations annotations;
};

/// A scalar, vector or matrix, or an array of them. A struct is one of these for each field.
struct Uniform : Global {
    std::string type;
    syntax::Base base = syntax::Base::Float;
    uint32_t rows = 1;
    uint32_t columns = 1;
    uint32_t offset = 0;  ///< in `Module::words`
    uint32_t size = 1;
    int buffer = -1;  ///< the register number of its cbuffer
    bool has_initialiser = false;
};

/// A picture or a buffer of counters.
struct Texture : Global {
    uint32_t size_offset = 0;  ///< of (w, h, 1/w, 1/h) in `Module::words`
    bool is_buffer = false;
    bool is_named = false;  ///< a function or a sampler's state refers to it
    std::string default_file{};
    /// It is a picture of slices, one below the other.
    bool is_volume = false;
    uint32_t depth = 0;  ///< 0 if its three sides are equal
    uint32_t channels = 4;
    uint32_t levels = 1;       ///< the picture and its mipmaps; 0 for all that it can have
    bool is_cube_map = false;  ///< its six slices are the faces

    /// What the states of a texture say, in a dialect that has them.
    struct Storage {
        std::array<uint32_t, 2> size{1, 1};
        uint32_t channels = 4;  ///< the others read as 0, and alpha as 1
        uint32_t bits = 8;      ///< of each
        bool is_float = false;
    };
    std::optional<Storage> storage{};

    void make_cube_map() {
        is_volume = is_cube_map = true;
        depth = 6;
    }
    uint32_t stored_channels() const { return storage ? storage->channels : 4; }
};

/// A state that is on or off for good, or as a uniform says.
struct Switch {
    bool is_on = false;
    std::optional<uint32_t> word{};  ///< in `Module::words`

    bool operator==(const Switch&) const = default;
    bool is_on_with(const std::vector<uint32_t>& words) const { return word ? words[*word] != 0 : is_on; }
};

enum class Filter : uint8_t { Point, Linear };
enum class Address : uint8_t { Clamp, Wrap, Mirror, Border, MirrorOnce };

struct Sampler : Global {
    uint32_t texture = 0;  ///< what tex2D reads: the one its state names, or one of its own
    bool owns_texture = false;
    std::optional<Filter> mag_filter;
    std::optional<Filter> min_filter;
    std::optional<Filter> mip_filter;  ///< without one, derivatives choose no level
    bool is_flipped = false;           ///< its coordinates start at the bottom
    float lod_bias = 0;
    std::array<float, 2> lod_range{0, 32};
    std::array<std::optional<Address>, 3> address;
    std::array<float, 4> border{};
    Switch decodes_srgb;
};

constexpr uint32_t most_targets = 8;

/// A pass's program stores red, green, blue and alpha of each colour to four planes, from this one on. A pass that only
/// counts stores nothing.
constexpr uint32_t first_plane_of_colour(uint32_t n) { return n == 0 ? 0 : 4 * (n + 1); }
/// If it can discard, it stores here whether it did.
constexpr uint32_t discard_plane = 4;

/// The factors and the operations are in the order of Direct3D 9.
struct Blend {
    enum Factor : uint8_t {
        Zero,
        One,
        SourceColour,
        InverseSourceColour,
        SourceAlpha,
        InverseSourceAlpha,
        DestinationAlpha,
        InverseDestinationAlpha,
        DestinationColour,
        InverseDestinationColour,
        SaturatedSourceAlpha,
    };
    enum Operation : uint8_t { Add, Subtract, ReverseSubtract, Min, Max };

    Factor source = One;
    Factor destination = Zero;
    Operation operation = Add;

    bool operator==(const Blend&) const = default;
};

/// How a colour joins what its target already holds.
struct Merging {
    Blend colour{};
    Blend alpha{};
    uint32_t write_mask = 15;  ///< red is the lowest bit

    bool operator==(const Merging&) const = default;
};

struct PassProgram {
    std::string name;
    syntax::Location location;
    Annotations annotations;
    ir::Program program;
    bool computes_alpha = true;
    Switch encodes_srgb{};
    std::array<Merging, most_targets> merging{};  ///< by colour
    /// What its states say, in a dialect that has them.
    std::vector<uint32_t> targets{};
    bool clears_targets = false;
};

/// A function as its caller sees it. Uniform parameters are not part of that.
struct Signature {
    struct Value {
        std::string name;
        std::string type;
        std::vector<syntax::Base> bases;
    };

    std::string name;
    std::string parameter_types;  ///< which tell overloads apart
    std::vector<Value> inputs{};
    std::vector<Value> outputs{};  ///< the result comes first
};

/// `shd_size` is the first uniform.
constexpr uint32_t target_size_offset = 0;

/// What the front end makes of a source.
struct Module {
    std::vector<uint32_t> words;  ///< the uniform block: defaults, texture sizes and constant tables
    std::vector<Uniform> uniforms;
    std::vector<Texture> textures;
    std::vector<Sampler> samplers;
    std::vector<PassProgram> passes;
    std::vector<Signature> functions;     ///< the user's, if the entry is a function
    std::vector<syntax::Location> loops;  ///< the first few that were not unrolled
    bool is_precise = false;              ///< by its own word, or the dialect's
};

}  // namespace shd::semantics
