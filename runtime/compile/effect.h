#pragma once

#include "compile/formula.h"
#include "compile/kept_source.h"
#include "compile/pass_code.h"
#include "hosts/package.h"

namespace shd {

/// A size, or a ratio to another.
struct Extent {
    Formula formula;
    bool is_scale = false;
};

struct CompiledPass {
    uint32_t number = 0;  ///< in the module
    enum Kind : uint8_t { DrawsOutput, DrawsTexture, OnlyCounts, MapsArrays } kind = DrawsOutput;
    std::vector<uint32_t> targets{};  ///< textures, one for each colour
    std::optional<Extent> extent{};
    std::vector<uint32_t> reads{};   ///< textures
    std::vector<uint32_t> counts{};  ///< buffers
    std::unique_ptr<PassCode> code{};

    bool draws_over(uint32_t texture) const {
        return std::ranges::count(targets, texture) > 0 && std::ranges::count(reads, texture) > 0;
    }
};

/// A compiled source. Only its caches ever change.
class Effect {
public:
    /// Throws an `Error` with the diagnostics. With a `function`, that is the one pass; if it has no name there is
    /// none, and the module only lists the functions.
    Effect(std::string_view source, const CompileOptions& options, passes::Level requested,
           const semantics::Signature* function = nullptr, const Occasion& occasion = {});
    Effect(const Effect&) = delete;
    Effect& operator=(const Effect&) = delete;

    const CompiledPass& output_pass() const;
    bool reduces(const CompiledPass& pass) const {
        return !pass.targets.empty() && layout.textures[pass.targets[0]].reduce;
    }
    /// A function's arrays are its planes from this one on, one for each number.
    uint32_t first_array_plane() const { return ir::first_plane_of(static_cast<uint32_t>(module.textures.size())); }

    /// Whether a pass reads a uniform word for which `is_wanted` is true.
    bool reads_any(const std::vector<bool>& is_wanted) const;
    /// Whether a frame's pixels depend on another frame.
    bool spans_frames() const;
    bool feeds_back() const;
    /// Whether it knows a pixel's place only by what it reads there, and a frame only by its pixels.
    bool is_invariant() const;

    /// Any stage up to the optimised scalar code.
    std::string dump(Stage stage) const;

    std::string name;  ///< that of its file, without folder and extension
    semantics::Module module;
    BindingLayout layout;
    passes::Level level;
    std::vector<CompiledPass> passes;
    std::vector<std::optional<Extent>> extents;  ///< by texture
    std::optional<Formula> orientation;
    std::optional<Formula> keeps_siting;
    std::optional<Formula> scan;
    std::optional<Formula> per_field;
    std::optional<Formula> crops;
    uint32_t input = 0;  ///< a texture, which is added if the source has none
    /// With `hands_on_alpha`, a texture that has the alpha to keep whenever the input's is a message from another link.
    std::optional<uint32_t> alpha_source;
    std::vector<uint32_t> default_words;
    std::vector<bool> follows_clock;  ///< by word
    Reflection reflection;
    std::vector<Diagnostic> loops;  ///< only their places, for when they pass the limit
    std::vector<size_t> uniform_of_parameter;
    Signature signature;  ///< of a function
    /// What is compiled again for another occasion than the nominal one, if that makes a difference.
    std::optional<KeptSource> sized_source;

private:
    void find_input();
    void plan_uniforms();
    void plan_textures(syntax::Diagnostics& diagnostics);
    void plan_function(const semantics::Signature& function, syntax::Diagnostics& diagnostics);
    void plan_passes(std::vector<ir::Program> scalars, syntax::Diagnostics& diagnostics);
    CompiledPass plan_pass(uint32_t number, ir::Program scalar, syntax::Diagnostics& diagnostics) const;
    void reflect();
};

inline passes::Level level_for(const CompileOptions& options) {
    return options.precise ? passes::Level::Precise : passes::Level::Fast;
}

std::shared_ptr<const Effect> compile_effect(std::string_view source, const CompileOptions& options);

/// The effect that only converts between formats, in YUV.
const Effect& converter(passes::Level level);
/// The one that converts the transfer and the primaries of its input to those of its output.
const Effect& colour_converter(passes::Level level);
/// The library's `resize`.
const Effect& resizer(passes::Level level);

}  // namespace shd
