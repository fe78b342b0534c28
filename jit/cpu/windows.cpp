#include "cpu/windows.h"

namespace shd::jit::cpu {

bool StepColumns::are_consecutive() const {
    if (first + count > table.size()) return false;
    uint32_t differences = 0;
    for (uint32_t n = 1; n < count; ++n) differences |= table[first + n] - table[first] - n;
    return differences == 0;
}

void Footprint::add(const StepColumns& columns) {
    lanes_ = columns.count;
    for (uint32_t n = 0; n < lanes_; n += quarter_lanes) {
        const auto [least, most] = std::minmax({columns[n], columns[n + 1], columns[n + 2], columns[n + 3]});
        quarters_[n / quarter_lanes] = quarters_[n / quarter_lanes].with({least, most + 1});
    }
}

std::optional<WindowPlace> Footprint::place(Access access, const Plane& plane) const {
    constexpr uint32_t word = sizeof(uint32_t);
    const uint32_t size = access == Access::Quarters ? lanes_ * word / plane.element : window_vectors(access) * lanes_;
    const Span all = quarters_[0].with(quarters_[1]).with(quarters_[2]).with(quarters_[3]);
    if (size > plane.width || all.size() > size) return std::nullopt;
    WindowPlace place{std::min(all.first, plane.width - size)};
    for (uint32_t n = 0; access == Access::Quarters && n < lanes_ / quarter_lanes; ++n) {
        place.words[n] = std::min((quarters_[n].first - place.start) * plane.element / word, lanes_ - quarter_lanes);
        if ((quarters_[n].end - place.start) * plane.element > (place.words[n] + quarter_lanes) * word)
            return std::nullopt;
    }
    return place;
}

}  // namespace shd::jit::cpu
