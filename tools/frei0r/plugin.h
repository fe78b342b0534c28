#pragma once

extern "C" {
#include <frei0r.h>
}

#include <mutex>

#include "frei0r/controls.h"
#include "frei0r/recipe.h"

namespace shd::frei0r {

/// The recipe at the end of this shared object, compiled.
struct Plugin {
    static const Plugin& get();

    Recipe recipe;
    Shader shader;
    std::vector<Control> controls = controls_of(shader.reflection());
    std::vector<std::string> explanations{};
};

/// One use of the plug-in. Its functions throw `Error`.
class Use {
public:
    Use(const Plugin& plugin, const Shape& shape);

    void set(const Control& control, f0r_param_t value);
    void get(const Control& control, f0r_param_t value);
    void update(double seconds, const uint32_t* input, const uint32_t* second_input, uint32_t* output);

    /// MLT can call one instance from several threads.
    std::mutex mutex;
    std::string last_complaint;

private:
    const Plugin& plugin_;
    Shape shape_;
    Bindings bindings_;
    int64_t frame_ = 0;
    std::string text_;  ///< the latest that the host asked for
};

}  // namespace shd::frei0r
