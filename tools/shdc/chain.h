#pragma once

#include "shdc/resident.h"
#include "shdc/scripts.h"

namespace shd::command {

/// The request's shaders as one, with its parameters and textures.
class Chain {
public:
    /// A `-p`, a `-t`, or a setting of one link.
    struct Assignment {
        std::string name;
        std::string text;  ///< for a texture, the path
        std::shared_ptr<media::Source> source{};
        media::Frame frame{};
        media::Frame next{};
        std::optional<Resident> resident{};
        ImageView picture{};  ///< the frame, where the back end reads it
        bool has_next = false;
    };

    /// Videos among the textures run at `rate` unless they have their own.
    Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> links,
          media::Ratio rate = {});
    /// For another input. It shares the model's code and its still textures.
    Chain(const Request& request, const Chain& model, media::Ratio rate);

    const Shader& shader() const { return shader_; }
    Bindings& bindings() { return bindings_; }
    std::span<const Assignment> assignments() const { return assignments_; }

    /// Fresh bindings for another compilation of the scripts.
    Bindings bind(const Shader& shader) const;

    /// Sets the input, and returns the shape that the chain gives its output.
    Shape connect(const std::optional<ImageView>& input, const std::optional<ImageView>& next = {});
    /// Whether a change of height would mix the fields of interlaced video.
    bool mixes_fields() const;

    /// The number of frames in the output, if known. Transitions take that long.
    void set_length(std::optional<int64_t> frames);
    bool reads_duration() const;

    void run(int64_t frame, double seconds, const MutableImageView& output, const RunOptions& options);
    /// How many frames it draws for each of the input, which must have been set.
    int fields();

    /// Whether every frame is sure to be opaque. Pictures are read with alpha whether they have any or not, so with
    /// `trusts_look` one that is opaque now counts as having none.
    bool is_opaque(const std::optional<ImageView>& input, bool trusts_look) const;

private:
    void add_texture(const std::string& name, const std::string& path);
    void add_source(const std::string& name, const std::string& path, std::unique_ptr<media::Source> source);
    void add_settings(size_t link, const Shader& shader);
    void complete_textures(size_t link, const Reflection& shader);
    bool is_assigned(size_t link, std::string_view name) const;
    void warn_of_mixed_ranges(const Shape& input, const Shape& output) const;
    void warn_of_occasion(const Shape& output);
    void advance_textures(double seconds);

    const Request& request_;
    std::span<const Script> scripts_;
    std::vector<Shader> links_;
    Shader shader_;
    Bindings bindings_;
    Shape latest_shape_;
    media::Ratio rate_;
    std::vector<Assignment> assignments_;
    /// The parameters that run from 0 to 1, and the number of frames in which they do.
    std::vector<std::string> progress_;
    int64_t length_ = 1;
    std::optional<int> alignment_;
};

/// A parameter's or a texture's name by the place of its link, which never changes.
std::string name_in_link(size_t link, std::string_view name);
/// For `shd_alignment`. The library goes by the input, and cannot know what the output will be.
int alignment_for(const media::OutputOptions& output, const Shape& input);

constexpr int frames_to_settle = 60;
/// Shows a shader the same input for a while, as a game that stands still would.
void settle(const Shader& shader, Bindings& bindings, const MutableImageView& output, const RunOptions& options);

bool reads_next_frame(const Shader& shader);
/// Whether a setting is a picture's path, and not a parameter's value.
bool names_texture(const Shader& shader, std::string_view name);
/// Whether it takes a value or a picture under this name.
bool has_name(const Shader& shader, std::string_view name);

Image converted(const ImageView& picture, Format format);

/// The first frame of the request's input, or else a made-up one for commands that only look at code.
media::Frame sample_input(const Request& request);

/// What the chain gives, in the format that the request asks for.
Shape requested_shape(const Request& request, Shape natural);

}  // namespace shd::command
