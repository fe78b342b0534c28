#pragma once

#include <deque>

#include "formula.h"
#include "hosts/contract.h"
#include "pass_code.h"

namespace shd {

/// A size, or a ratio to another.
struct Extent {
    Formula formula;
    bool is_scale = false;
};

/// A compiled source: what a `Shader` or a `Function` refers to. Only its caches ever change.
class Effect {
public:
    struct Pass {
        uint32_t number = 0;  ///< in the module
        enum Kind : uint8_t { DrawsOutput, DrawsTexture, OnlyCounts, MapsArrays } kind = DrawsOutput;
        uint32_t target = 0;
        std::optional<Extent> extent{};
        std::vector<uint32_t> reads{};   ///< textures
        std::vector<uint32_t> counts{};  ///< buffers
        std::unique_ptr<PassCode> code{};

        bool reads_its_target() const { return std::find(reads.begin(), reads.end(), target) != reads.end(); }
    };

    /// Throws an `Error` with the diagnostics. With a `function`, that is the one pass; if it has no name there is
    /// none, and the module only lists the functions.
    Effect(std::string_view source, const CompileOptions& options, passes::Level requested,
           const semantics::Signature* function = nullptr);
    Effect(const Effect&) = delete;
    Effect& operator=(const Effect&) = delete;

    /// Any stage before the assembly.
    std::string dump(Stage stage) const;

    semantics::Module module;
    Contract contract;
    passes::Level level;
    std::vector<Pass> passes;
    std::vector<std::optional<Extent>> extents;  ///< by texture
    std::optional<Formula> orientation;
    std::optional<Formula> keeps_siting;
    uint32_t input = 0;  ///< a texture, which is added if the source has none
    /// With `hands_on_alpha`, the texture `shd_alpha`: once set, it has the alpha that is kept, and the input has not.
    std::optional<uint32_t> alpha_source;
    Reflection reflection;
    std::vector<size_t> uniform_of_parameter;
    Signature signature;  ///< of a function

private:
    uint32_t add_texture(std::string name, Contract::Texture use);
    void find_input();
    void plan_textures(syntax::Diagnostics& diagnostics);
    void plan_function(const semantics::Signature& function, syntax::Diagnostics& diagnostics);
    void plan_passes(syntax::Diagnostics& diagnostics);
    Pass plan_pass(uint32_t number, ir::Program scalar, syntax::Diagnostics& diagnostics) const;
    void reflect();
};

inline passes::Level level_for(const CompileOptions& options) {
    return options.precise ? passes::Level::Precise : passes::Level::Fast;
}

}  // namespace shd
