#pragma once

#include "compile/effect.h"

namespace shd {

/// Effects that each read the result of the one before. A single shader or function is a chain of one link.
struct Chain {
    explicit Chain(std::vector<std::shared_ptr<const Effect>> effects);

    /// For people: its name, and if that is not enough, its place from 1 too.
    std::string title_of(size_t link) const;
    /// The limit is on all the loops of a pixel together, so each gets a diagnostic.
    Error at_loops(Error error) const;

    /// `name` may start with a link's name or place, and a dot. Gives the rest if it is meant for this link.
    std::optional<std::string_view> name_within(size_t link, std::string_view name) const;

    /// The frame after the input is given as one more texture of the first link, with this number.
    uint32_t next_input() const { return static_cast<uint32_t>(links[0]->module.textures.size()); }

    struct Uniform {
        size_t link = 0;
        size_t number = 0;

        auto operator<=>(const Uniform&) const = default;
    };

    std::vector<std::shared_ptr<const Effect>> links;
    /// With several links, each name starts with a label and a dot.
    Reflection reflection;
    std::vector<Uniform> uniform_of_parameter;
};

}  // namespace shd
