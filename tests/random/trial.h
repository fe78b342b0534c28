#pragma once

#include "exec/stream.h"
#include "random/generator.h"
#include "random/pictures.h"

namespace shd::test {

/// All that one seed decides: a shader, its pictures, and its options.
class Trial {
public:
    explicit Trial(uint32_t seed);

    const RandomShader& shader() const { return shader_; }
    const Shape& target() const { return target_; }
    std::string describe() const;

    /// The last frame, with the padding of its rows. Every plane touches a guard page at `edge`.
    std::vector<std::byte> run(Way way, GuardedImage::Edge edge, int threads);
    /// The last frame, without padding.
    Image draw(Way way, Format format);
    std::string listing(Way way);

private:
    /// The same pixels, against the guard page at each end.
    using Picture = std::array<GuardedImage, 2>;

    Shape any_shape(int width, int height);
    Shape any_target();
    Shape any_input_shape();
    Picture any_picture(const Shape& shape);
    std::unique_ptr<Stream> stream_for(Way way, GuardedImage::Edge edge);
    void draw_frames(Way way, GuardedImage::Edge edge, const MutableImageView& output, const RunOptions& options);

    Dice dice_;
    RandomShader shader_ = random_shader(dice_);
    /// One format and whole cache lines, which some fast paths need.
    bool is_tidy_ = dice_.one_in(shader_.is_small ? 3 : 8);
    /// Enough for our own threads to share.
    bool is_large_ = shader_.is_small && dice_.one_in(100);
    bool has_second_frame_ = dice_.one_in(6);
    Shape target_ = any_target();
    Picture output_ = any_picture(target_);
    Picture input_ = any_picture(any_input_shape());
    Picture other_ = any_picture(any_shape(5, 3));
    CompileOptions compilation_;
    RunOptions options_{.threads = 1};
    std::array<std::shared_ptr<const Compiled>, 3> compiled_;  ///< by level
};

}  // namespace shd::test
