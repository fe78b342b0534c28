#pragma once

#include <limits>

#include "pixels/keys.h"
#include "shd/shd.hpp"
#include "syntax/diagnostics.h"

namespace shd {

struct Size {
    double width = 0;
    double height = 0;

    bool operator==(const Size&) const = default;
};

/// Where the samples of one plane lie. The default is that of whole pixels.
struct PlaneGeometry {
    std::array<double, 2> scale{1, 1};      ///< the input's samples for each of its pixels
    std::array<double, 4> map{1, 1, 0, 0};  ///< factors, then offsets, from the output's coordinates to the input's

    bool operator==(const PlaneGeometry&) const = default;
};

/// Where a stream has got to.
struct StreamTime {
    int64_t frame = 0;
    double seconds = 0;
    double duration = std::numeric_limits<double>::infinity();
    int field = 0;
};

/// What the uniforms that a host supplies can depend on.
struct FrameInfo {
    Size input;
    Size output;
    Size target;  ///< of the pass
    std::span<const Size> textures;
    std::array<double, 3> levels{};  ///< of the input's luma
    PlaneGeometry plane{};
    StreamTime clock{};
    Scan scan = Scan::Progressive;
    Traits::Subsampling subsampling = Traits::None;
    bool is_from_subsampled = false;  ///< the input of the whole chain is
    ColourSpace input_colours{};
    ColourSpace output_colours{};
};

using Numbers = std::array<double, 16>;
using Supplier = std::function<Numbers(const FrameInfo&)>;

/// What each global of a module means: the outcome of a host's conventions.
struct BindingLayout {
    struct Uniform {
        Parameter description;
        Supplier supplier{};         ///< without one, it is a parameter
        bool follows_clock = false;  ///< even where two frames get the same
    };

    /// Either is a float2 or a float, and may be a formula. `size` wins.
    struct Extent {
        std::optional<semantics::Annotation> size{};
        std::optional<semantics::Annotation> scale{};
    };

    /// Shows one picture until a uniform reaches 1/2, and from then on another, if that is set.
    struct Cut {
        uint32_t word = 0;
        uint32_t from = 0;
        uint32_t to = 0;
    };

    enum class Reduce : uint8_t { Sum, Mean, Min, Max };

    struct Texture {
        shd::Texture::Role role = shd::Texture::Role::Extra;
        bool is_optional = false;
        uint32_t age = 1;  ///< of a previous input, in frames
        Extent extent{};
        Format format = Format::GbrapF32;
        bool is_words = false;
        std::optional<Cut> cut{};  ///< what it shows, having no picture of its own
        std::optional<Reduce> reduce{};
        bool is_data = false;    ///< and no colours that could be decoded to light
        bool is_fitted = false;  ///< a picture that is given is resized to its extent
        std::string default_file{};
        std::shared_ptr<const Image> picture{};  ///< of numbers, which the source itself holds
    };

    struct PassBinding {
        std::vector<uint32_t> targets{};  ///< a texture for each colour, if it does not draw the output
        Extent extent{};
        semantics::Switch encodes_srgb{};
    };

    std::vector<Uniform> uniforms;
    std::vector<Texture> textures;
    std::vector<SamplerState> samplers;
    std::vector<PassBinding> passes;
    Space space = Space::Rgb;
    /// It is right in any space, so it takes planes only where they lose nothing, and otherwise RGB.
    bool suits_any_space = false;
    /// It sees YUV if that is what its input is, and otherwise RGB. In a chain, the link before it rounds as a file
    /// would.
    bool sees_stored = false;
    std::optional<Format> output_format{};
    ColourSpace output_colours{};
    std::optional<semantics::Annotation> orientation{};
    std::optional<semantics::Annotation> keeps_siting{};
    std::optional<semantics::Annotation> scan{};
    std::optional<semantics::Annotation> per_field{};
    std::optional<semantics::Annotation> crops{};
    bool repeats_chroma = false;
    bool scales = false;
    bool shifts = false;
    bool ignores_alpha = false;
    /// Alpha is a spare channel, in which one shader of a chain leaves any number for the next.
    bool hands_on_alpha = false;
    bool is_premultiplied = false;
    bool clamps_input = false;
    /// A pass changes a frame that the next one reads as its input, and a pixel that it discards stays as it was.
    bool draws_in_place = false;
    Format frame_format = Format::GbrapF32;  ///< between passes that draw the output
    bool needs_input = true;                 ///< otherwise one that is missing is opaque black
};

/// A module, while a host writes its layout.
struct LayoutBuilder {
    const semantics::Module& module;
    const syntax::Sources& sources;
    syntax::Diagnostics& diagnostics;
    Shape frame;  ///< for a host that has macros
    BindingLayout layout{};

    /// Supplies every uniform of this name.
    void supply(std::string_view name, const Supplier& supplier);
    const semantics::Uniform* find_uniform(std::string_view name) const;
    std::optional<uint32_t> find_texture(std::string_view name) const;
    /// Like `find_texture`, for a pass's annotation; a name that is no texture's is an error.
    uint32_t target_named(std::string_view name, syntax::Location at);
    /// Makes this the one main input, and lets no other texture take its place.
    void insist_on_input(std::optional<uint32_t> texture);
    /// Makes this the one main input.
    void set_input(uint32_t texture);
    /// Settles the main input, once every other role is known. One that the host has set stays if the source reads it.
    void choose_input();
    void set_default_sampler(semantics::Filter filter, semantics::Address address);
};

/// Adds a texture that the source does not have.
uint32_t add_texture(semantics::Module& module, BindingLayout& layout, BindingLayout::Texture use);

/// From 0 to 1. It looks random, but a frame always gets the same number, so that a run can be repeated.
double noise(int64_t seed);

std::string text_of(const semantics::Annotations& annotations, std::string_view name);
std::optional<double> number_of(const semantics::Annotations& annotations, std::string_view name);
std::optional<semantics::Annotation> copy_of(const semantics::Annotations& annotations, std::string_view name);

}  // namespace shd
