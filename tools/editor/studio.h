#pragma once

#include "editor/clip.h"
#include "editor/document.h"
#include "shdc/describe.h"

namespace shd::editor {

/// What a page shows. Each request brings all of it, so that pages do not disturb each other.
struct Scene {
    std::string text;
    command::Request::Assignments values;  ///< as `-p` takes them
    int64_t frame = 0;

    bool operator==(const Scene&) const = default;
};

/// Draws scenes with the pictures that it holds. One thread at a time may use it.
class Studio {
public:
    struct Preview {
        command::Json facts;
        std::shared_ptr<const Image> output{};  ///< none if the shader is at fault, which the facts then say
    };

    Studio(const command::Request& request, Document& document, const std::string& input);

    /// Replaces a texture, or for an empty name the input.
    void set_picture(const std::string& texture, Clip picture);

    Preview preview(const Scene& scene, const std::stop_token& stop);
    /// The input at a frame, in 8-bit RGBA.
    Image input(int64_t frame);

    /// The unclamped input and output at these pixels of each.
    command::Json probe(const Scene& scene, std::array<int, 2> in, std::array<int, 2> out, const std::stop_token& stop);
    std::string listing(const Scene& scene, Stage stage);
    std::string png(const Scene& scene);

private:
    struct Compiled {
        std::string text;
        std::string includes_revision;
        Document::Compiled shaders;
        double milliseconds = 0;
        bool is_prepared = false;
    };

    /// Bindings, and the frames that they point to.
    struct Shot {
        Shader shader;
        Bindings bindings;
        std::vector<Clip::Frame> frames{};
        std::map<std::string, std::string> files{};  ///< of the textures that it took
        Shape shape{};
    };

    Shader compile(const std::string& text);
    Shot set_up(const Shader& shader, const Scene& scene);
    void go_to(int64_t frame, Shot& shot);
    /// Returns the milliseconds that the frame took.
    double draw(int64_t frame, Shot& shot, Image& target, const RunOptions& options);
    RunOptions limited(const std::stop_token& stop) const;
    command::Json describe_input(int64_t frame);

    const command::Request& request_;
    Document& document_;
    Clip input_;
    std::vector<std::pair<std::string, Clip>> textures_;
    std::map<std::string, Clip> suggested_;  ///< by path
    int pictures_set_ = 0;

    std::optional<Compiled> compiled_;
    std::optional<std::pair<Scene, Image>> floats_;
};

}  // namespace shd::editor
