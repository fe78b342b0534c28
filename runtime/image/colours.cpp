#include "image/colours.h"

#include <algorithm>

#include "base/fault.h"

namespace shd {
namespace {

/// ITU-R BT.2408 puts the white of paper and of SDR video at so many nits.
constexpr float white_nits = 203;
constexpr float usual_peak_nits = 1000;

template <class Tag> using TagName = std::pair<std::string_view, Tag>;

// clang-format off
constexpr auto transfer_names = std::to_array<TagName<Transfer>>({
    {"bt709", Transfer::Bt709}, {"709", Transfer::Bt709}, {"smpte170m", Transfer::Smpte170m}, {"601", Transfer::Smpte170m},
    {"gamma22", Transfer::Gamma22}, {"bt470m", Transfer::Gamma22}, {"gamma28", Transfer::Gamma28}, {"bt470bg", Transfer::Gamma28},
    {"smpte240m", Transfer::Smpte240m}, {"linear", Transfer::Linear}, {"srgb", Transfer::Srgb}, {"iec61966-2-1", Transfer::Srgb},
    {"bt2020-10", Transfer::Bt2020Ten}, {"2020", Transfer::Bt2020Ten}, {"bt2020-12", Transfer::Bt2020Twelve},
    {"pq", Transfer::Pq}, {"smpte2084", Transfer::Pq}, {"hlg", Transfer::Hlg}, {"arib-std-b67", Transfer::Hlg}});

constexpr auto primaries_names = std::to_array<TagName<Primaries>>({
    {"bt709", Primaries::Bt709}, {"709", Primaries::Bt709}, {"srgb", Primaries::Bt709}, {"bt470m", Primaries::Bt470m},
    {"bt470bg", Primaries::Bt470bg}, {"smpte170m", Primaries::Smpte170m}, {"601", Primaries::Smpte170m},
    {"smpte240m", Primaries::Smpte240m}, {"bt2020", Primaries::Bt2020}, {"2020", Primaries::Bt2020},
    {"smpte431", Primaries::DciP3}, {"smpte432", Primaries::DisplayP3}, {"p3", Primaries::DisplayP3}});
// clang-format on

template <class Tag, size_t count>
std::optional<Tag> tag_named(const std::array<TagName<Tag>, count>& names, std::string_view name) {
    const auto* const found = std::ranges::find(names, name, &TagName<Tag>::first);
    return found != names.end() ? std::optional(found->second) : std::nullopt;
}

/// The names are literals, so they end with a NUL.
template <class Tag, size_t count> const char* first_name(const std::array<TagName<Tag>, count>& names, Tag tag) {
    const auto* const found = std::ranges::find(names, tag, &TagName<Tag>::second);
    return found != names.end() ? found->first.data() : nullptr;
}

/// Cameras' curves differ a little, but all these are shown as BT.1886 says.
Transfer curve_of(Transfer transfer) {
    constexpr std::array like_bt709{Transfer::Smpte170m, Transfer::Smpte240m, Transfer::Bt2020Ten,
                                    Transfer::Bt2020Twelve};
    return std::ranges::count(like_bt709, transfer) > 0 ? Transfer::Bt709 : transfer;
}

}  // namespace

std::optional<Transfer> transfer_named(std::string_view name) { return tag_named(transfer_names, name); }
std::optional<Primaries> primaries_named(std::string_view name) { return tag_named(primaries_names, name); }

const char* name_of(Transfer transfer) { return first_name(transfer_names, transfer); }
const char* name_of(Primaries primaries) { return first_name(primaries_names, primaries); }

ColourSpace colours_of(const Shape& shape) {
    const bool is_yuv = traits_of(shape.format).model == Traits::Yuv;
    ColourSpace colours =
        amended({is_yuv ? Transfer::Bt709 : Transfer::Srgb,
                 is_yuv && shape.tags.matrix == Matrix::Bt2020 ? Primaries::Bt2020 : Primaries::Bt709},
                shape.tags.colours);
    colours.peak = shape.tags.colours.peak;
    return colours;
}

ColourSpace amended(ColourSpace base, const ColourSpace& said) {
    if (said.primaries != Primaries::Unspecified) base.primaries = said.primaries;
    if (said.transfer == Transfer::Unspecified || said.transfer == base.transfer) return base;
    return {said.transfer, base.primaries, said.peak};
}

bool are_alike(const ColourSpace& a, const ColourSpace& b) {
    return curve_of(a.transfer) == curve_of(b.transfer) && a.primaries == b.primaries;
}

void check_convertible(const ColourSpace& colours) {
    if (name_of(colours.transfer) == nullptr)
        reject("the transfer that ITU-T H.273 numbers {} cannot be converted", static_cast<int>(colours.transfer));
    if (name_of(colours.primaries) == nullptr)
        reject("the primaries that ITU-T H.273 numbers {} cannot be converted", static_cast<int>(colours.primaries));
}

double peak_of(const ColourSpace& colours) {
    const bool is_absolute = colours.transfer == Transfer::Pq || colours.transfer == Transfer::Linear;
    if (!is_absolute && colours.transfer != Transfer::Hlg) return 1;
    return (is_absolute && colours.peak > 0 ? colours.peak : usual_peak_nits) / white_nits;
}

ColourSpace as_light(const ColourSpace& colours, Primaries primaries) {
    return {Transfer::Linear, primaries, static_cast<float>(peak_of(colours)) * white_nits};
}

Tags recoloured(Tags tags, const ColourSpace& said) {
    if (said.primaries == Primaries::Bt2020) tags.matrix = Matrix::Bt2020;
    else if (said.primaries != Primaries::Unspecified && tags.matrix == Matrix::Bt2020) tags.matrix = Matrix::Bt709;
    tags.colours = amended(tags.colours, said);
    return tags;
}

}  // namespace shd
