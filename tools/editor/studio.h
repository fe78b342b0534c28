#pragma once

#include "editor/facts.h"

namespace shd::editor {

/// Answers what a page asks about a scene. One thread at a time may use it.
class Studio {
public:
    struct Preview {
        Json facts;
        std::shared_ptr<const Image> output{};  ///< none if the shader is at fault, which the facts then say
    };

    Studio(const command::Request& request, Document& document, Pictures& pictures)
        : request_(request), document_(document), pictures_(pictures) {}

    Preview preview(const Scene& scene, const std::stop_token& stop);
    /// The input at a frame, in 8-bit RGBA.
    Image input(int64_t frame);

    /// The values of a pixel, neither clamped nor rounded to 8 bits.
    Json probe_input(int64_t frame, std::array<int, 2> at);
    Json probe_output(const Scene& scene, std::array<int, 2> at, const std::stop_token& stop);
    std::string listing(const Scene& scene, Stage stage);
    /// The time that each stage takes for the output.
    Json profile(Scene scene, const std::stop_token& stop);
    std::string png(const Scene& scene);

private:
    struct Compiled {
        std::string text;
        std::string includes_revision;
        bool adds_lut = false;
        Document::Compiled shaders;
        double milliseconds = 0;
        bool is_prepared = false;
    };

    struct Floats {
        Scene scene;
        int pictures_revision = 0;
        Image picture;
    };

    Compiled& compile(const std::string& text);
    Shot connected(const Scene& scene);
    void draw(const Scene& scene, const std::stop_token& stop, Preview& preview);
    void report(const Error& error, Json& problems) const;
    std::string rule_for_text() const;
    RunOptions limited(const std::stop_token& stop) const;

    const command::Request& request_;
    Document& document_;
    Pictures& pictures_;
    std::optional<Compiled> compiled_;
    std::optional<Floats> floats_;
};

}  // namespace shd::editor
