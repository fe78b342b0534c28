#pragma once

#include "editor/pictures.h"

namespace shd::editor {

/// What a page shows. Each request brings all of it, so that pages do not disturb each other.
struct Scene {
    std::string text;
    command::Request::Assignments values;  ///< as `-p` takes them, by `name_in_link`
    int64_t frame = 0;
    std::string target;  ///< as `Capture` has it; empty for the output

    bool operator==(const Scene&) const = default;
};

/// A scene's frame, set up as `shdc run` would have it. Its arguments must outlive it.
class Shot {
public:
    Shot(const command::Request& request, const Document::Compiled& shaders, Pictures& pictures, const Scene& scene);

    /// Why the value of a parameter was not taken, if it was not.
    std::optional<std::string> refusal_of(const std::string& name) const;
    Result<std::vector<double>> value_of(const std::string& name) const { return bindings_.get(name); }

    /// Binds the pictures. It must come before the calls below.
    void connect();
    /// Whether it only approximates a run, as that would have drawn more frames first.
    bool lacks_history() const;
    /// The frame that it draws first.
    int64_t first_frame() const;
    std::array<int, 2> pixel_aspect() const;
    bool is_opaque(const RunOptions& options);
    void prepare(const RunOptions& options);
    std::string dump(Stage stage, const RunOptions& options);

    /// The scene's target.
    Image draw(Format format, const RunOptions& given);
    /// What the last frame of that took.
    double milliseconds() const { return milliseconds_; }

private:
    void go_to(int64_t frame);
    void set_progress();
    void bind(const std::string& name, Clip& clip, int64_t frame, double seconds);
    bool settles() const;

    const command::Request& request_;
    const Document::Compiled& shaders_;
    Pictures& pictures_;
    const Scene& scene_;
    Bindings bindings_;
    std::map<std::string, std::string> refusals_;
    std::vector<Clip::Frame> frames_;  ///< that the bindings point to
    int64_t frame_;
    Shape shape_;
    double milliseconds_ = 0;
};

template <class Action> double milliseconds_of(Action action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace shd::editor
