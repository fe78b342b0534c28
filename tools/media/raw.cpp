#include "media/failure.h"
#include "media/frames.h"
#include "media/output_file.h"

namespace shd::media {
namespace {

constexpr int sand_column_bytes = 128;

class RawSource : public FrameReader {
public:
    RawSource(InputFile file, const InputOptions& options, Format usual) : FrameReader(std::move(file)) {
        stream.shape = {options.size->first, options.size->second, options.format.value_or(usual)};
        advice_ = "; check --in-size and --in-format";
        lay_out(options, 0);
    }
};

class RawSink : public Sink {
public:
    RawSink(const SinkRequest& request, Format format) : file_(request.options.path) {
        shape = request.natural;
        shape.format = format;
        has_fixed_rate = true;
        capacity = {.pixel_aspect = true, .field_order = true};  // whoever asks for no header keeps these in mind
    }

    void write(const Frame& frame) override {
        if (shape.format != Format::Sand128) return file_.write(bytes_of(frame.view));
        for (int column = 0; column < shape.rows(0); ++column)
            for (int n = 0; n < 2; ++n)
                file_.write({frame.view.planes[n].data + column * frame.view.planes[n].stride, shape.row_bytes(n)});
    }

    std::vector<Draft> finish() override { return file_.close(); }

private:
    OutputFile file_;
};

}  // namespace

void FrameReader::lay_out(const InputOptions& options, int64_t header_bytes) {
    const Shape& shape = stream.shape;
    if (shape.format == Format::Sand128) {
        const int luma_rows = options.luma_rows.value_or(shape.height);
        const int least = luma_rows + (shape.height + 1) / 2;
        const int column_rows = options.stride.value_or(luma_rows + (luma_rows + 1) / 2);
        if (luma_rows < shape.height)
            throw Misuse("--in-luma-rows is {}, but the picture has {}", luma_rows, shape.height);
        if (column_rows < least) throw Misuse("--in-stride is {}, but a column needs {} rows", column_rows, least);
        strides_.fill(ptrdiff_t{sand_column_bytes} * column_rows);
        offsets_[1] = size_t{sand_column_bytes} * luma_rows;
        bytes_ = strides_[0] * shape.rows(0);
    } else {
        const size_t first_stride = options.stride.value_or(shape.row_bytes(0));
        // Other planes are as much narrower as those of a picture that fills the stride.
        const Shape pair{2, 2, shape.format};
        for (int n = 0; n < shape.plane_count(); ++n) {
            const size_t scaled = (first_stride * pair.row_bytes(n) + pair.row_bytes(0) - 1) / pair.row_bytes(0);
            strides_[n] = static_cast<ptrdiff_t>(n == 0 ? first_stride
                                                        : std::max(options.stride ? scaled : 0, shape.row_bytes(n)));
            offsets_[n] = std::exchange(bytes_, bytes_ + strides_[n] * shape.rows(n));
        }
        if (first_stride < shape.least_stride())
            throw Misuse("--in-stride is {}, but a row has {} bytes", first_stride, shape.least_stride());
    }
    header_bytes_ = header_bytes;
    stream.has_alpha = traits_of(shape.format).has_alpha;
    if (const auto left = file_.bytes_left()) stream.frames = *left / (header_bytes + static_cast<int64_t>(bytes_));
}

void FrameReader::seek(int64_t first) {
    for (; next_ < first && file_.bytes_left() >= header_bytes_ + static_cast<int64_t>(bytes_); ++next_) {
        read_frame_header();
        file_.skip(static_cast<int64_t>(bytes_));
    }
}

std::byte* FrameReader::reserve(Frame& frame) const {
    if (frame.room && bytes_ == stream.shape.bytes()) return frame.room(stream.shape).planes[0].data;
    constexpr int line = 4096;
    const Shape room{line, static_cast<int>(bytes_ / line + 1), Format::Gray};
    if (frame.pixels.shape() != room) frame.pixels = Image(room);
    return frame.pixels.bytes().data();
}

bool FrameReader::read(Frame& frame) {
    const Shape& shape = stream.shape;
    if (next_ > 0 && file_.peek() == EOF) return false;
    read_frame_header();
    // A damaged header may claim a frame too large to make room for.
    size_t count = std::min<size_t>(bytes_, file_.bytes_left().value_or(INT64_MAX));
    std::byte* const start = count == bytes_ ? reserve(frame) : nullptr;
    if (start != nullptr) count = file_.read({start, bytes_});
    if (count < bytes_)
        throw Failure("frame {} of {} has {} bytes, but a {}x{} {} frame has {}{}", next_, file_.name(), count,
                      shape.width, shape.height, name_of(shape.format), bytes_, advice_);
    frame.view.shape = shape;
    frame.description = {};
    for (int n = 0; n < shape.plane_count(); ++n) frame.view.planes[n] = {start + offsets_[n], strides_[n]};
    frame.number = frame.time = next_++;
    return true;
}

std::unique_ptr<Source> open_raw(InputFile file, const InputOptions& options, Format usual) {
    return std::make_unique<RawSource>(std::move(file), options, usual);
}

std::unique_ptr<Sink> create_raw(const SinkRequest& request, std::optional<Format> required) {
    const OutputOptions& options = request.options;
    if (required && options.format.value_or(*required) != required)
        throw Misuse("{} is {} by its name, not {}", options.path, name_of(*required), name_of(*options.format));
    Format format = request.needs_alpha ? with_alpha(request.natural.format, true) : request.natural.format;
    if (extension_of(options.path) == ".yuv" && traits_of(format).model == Traits::Rgb)
        format = as_yuv(with_alpha(format, request.needs_alpha));
    format = required.value_or(options.format.value_or(format));
    const bool is_expected =
        options.pipe_is_headerless ? format == request.source.shape.format : format == Format::Rgba;
    if (!required && !options.format && !is_expected)
        tell("note", "the headerless output is {}x{} {}", request.natural.width, request.natural.height,
             name_of(format));
    return std::make_unique<RawSink>(request, format);
}

}  // namespace shd::media
