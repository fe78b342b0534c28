#pragma once

#include "effect.h"
#include "engine/workers.h"

namespace shd {

/// An effect at work on one stream of frames: what `Bindings` refers to. Its functions throw `Error`.
class Instance {
public:
    explicit Instance(std::shared_ptr<const Effect> effect);

    const Effect& effect() const { return *effect_; }

    const Parameter& parameter(std::string_view name) const;
    void set_parameter(std::string_view name, std::span<const double> values);
    void set_input(const ImageView& picture);
    void set_texture(std::string_view name, const ImageView& picture);
    void set_time(int64_t frame, double seconds);

    Shape output_shape();
    void run(const MutableImageView& output, const RunOptions& options, Engine engine);
    void prepare(const Shape& output, const RunOptions& options, Engine engine);
    std::string list_assembly(const Shape& output, const RunOptions& options, Engine engine);

private:
    struct TextureState {
        std::optional<ImageView> picture;  ///< what reads see
        Image own;
        Image spare;  ///< takes the result of a pass that reads its own target
        TableCache extent;
    };
    struct PassState {
        PassRunner runner;
        TableCache extent;
    };

    size_t uniform_named(std::string_view name) const;
    void supply_uniforms();
    Shape evaluate(const std::optional<Formula>& extent, TableCache& cache, Shape base, std::string_view what);
    void begin_frame(const Shape& output);
    void set_picture(uint32_t texture, const std::optional<ImageView>& picture);
    Invocation& bind_pass(size_t n, const MutableImageView& target, const RunOptions& options, Engine engine);
    void choose_variant(const Effect::Pass& pass, const Shape& target, const RunOptions& options);
    Shape shape_of_pass(size_t n, const Shape& output);
    MutableImageView target_of(size_t n, const MutableImageView& output);
    void draw(const Effect::Pass& pass, const Invocation& invocation, const Shape& target, const RunOptions& options);
    void remember(const ImageView& output);

    std::shared_ptr<const Effect> effect_;
    std::vector<uint32_t> words_;
    std::vector<bool> is_set_;  ///< by uniform: the caller's value wins over the host's
    std::vector<Size> sizes_;   ///< by texture
    Moment now_;
    std::vector<TextureState> textures_;
    std::vector<PassState> passes_;
    std::vector<Image> earlier_inputs_;  ///< the latest first
    Image earlier_output_;

    Variant variant_;
    std::vector<jit::Plane> sources_;
    std::array<jit::Plane, ir::planes_per_texture> targets_;
    Workers workers_;
};

}  // namespace shd
