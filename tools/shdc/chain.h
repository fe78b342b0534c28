#pragma once

#include "shdc/scripts.h"

namespace shd::command {

/// Shaders that each read the result of the one before, with the request's parameters and textures.
class Chain {
public:
    struct Link {
        Shader shader;
        Bindings bindings;
        Image result{};
    };

    Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> shaders);

    std::span<Link> links() { return links_; }
    /// Fresh bindings for a compilation of a link's script.
    Bindings bind(size_t link, const Shader& shader);

    /// Gives each link its input and the room for its result. The last one's has `format`.
    void connect(const Image* input, Format format);
    const Image& run(int64_t frame, double seconds);

private:
    /// A `-p` or a `-t`.
    struct Assignment {
        std::string name;
        std::string text{};
        std::optional<Image> picture{};
        bool is_taken = false;
        std::vector<std::string> refusals{};
    };

    void add_texture(const std::string& name, const std::string& path);
    void complete_textures(const Script& script, const Reflection& shader);

    const Request& request_;
    std::span<const Script> scripts_;
    std::vector<Assignment> assignments_;
    std::vector<Link> links_;
};

std::vector<Shader> compile_and_report(std::span<const Script> scripts);

/// The first frame of the request's input, or else a made-up one for commands that only look at code.
Image sample_input(const Request& request);

}  // namespace shd::command
