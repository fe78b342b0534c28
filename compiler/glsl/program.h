#pragma once

#include <string>
#include <vector>

#include "syntax/source.h"

/// GLSL, as one superset of its versions: the rules of 4.50, with the older built-ins, and the newer keywords as names.
namespace shd::glsl {

/// The name of an entry that a host writes, to call the user's.
constexpr const char* host_entry = "shd_main";

/// What OpenGL would compile as one shader. Only its uniforms are known to others.
struct Unit {
    enum Stage : uint8_t { Fragment, Vertex };

    /// One after another, with macros that carry over.
    std::vector<syntax::Excerpt> texts;
    /// A fragment shader with one is a pass, with the vertex shader that stands before it, if one does.
    std::string entry{};
    Stage stage = Fragment;
    std::string name{};  ///< of the pass
};

/// What a host makes of a file.
struct Program {
    std::string prelude{};  ///< HLSL, which can say all about a texture or a sampler
    std::vector<Unit> units{};
    bool y_is_up = true;
};

}  // namespace shd::glsl
