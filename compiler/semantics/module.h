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
    uint32_t depth = 0;  ///< 0 for a cube
    uint32_t channels = 4;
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
    std::optional<Filter> filter;
    std::array<std::optional<Address>, 3> address;
    std::array<float, 4> border{};
    Switch decodes_srgb;
};

/// A pass's program stores red, green, blue and alpha to planes 0 to 3 and, if it can discard,
/// whether it did to this one. A pass that only counts stores nothing.
constexpr uint32_t discard_plane = 4;

struct PassProgram {
    std::string name;
    syntax::Location location;
    Annotations annotations;
    ir::Program program;
    bool computes_alpha = true;
    Switch encodes_srgb{};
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
    std::vector<Signature> functions;  ///< the user's, if the entry is a function
    bool is_precise = false;           ///< by its own word, or the dialect's
};

}  // namespace shd::semantics
