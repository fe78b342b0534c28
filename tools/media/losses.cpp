#include "media/losses.h"

#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <set>

#include "media/failure.h"
#include "media/sequences.h"

namespace shd::media {
namespace {

/// "a, b and c"
std::string enumerated(const std::vector<Extra>& extras) {
    std::vector<std::string_view> names;
    for (const Extra& extra : extras)
        if (std::count(names.begin(), names.end(), extra.name) == 0) names.emplace_back(extra.name);
    return fmt::format("{}{}{}", fmt::join(names.begin(), names.end() - 1, ", "), names.size() > 1 ? " and " : "",
                       names.back());
}

/// One file can have many names, so its device and its number there stand for it.
std::set<std::pair<dev_t, ino_t>> identities_of(const std::string& path) {
    std::set<std::pair<dev_t, ino_t>> identities;
    for (const std::string& file : files_named(path))
        if (struct stat status{}; stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode))
            identities.emplace(status.st_dev, status.st_ino);
    return identities;
}

}  // namespace

std::vector<Extra> Capacity::excess(const Metadata& metadata, const Tags& tags) const {
    std::vector<Extra> lost;
    const auto check = [&](bool is_there, bool has_place, const std::string& name) {
        if (is_there && !has_place) lost.push_back({name});
    };
    check(!metadata.profile.empty(), profile, "the ICC colour profile");
    check(metadata.has_unusual_colours(), colour_tags, "the tags for colour primaries and transfer");
    check(metadata.display || metadata.light_levels, light_levels, "the HDR mastering data");
    check(metadata.dpi != 0, dpi, "the dpi");
    check(tags.pixel_aspect[0] != tags.pixel_aspect[1], pixel_aspect, "the pixel aspect");
    check(tags.scan != Scan::Progressive, field_order, "the field order");
    check(!metadata.exif.empty(), exif, "the EXIF data");
    check(!metadata.xmp.empty(), exif, "the XMP data");
    check(!metadata.iptc.empty(), iptc, "the IPTC data");
    check(!metadata.comment.empty(), comment, "the comment");
    for (const NativeRecord& record : metadata.native) check(!record.name.empty(), record.type == native, record.name);
    return lost;
}

Losses::Losses(const std::optional<std::string>& input, const std::string& output)
    : output_(output == "-" ? "the output" : output) {
    if (!input || output == "-") return;
    const auto inputs = identities_of(*input == "-" ? "/dev/stdin" : *input);
    replaces_input_ =
        std::ranges::any_of(identities_of(output), [&](const auto& file) { return inputs.contains(file); });
}

void Losses::report(const std::vector<Extra>& extras, std::string_view verb) const {
    if (extras.empty()) return;
    std::vector<Extra> content;
    std::copy_if(extras.begin(), extras.end(), std::back_inserter(content), std::mem_fn(&Extra::is_content));
    if (replaces_input_ && !content.empty())
        throw Misuse("{} is the input, and would lose {}; write to another file", output_, enumerated(content));
    tell("warning", "{} {} {}", output_, verb, enumerated(extras));
}

}  // namespace shd::media
