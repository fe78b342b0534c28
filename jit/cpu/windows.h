#pragma once

#include <optional>

#include "cpu/access.h"

/// Where in a row a vector must be loaded, so that a permute of it serves some columns.
namespace shd::jit::cpu {

/// The columns that a planned load reads for some neighbouring pixels. Those past the end of the row repeat the last.
struct StepColumns {
    std::span<const uint32_t> table;
    uint32_t first = 0;
    uint32_t count = 0;

    uint32_t operator[](uint32_t n) const { return table[std::min<size_t>(first + n, table.size() - 1)]; }

    bool are_consecutive() const;
};

/// The lanes that a byte shuffle can mix. They are a quarter of the widest vector.
constexpr uint32_t quarter_lanes = 4;

struct WindowPlace {
    uint32_t start = 0;  ///< in elements
    /// For `Access::Quarters`: the word of the window at which each quarter's 16 bytes start.
    std::array<uint32_t, 4> words{};
};

/// The columns that one vector of pixels reads, through one load or several.
class Footprint {
public:
    Footprint() = default;
    explicit Footprint(const StepColumns& columns) { add(columns); }

    void add(const StepColumns& columns);
    /// None if no window of this access holds them all and stays within the row.
    std::optional<WindowPlace> place(Access access, const Plane& plane) const;

private:
    std::array<Span, 4> quarters_{};
    uint32_t lanes_ = 0;
};

}  // namespace shd::jit::cpu
