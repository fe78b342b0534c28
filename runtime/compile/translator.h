#pragma once

#include "front_end.h"
#include "hosts/host.h"

namespace shd {

/// Finds whose conventions a source follows, and runs the front end as that host wants it.
class Translator {
public:
    /// `options` must outlast it.
    explicit Translator(const CompileOptions& options, bool seeks_cursor = false);

    /// Throws as the front end does. `function` is as an `Effect` takes it.
    semantics::Module translate(std::string_view source, const Occasion& occasion, bool may_relax,
                                const semantics::Signature* function);

    FrontEnd& front_end() { return *front_end_; }

    Host host;
    std::string evidence;
    /// The host's amendments to the native layout.
    std::function<void(LayoutBuilder&)> bind;

private:
    const syntax::Tokens* recognise(std::string_view source);
    semantics::Module translate_glsl(std::string_view source, const Occasion& occasion, bool may_relax);

    const CompileOptions& options_;
    bool seeks_cursor_;
    std::optional<FrontEnd> front_end_;
};

std::vector<Completion> completions_at(std::string_view source, size_t offset, const CompileOptions& options);

}  // namespace shd
