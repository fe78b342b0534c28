#pragma once

#include "media/ffmpeg/tags.h"

/// The boxes of MP4 and QuickTime that FFmpeg does not read or does not write.
namespace shd::media::av {

inline bool has_boxes(const AVFormatContext& input) {
    return std::string_view(input.iformat->name).starts_with("mov,");
}

/// Whether the file ends within a box. Other things may follow the last, such as an ID3 tag.
bool ends_within_box(const std::string& path);

/// Gives each track that has a name the tag "title", from which muxers write it.
void read_track_names(const std::string& path, AVFormatContext& input);

/// Records about the whole file. Each is empty if there is none.
struct BoxedRecords {
    std::string xmp;
    std::string windows_tags;

    std::vector<Extra> extras() const;
};
BoxedRecords boxed_records(const Demuxer& input);

/// Adds these to a finished file, which must end with its header. `tags` may have any names.
void add_boxes(const std::string& path, const AVOutputFormat& container, const BoxedRecords& records,
               const TagList& tags);

}  // namespace shd::media::av
