#pragma once

#include "glsl/program.h"
#include "hosts/binding_layout.h"
#include "syntax/preprocessor.h"

namespace shd {

/// A source that depends on the frame is first compiled, and reflected, for this one.
constexpr Shape nominal_frame{1920, 1080, Format::Rgba};

/// What a host may compile a source for.
struct Occasion {
    /// One of several that stand next to each other in a chain, with the values of its parameters.
    struct File {
        std::string name;
        const std::string* text = nullptr;
        std::vector<std::pair<std::string, double>> values{};

        bool operator==(const File&) const = default;
    };

    Shape frame = nominal_frame;
    /// These are for a host that joins its neighbours, and are empty the first time.
    Shape input{};
    std::vector<File> files{};

    bool operator==(const Occasion&) const = default;
};

/// A file of GLSL, as its host has taken it apart.
struct Package {
    glsl::Program program;
    /// Amends the native layout.
    std::function<void(LayoutBuilder& builder)> bind;
};

/// What a host has to take a file apart with.
struct Unpacker {
    syntax::Sources& sources;
    syntax::Diagnostics& diagnostics;
    const syntax::IncludeHandler& include;
    const CompileOptions& options;
    const Occasion& occasion;
    uint32_t file = 0;

    const std::string& text() const { return sources.file(file).text; }
    /// Text that the host adds to the user's. Of the user's own, it may hold only names that `identifier` has passed.
    syntax::Excerpt own(std::string_view glsl) const;
    /// Stops the compilation unless `name` is one.
    std::string identifier(std::string_view name, syntax::Location at) const;
};

/// As a float of GLSL.
std::string float_text(double number);

/// Of the frames so far, in seconds.
double mean_frame_time(const StreamTime& clock);

}  // namespace shd
