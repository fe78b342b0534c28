#pragma once

#include "shdc/resident.h"
#include "shdc/scripts.h"

namespace shd::command {

/// Shaders that each read the result of the one before, with the request's parameters and textures.
class Chain {
public:
    struct Link {
        Shader shader;
        Bindings bindings;
        Resident result;  ///< the last link's is the caller's to keep
        Alpha alpha = Alpha::Auto;
    };

    /// A `-p` or a `-t`.
    struct Assignment {
        std::string name;
        std::string text{};
        std::unique_ptr<media::Source> source{};
        media::Frame frame{};
        media::Frame next{};
        std::optional<Resident> resident{};
        ImageView picture{};  ///< the frame, where the back end reads it
        bool has_next = false;
        bool is_taken = false;
        std::vector<std::string> refusals{};
    };

    /// Videos among the textures run at `rate` unless they have their own.
    Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> shaders,
          media::Ratio rate = {});

    std::span<Link> links() { return links_; }
    std::span<const Assignment> assignments() const { return assignments_; }
    /// What a link's shader calls it, unless it is for another. A plain name goes to every shader that has it.
    std::optional<std::string_view> name_within(size_t link, const Assignment& assignment) const;

    /// Fresh bindings for a compilation of a link's script.
    Bindings bind(size_t link, const Shader& shader);

    /// Gives each link its input, and returns the shape that the last one would give its output.
    Shape connect(const std::optional<ImageView>& input);

    /// The number of frames in the output, if known. Transitions take that long.
    void set_length(std::optional<int64_t> frames);

    void run(int64_t frame, double seconds, const MutableImageView& output);

    /// Whether the chain leaves anything see-through in this input, or in a picture of every colour.
    bool makes_transparency(const std::optional<ImageView>& input);

private:
    void add_texture(const std::string& name, const std::string& path);
    void complete_textures(const Script& script, const Reflection& shader);
    void assign(Assignment& assignment, size_t link, Bindings& bindings);
    void advance_textures(double seconds);
    void set_progress(double progress);
    bool hands_on_alpha(size_t link) const;
    bool repeats_chroma(const Shape& output);
    void draw(int64_t frame, double seconds, const MutableImageView& output);

    const Request& request_;
    std::span<const Script> scripts_;
    media::Ratio rate_;
    std::vector<Assignment> assignments_;
    std::vector<Link> links_;
    std::optional<Shape> input_;
    /// The parameters that run from 0 to 1, each with its link, and the number of frames in which they do.
    std::vector<std::pair<size_t, const Parameter*>> progress_;
    int64_t length_ = 1;
};

std::vector<Shader> compile_and_report(std::span<const Script> scripts);

Image converted(const ImageView& picture, Format format);

/// The first frame of the request's input, or else a made-up one for commands that only look at code.
media::Frame sample_input(const Request& request);

/// What the chain gives, in the format that the request asks for.
Shape requested_shape(const Request& request, Shape natural);

}  // namespace shd::command
