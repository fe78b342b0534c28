#include "hosts/package.h"

#include <algorithm>
#include <cfloat>

namespace shd {

syntax::Excerpt Unpacker::own(std::string_view glsl) const {
    diagnostics.use_budget({file}, glsl.size() / 8);
    return {sources.add_file("<host>", glsl)};
}

std::string Unpacker::identifier(std::string_view name, syntax::Location at) const {
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    const auto may_follow = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
    if (name.empty() || name.size() > limits::name_length || !is_letter(name[0]) ||
        !std::ranges::all_of(name, may_follow))
        diagnostics.stop(at, "'{}' cannot be a name in GLSL", name.substr(0, limits::name_length));
    return std::string(name);
}

std::string float_text(double number) { return fmt::format("({:.9e})", std::clamp<double>(number, -FLT_MAX, FLT_MAX)); }

double mean_frame_time(const StreamTime& clock) {
    return clock.frame > 0 ? clock.seconds / static_cast<double>(clock.frame) : 1.0 / 60;
}

}  // namespace shd
