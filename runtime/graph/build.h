#pragma once

#include "compile/chain.h"
#include "graph/oracle.h"

namespace shd::graph {

/// All that a graph depends on, besides its chain and its oracle.
struct Settings {
    Shape output;
    std::optional<Filter> filter{};
    std::optional<Address> address{};
    std::optional<Filter> chroma{};
    Alpha alpha = Alpha::Auto;
    bool counts_transparency = false;
    bool dithers = false;
    std::string captured{};  ///< as `Capture::target`
    /// The graph is to hold for all frames, and is only asked about. Whatever changes with time is an `argument`.
    bool is_timeless = false;
    /// Such a graph still has only one side of each transition that cuts from one picture to another.
    bool is_after_cuts = false;

    bool operator==(const Settings&) const = default;
};

/// A stage for each pass of each link, or of each of its planes, and for each step of packing chroma.
Graph build(const Chain& chain, const Settings& settings, Oracle& oracle);

/// The one stage of a function, for blocks of values that have the shape of the settings' output.
Graph build_function(const Chain& function, const Settings& settings, Oracle& oracle);

}  // namespace shd::graph
