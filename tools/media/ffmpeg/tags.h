#pragma once

#include "media/ffmpeg/demuxer.h"

/// A container's tags, such as its title, and its chapters.
namespace shd::media::av {

/// Empty if there is none.
std::string tag_of(const AVDictionary* tags, const char* key);

/// Leaves out those that describe the encoding. With `strips`, keeps only the language.
void copy_tags(const AVDictionary* from, AVDictionary*& to, bool strips);
/// Those of the file and of the video, for an output that starts at this frame, and has so many for each of the
/// input's.
void copy_tags(const Demuxer& input, AVFormatContext& output, int64_t first_frame, int fields, bool strips);
/// Those between two times of the input's clock, in seconds.
void copy_chapters(const AVFormatContext& input, AVFormatContext& output, double origin, double end);

using TagList = std::vector<std::pair<std::string, std::string>>;
/// Those of the file and of its tracks. Ask a muxer before it writes, since it renames them and adds its own.
TagList all_tags(const AVFormatContext& file);
/// Those of a whole file that a muxer had no place for.
TagList unwritten_tags(const AVDictionary* given, const AVDictionary* written);

std::vector<Extra> tags_and_chapters(const Demuxer& input);
/// What a muxer was given of them, and did not write.
std::vector<Extra> missing_tags(TagList given, bool has_chapters, const AVFormatContext* written);

}  // namespace shd::media::av
