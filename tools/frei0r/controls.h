#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shd/shd.hpp"

namespace shd::frei0r {

/// A parameter of a shader, or a part of one, as one of frei0r's.
struct Control {
    /// Numbered as frei0r's types are.
    enum Kind : uint8_t { Switch = 0, Number = 1, Colour = 2, Text = 4 };

    const Parameter* parameter;
    Kind kind;
    std::string name;
    size_t component = 0;  ///< of a number

    /// A number with a range goes through frei0r as 0 to 1.
    bool is_scaled() const {
        return kind == Number && !parameter->is_colour && parameter->minimum && parameter->maximum > parameter->minimum;
    }

    std::string explanation() const {
        const std::string& label = parameter->label.empty() ? parameter->name : parameter->label;
        std::vector<std::string_view> choices;
        for (const Parameter::Choice& choice : parameter->choices) choices.push_back(choice.name);
        if (!choices.empty()) return fmt::format("{}: {}", label, fmt::join(choices, ", "));
        if (kind == Text)
            return fmt::format("{}: {} numbers with commas between them", label, parameter->default_value.size());
        if (!is_scaled() || (parameter->minimum == 0 && parameter->maximum == 1)) return label;
        return fmt::format("{}: 0 is {:g} and 1 is {:g}", label, *parameter->minimum, *parameter->maximum);
    }
};

/// MLT has no positions, so a vector is a number for each component.
inline std::vector<Control> controls_of(const Reflection& shader) {
    std::vector<Control> controls;
    for (const Parameter& parameter : shader.parameters) {
        const size_t size = parameter.default_value.size();
        const auto add = [&](Control::Kind kind, const std::string& suffix = "", size_t component = 0) {
            controls.push_back({&parameter, kind, parameter.name + suffix, component});
        };
        if (parameter.type == "bool") {
            add(Control::Switch);
        } else if (!parameter.choices.empty() || size > 4) {
            add(Control::Text);
        } else if (parameter.is_colour && size >= 3) {
            add(Control::Colour);
            if (size == 4) add(Control::Number, ".a", 3);
        } else {
            for (size_t n = 0; n < size; ++n) add(Control::Number, size == 1 ? "" : std::string{'.', "xyzw"[n]}, n);
        }
    }
    return controls;
}

}  // namespace shd::frei0r
