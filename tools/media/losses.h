#pragma once

#include "media/metadata.h"
#include "shd/image.hpp"

namespace shd::media {

/// Something in a file besides the frames that we read and their metadata.
struct Extra {
    std::string name{};        ///< such as "the aac sound"
    bool is_content = false;   ///< a page, a frame, a layer or a track, and not a remark on them
    bool is_metadata = false;  ///< which `--strip` drops
};

/// What a type of file has a place for.
struct Capacity {
    bool profile = false;
    bool colour_tags = false;
    bool light_levels = false;  ///< and the mastering display
    bool dpi = false;
    bool pixel_aspect = false;
    bool field_order = false;
    bool exif = false;  ///< and XMP
    bool iptc = false;
    bool comment = false;
    NativeRecord::Type native = NativeRecord::None;

    /// Those parts of a frame's metadata and tags that it has no place for.
    std::vector<Extra> excess(const Metadata& metadata, const Tags& tags) const;
};

/// All that does not reach the output passes through here, so that the user hears of it.
class Losses {
public:
    Losses() = default;
    /// Either may be "-".
    Losses(const std::optional<std::string>& input, const std::string& output);

    /// Warns, unless content would be lost from the input's only copy: that is a `Misuse`.
    void cannot_hold(const std::vector<Extra>& extras) const { report(extras, "cannot hold"); }
    void cannot_hold(const std::string& name) const { cannot_hold({Extra{name}}); }
    /// Likewise, for what we do not read.
    void leave_out(const std::vector<Extra>& extras) const { report(extras, "is written without"); }

    const std::string& output() const { return output_; }
    bool replaces_input() const { return replaces_input_; }

private:
    void report(const std::vector<Extra>& extras, std::string_view verb) const;

    std::string output_;
    bool replaces_input_ = false;
};

}  // namespace shd::media
