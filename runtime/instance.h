#pragma once

#include "effect.h"
#include "mapper.h"
#include "painter.h"
#include "surface.h"

namespace shd {

/// An effect at work on one stream of frames: what `Bindings` refers to. Its functions throw `Error`.
class Instance {
public:
    explicit Instance(std::shared_ptr<const Effect> effect);

    const Effect& effect() const { return *effect_; }

    // instance_arguments.cpp
    size_t uniform_named(std::string_view name) const;
    size_t uniform_of(const Parameter& parameter) const;
    void set_uniform(size_t n, std::span<const double> values);
    std::vector<double> value_of(size_t n) const;
    void set_input(const ImageView& picture);
    void set_texture(std::string_view name, const ImageView& picture);
    void set_time(int64_t frame, double seconds);

    // instance_shapes.cpp
    Shape output_shape();
    bool is_pointwise(const Shape& output);

    // instance.cpp
    void run(const MutableImageView& output, const RunOptions& options, Engine engine);
    void prepare(const Shape& output, const RunOptions& options, Engine engine);
    std::string list_code(const Shape& output, const RunOptions& options, Engine engine);
    void map(std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs, const RunOptions& options,
             Engine engine);

private:
    struct TextureState {
        std::optional<ImageView> picture;  ///< what reads see
        std::optional<ImageView> given;    ///< by the caller
        Surface own;    ///< a target's pixels, or a copy of those that lie elsewhere or under the output
        Surface spare;  ///< takes the result of a pass that reads its own target
        TableCache extent;
    };
    struct PassState {
        Painter painter;
        TableCache extent;
        Probe::State own_pixel;
    };
    /// What is wanted of a frame: its pixels, only its code, or a listing of that.
    struct Task {
        const RunOptions& options;
        Engine engine;
        bool draws = false;
        std::string* listing = nullptr;

        /// Code for the CPU is made with a look at the pictures, so they must be at hand even for that.
        bool needs_pixels() const { return draws || !engine.is_opencl; }
    };

    const std::optional<ImageView>& input() const { return textures_[effect_->input].picture; }

    // instance_arguments.cpp
    void give_picture(uint32_t texture, const ImageView& picture);
    void gather_pictures(std::span<const Memory> written, const Task& task);
    void set_picture(uint32_t texture, const std::optional<ImageView>& picture);
    void supply_uniforms(const Shape& output, const Shape& target);

    // instance_shapes.cpp
    Shape evaluate(const std::optional<Extent>& extent, TableCache& cache, Shape base, std::string_view what);
    Shape turned_input();
    bool only_moves_samples(const Shape& output);
    void begin_frame(const Shape& output);
    Shape shape_of_pass(size_t n, const Shape& output);
    bool reads_own_pixels(const Shape& output, const jit::Limits& limits = {});

    // instance_variants.cpp
    void choose_spaces(const Shape& output, const RunOptions& options);
    Layout layout_of(const Shape& shape, bool is_outside, const RunOptions& options) const;
    Reading reading_of(uint32_t texture, const RunOptions& options) const;
    void choose_variant(const Effect::Pass& pass, const Shape& target, const RunOptions& options);

    // instance_planes.cpp
    bool works_by_plane(const Shape& output);
    void perform_by_plane(const MutableImageView& output, const Task& task);
    void convert(size_t n, const ImageView& from, const MutableImageView& to, const Task& task);

    // instance.cpp
    void perform(const MutableImageView& output, const Task& task);
    MutableImageView target_of(size_t n, const MutableImageView& output);
    void draw(const Effect::Pass& pass, Painter& painter, const Task& task);
    bool paint_on_host(const Effect::Pass& pass, Painter& painter, const Task& task);
    void move_to(Device* device);
    static jit::Limits limits_of(const RunOptions& options) {
        return {options.max_iterations, &options.stop, options.deadline};
    }
    void remember(const ImageView& output);

    std::shared_ptr<const Effect> effect_;
    std::vector<uint32_t> words_;
    std::vector<bool> is_set_;         ///< by uniform: the caller's value wins over the host's
    std::vector<bool> follows_clock_;  ///< by word
    std::vector<Size> sizes_;          ///< by texture
    Moment now_;
    std::vector<TextureState> textures_;
    std::vector<PassState> passes_;
    TableCache orientation_;
    TableCache keeps_siting_;
    std::vector<Surface> earlier_inputs_;  ///< the latest first
    Surface earlier_output_;
    Device* device_ = nullptr;  ///< where every surface lies
    Surface stand_in_;          ///< for an output that lies elsewhere

    Coding seen_;                  ///< what the shader's numbers mean
    bool repeats_chroma_ = false;  ///< of pictures that are laid out as the input
    Variant variant_;
    std::vector<jit::Plane> sources_;
    Workers workers_;
    Mapper mapper_;

    bool is_one_plane_ = false;
    std::vector<std::unique_ptr<Instance>> by_plane_;
    std::array<std::unique_ptr<Instance>, 2> converters_;  ///< to plain planes, and from them
    std::array<Surface, 2> converted_;
};

}  // namespace shd
