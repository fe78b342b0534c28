#include <algorithm>
#include <charconv>
#include <sstream>

#include "media/failure.h"
#include "media/frames.h"
#include "media/output_file.h"

namespace shd::media {
namespace {

constexpr std::string_view signature = "YUV4MPEG2";
constexpr std::string_view frame_line = "FRAME\n";
constexpr size_t longest_line = 4096;
constexpr std::string_view scan_letters = "ptb";  ///< in the order of `Scan`

/// What follows the C of the header, or nothing for a format that Y4M lacks.
std::string colour_tag(Format format, Siting siting) {
    const Traits traits = traits_of(format);
    if (traits.model == Traits::Rgb || traits.is_float || format_with(traits) != format) return "";
    if (traits.has_alpha) return format == Format::Yuva444p ? "444alpha" : "";
    const std::string depth = traits.depth > 8 ? std::to_string(traits.depth) : "";
    if (traits.model == Traits::Gray) return "mono" + depth;
    if (format == Format::Yuv420p)
        return siting == Siting::Left ? "420mpeg2" : siting == Siting::TopLeft ? "420paldv" : "420jpeg";
    return std::array{"444", "422", "420"}[traits.subsampling] + (depth.empty() ? "" : "p" + depth);
}

class Y4mSource : public FrameReader {
public:
    explicit Y4mSource(InputFile file) : FrameReader(std::move(file)) {
        const std::string header = file_.read_line(longest_line);
        if (!header.starts_with(signature) || header.size() == longest_line)
            throw Failure("{} does not start with a {} header", file_.name(), signature);
        read_colour("420jpeg");
        std::istringstream tags(header.substr(signature.size()));
        for (std::string tag; tags >> tag;) read_tag(tag);
        if (!stream.shape.is_within_limits())
            throw Failure("the header of {} says {}x{}, but a picture has 1 to {} pixels a side and at most {} in all",
                          file_.name(), stream.shape.width, stream.shape.height, largest_side, most_pixels);
        stream.tick = stream.rate.inverse();
        lay_out({}, frame_line.size());
    }

private:
    [[noreturn]] void fail_on(const std::string& tag) const {
        throw Failure("the header of {} has {:?}, which is damaged or not supported", file_.name(), tag);
    }

    int number(const std::string& tag, std::string_view digits) const {
        int value = -1;
        if (std::from_chars(digits.begin(), digits.end(), value).ptr != digits.end() || value < 0) fail_on(tag);
        return value;
    }

    /// Gives nothing for 0:0, which means unknown.
    std::optional<std::array<int, 2>> ratio(const std::string& tag) const {
        const size_t colon = std::min(tag.find(':'), tag.size() - 1);
        const std::array terms{number(tag, tag.substr(1, colon - 1)), number(tag, tag.substr(colon + 1))};
        return terms[0] > 0 && terms[1] > 0 ? std::optional(terms) : std::nullopt;
    }

    bool read_colour(const std::string& name) {
        for (const Format format : all_formats()) {
            for (const Siting siting : {Siting::Left, Siting::Centre, Siting::TopLeft}) {
                if (name.empty() || colour_tag(format, siting) != (name == "420" ? "420jpeg" : name)) continue;
                stream.shape.format = format;
                stream.shape.tags.siting = siting;
                return true;
            }
        }
        return false;
    }

    void read_tag(const std::string& tag) {
        Tags& tags = stream.shape.tags;
        const std::string value = tag.substr(1);
        switch (tag[0]) {
        case 'W': stream.shape.width = number(tag, value); break;
        case 'H': stream.shape.height = number(tag, value); break;
        case 'A': tags.pixel_aspect = ratio(tag).value_or(tags.pixel_aspect); break;
        case 'F':
            if (const auto rate = ratio(tag)) stream.rate = {(*rate)[0], (*rate)[1]};
            break;
        case 'C':
            if (!read_colour(value)) fail_on(tag);
            break;
        case 'I':
            if (value == "?") break;
            if (value.size() != 1 || scan_letters.find(value) == std::string::npos) fail_on(tag);
            tags.scan = static_cast<Scan>(scan_letters.find(value));
            break;
        default:
            if (tag.starts_with("XCOLORRANGE=")) tags.range = tag.ends_with("FULL") ? Range::Full : Range::Limited;
        }
    }

    void read_frame_header() override {
        if (file_.peek() == EOF) throw Failure("{} has a header but no frame", file_.name());
        if (file_.read_line(longest_line).starts_with("FRAME")) return;
        const Shape& shape = stream.shape;
        throw Failure("frame {} of {} does not start with FRAME; by the header, a {}x{} {} frame has {} bytes", next_,
                      file_.name(), shape.width, shape.height, name_of(shape.format), shape.bytes());
    }
};

class Y4mSink : public Sink {
public:
    Y4mSink(const SinkRequest& request, Format format) : file_(request.options.path) {
        shape = request.natural;
        shape.format = format;
        has_fixed_rate = true;
        capacity = {.pixel_aspect = true, .field_order = true};
        const Tags& tags = shape.tags;
        // FFmpeg refuses a header of more than 95 characters, so it holds nothing optional.
        file_.write(fmt::format("{} W{} H{} F{}:{} I{} A{}:{} C{} XCOLORRANGE={}\n", signature, shape.width,
                                shape.height, request.source.rate.numerator, request.source.rate.denominator,
                                scan_letters[static_cast<size_t>(tags.scan)], tags.pixel_aspect[0],
                                tags.pixel_aspect[1], colour_tag(format, tags.siting),
                                shape.range() == Range::Full ? "FULL" : "LIMITED"));
    }

    void write(const Frame& frame) override {
        file_.write(frame_line);
        file_.write(bytes_of(frame.view));
    }

    std::vector<Draft> finish() override { return file_.close(); }

private:
    OutputFile file_;
};

}  // namespace

bool y4m_holds(Format format) { return !colour_tag(format, {}).empty(); }

std::unique_ptr<Source> open_y4m(InputFile file) { return std::make_unique<Y4mSource>(std::move(file)); }

std::unique_ptr<Sink> create_y4m(const SinkRequest& request) {
    const Format planar = as_yuv(with_alpha(request.natural.format, false));
    const Format format = request.options.format.value_or(
        request.needs_alpha && traits_of(planar).depth == 8 ? Format::Yuva444p : planar);
    if (!y4m_holds(format))
        throw Misuse("Y4M cannot hold {}; it takes gray, planar YUV without alpha, and yuva444p", name_of(format));
    return std::make_unique<Y4mSink>(request, format);
}

}  // namespace shd::media
