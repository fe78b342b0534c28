#pragma once

#include "media/channels.h"
#include "media/files.h"
#include "media/streams.h"

/// Pictures, their pages and their animations.
namespace shd::media {

/// A whole file in memory, which outlives the source that reads it.
struct PictureFile {
    std::string_view bytes;
    std::string name;
};

/// By the first bytes of a file. Its extension counts only where those cannot tell.
bool is_picture(std::string_view head, std::string_view extension);
std::unique_ptr<Source> open_picture(std::string bytes, const std::string& name);
std::unique_ptr<Source> open_with_ffmpeg(const PictureFile& file);

/// A source of this one frame, whose `pixels` are its picture.
std::unique_ptr<Source> still(Frame picture);
/// Throws if it is past the limits.
void check_size(const Shape& shape, const std::string& name);
void set_resolution(Frame& picture, const Resolution& resolution);
/// Of an animation: the rate that shows each frame, from the shortest duration.
void set_timing(Stream& stream, Ratio tick, const std::vector<int64_t>& durations);

/// A frame on its way into a file.
struct Page {
    ImageView view;   ///< gray, RGB or RGBA, without gaps
    Traits channels;  ///< those that the file is to have; floats, and gray with alpha, come with four
    const Metadata& metadata;
    double start = 0;  ///< in seconds
    double end = 0;
    bool is_only = true;

    Resolution resolution() const { return Resolution::of(metadata.dpi, view.shape.tags.pixel_aspect); }
    /// Start and end are rounded, and not their difference, so that the errors do not add up.
    int64_t duration(int ticks_a_second) const;
};

class PictureEncoder {
public:
    virtual ~PictureEncoder() = default;
    virtual void add(const Page& page) = 0;
    /// The bytes of the file.
    virtual std::string finish() = 0;
};

bool is_picture_extension(std::string_view extension);
bool picture_holds_alpha(std::string_view extension);
bool picture_has_quality(std::string_view extension);
/// Otherwise it is a container for FFmpeg, as an animation is when the user names its codec.
bool is_picture_file(const OutputOptions& options);
std::unique_ptr<Sink> create_picture(const SinkRequest& request);

}  // namespace shd::media
