#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "media/drafts.h"
#include "media/losses.h"
#include "shd/image.hpp"

/// Files as streams of frames. A picture is a stream of one.
namespace shd::media {

struct Ratio {
    int64_t numerator = 25;
    int64_t denominator = 1;

    Ratio inverse() const { return {denominator, numerator}; }
    double times(int64_t count) const {
        return static_cast<double>(count) * static_cast<double>(numerator) / static_cast<double>(denominator);
    }
};

/// Takes a direction in the upright picture to one in the stored picture, row by row.
using Turn = std::array<int, 4>;
constexpr Turn upright{1, 0, 0, 1};

/// The turn that EXIF's orientation, from 1 to 8, asks for.
Turn turn_for_orientation(int64_t orientation);

/// What a file says of all its frames.
struct Stream {
    enum Kind : uint8_t {
        Video,
        Sequence,  ///< of numbered files
        Pages,     ///< one picture, or several with no times
        Animation,
    };

    Kind kind = Video;
    Shape shape;                      ///< of the first frame, as it is stored
    Ratio rate;                       ///< in frames a second
    Ratio tick = rate.inverse();      ///< the unit of times, in seconds
    double start = 0;                 ///< the time of the first frame on the file's own clock, in seconds
    std::optional<int64_t> frames{};  ///< perhaps an estimate
    std::optional<double> seconds{};  ///< how long it is, where that need not follow from its frames and its rate
    int plays = 0;                    ///< how often it is to be shown; 0 is for ever
    bool has_alpha = false;           ///< as far as that is known without a look at the first frame

    int64_t first_file_number = 1;
    std::string container{};      ///< a path, where the sound and the rest of `extras` are to be found
    std::vector<Extra> extras{};  ///< which only another container can hold

    bool has_times() const { return kind == Video || kind == Animation; }
    std::optional<double> duration() const {
        return seconds || !frames ? seconds : std::optional(rate.inverse().times(*frames));
    }
};

/// What a file says of one frame, beyond its shape.
struct Description {
    bool says_matrix = false;
    std::string unknown_matrix{};  ///< the name of one that it says and that we lack
    Turn turn = upright;
    /// Of a picture, which is read as RGBA: what the file really holds.
    std::optional<Traits> stored{};
    Metadata metadata{};
    std::vector<Extra> unread{};
    std::vector<Extra> extras{};              ///< which only another video can hold
    std::shared_ptr<const void> side_data{};  ///< their bytes, for the FFmpeg module
    /// Of a LUT: what a colour goes through before it is looked up in the picture.
    std::shared_ptr<const Image> shaper{};
};

struct Frame {
    ImageView view;
    Description description{};
    int64_t number = 0;
    int64_t time = 0;  ///< in ticks since the first frame of the file
    int64_t duration = 1;

    Image pixels{};  ///< what the view shows, unless `buffer` or `room` holds that
    std::shared_ptr<void> buffer{};
    /// If set, a source whose frames have no gaps reads them into the memory that this gives.
    std::function<MutableImageView(const Shape&)> room{};
};

/// Of a picture without gaps.
inline std::span<const std::byte> bytes_of(const ImageView& picture) {
    return {picture.planes[0].data, picture.shape.bytes()};
}

inline bool has_square_pixels(const Shape& shape) { return shape.tags.pixel_aspect[0] == shape.tags.pixel_aspect[1]; }

/// Whether any pixel of RGBA is less than opaque. Other formats that have alpha are taken at their word.
bool shows_through(const ImageView& picture);

class Source {
public:
    virtual ~Source() = default;

    /// Returns false at the end. Reuses the memory of `frame` where it can.
    virtual bool read(Frame& frame) = 0;

    /// Before any reading, passes over frames before number `first`, as far as that is quicker than reading them.
    virtual void seek(int64_t /*first*/) {}

    /// In seconds. It may have to go through the whole file.
    virtual std::optional<double> measure() const { return stream.duration(); }

    Stream stream;
};

/// What the user says of an input.
struct InputOptions {
    std::optional<std::pair<int, int>> size;  ///< makes it headerless
    std::optional<Format> format;
    std::optional<int> stride;
    std::optional<int> luma_rows;
    std::optional<Ratio> rate;
    std::optional<Matrix> matrix;
    std::optional<Range> range;
    std::optional<Siting> siting;
    std::optional<Scan> scan;
    ColourSpace colours;
};

/// Its frames are upright, and have their tags.
std::unique_ptr<Source> open_source(const std::string& path, const InputOptions& options);
std::unique_ptr<Source> open_source_in_memory(std::string picture_file, const std::string& name);

/// Its frames are as the file has them.
std::unique_ptr<Source> open_file(const std::string& path, const InputOptions& options);

/// The matrix that players assume for video of this size.
Matrix usual_matrix(const Shape& shape);

class Sink {
public:
    virtual ~Sink() = default;

    /// How it takes a frame that would be `natural` if the file could hold anything. Any thread may ask.
    virtual Shape shape_for(const Shape& /*natural*/) const { return shape; }

    /// Its view has no gaps.
    virtual void write(const Frame& frame) = 0;

    /// Until these are published, whatever was at the path stays as it was.
    [[nodiscard]] virtual std::vector<Draft> finish() = 0;

    Shape shape;  ///< of the first frame
    Capacity capacity;
    bool holds_extras = false;  ///< or names those that it does not
    bool holds_alpha = true;    ///< if its shape has any
    bool says_matrix = false;
    bool describes_each_frame = false;
    bool has_fixed_rate = false;  ///< and takes the frames one for one, whatever their times
};

/// What the user says of an output.
struct OutputOptions {
    std::string path;
    std::optional<Format> format{};
    std::string codec{};
    std::vector<std::pair<std::string, std::string>> codec_options{};
    std::optional<int> quality{};
    bool is_one_file = false;  ///< even if its name looks like that of a sequence
    bool strips = false;
    bool pipe_is_headerless = false;
    bool ends_early = false;  ///< before the input does

    bool names_codec() const { return !codec.empty() || !codec_options.empty(); }
};

struct SinkRequest {
    OutputOptions options;
    Shape natural;  ///< what the first frame would be if the file could hold anything
    bool needs_alpha = false;
    Stream source;
    Frame first;  ///< without its pixels
    Losses losses;
    int fields = 1;  ///< frames for each of the input's; `source` has the rate of these
};

std::unique_ptr<Sink> open_sink(const SinkRequest& request);

/// Whether `needs_alpha` makes no difference.
bool always_holds_alpha(const OutputOptions& options);

/// Whether it is a container or Y4M, and not a picture, a pipe or headerless.
bool is_video_file(const OutputOptions& options);

/// `format`, or the nearest one that has or lacks alpha as asked.
Format with_alpha(Format format, bool has_alpha);

/// For files that hold no RGB.
Format as_yuv(Format format);

}  // namespace shd::media
