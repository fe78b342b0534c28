#include "media/streams.h"

#include <utility>

#include "media/failure.h"
#include "media/files.h"
#include "media/pictures.h"

namespace shd::media {
namespace {

bool is_headerless(const std::string& path) { return path == "-" || extension_of(path) == ".raw"; }

class PictureSource : public Source {
public:
    explicit PictureSource(const std::string& path) : file_(path) {}

    bool read(Image& frame) override {
        if (std::exchange(is_read_, true)) return false;
        frame = decode_picture(file_.read_all(), file_.name());
        return true;
    }

private:
    InputFile file_;
    bool is_read_ = false;
};

class RawSource : public Source {
public:
    RawSource(const std::string& path, const Shape& shape) : file_(path), shape_(shape) {}

    bool read(Image& frame) override {
        if (frame.shape() != shape_) frame = Image(shape_);
        const size_t count = file_.read(frame.bytes());
        if (count == 0 && frames_ > 0) return false;
        if (count < shape_.bytes())
            throw Failure("frame {} of {} has {} bytes, but a {}x{} {} frame has {}; check --in-size and --in-format",
                          frames_, file_.name(), count, shape_.width, shape_.height, name_of(shape_.format),
                          shape_.bytes());
        ++frames_;
        return true;
    }

private:
    InputFile file_;
    Shape shape_;
    int64_t frames_ = 0;
};

bool is_opaque(const Image& picture) {
    const std::span<const std::byte> bytes = picture.bytes();
    if (picture.shape().format == Format::Rgba) {
        for (size_t at = 3; at < bytes.size(); at += 4)
            if (bytes[at] != std::byte{255}) return false;
        return true;
    }
    const auto* const numbers = reinterpret_cast<const float*>(bytes.data());
    for (size_t at = 3; at < bytes.size() / sizeof(float); at += 4)
        if (numbers[at] < 1) return false;
    return true;
}

class PictureSink : public Sink {
public:
    explicit PictureSink(const std::string& path) : path_(path), file_(path) {}

    void write(const Image& frame) override {
        if (std::exchange(is_written_, true))
            throw Misuse("{} holds one picture, but the input has more frames", path_);
        const std::string extension = extension_of(path_);
        if (!picture_holds_alpha(extension) && !is_opaque(frame))
            tell("warning", "{} has no place for alpha, so the transparency is lost; PNG keeps it", path_);
        const std::string encoded = encode_picture(frame, extension);
        file_.write(std::as_bytes(std::span(encoded)));
    }

    void finish() override { file_.commit(); }

private:
    std::string path_;
    OutputFile file_;
    bool is_written_ = false;
};

class RawSink : public Sink {
public:
    explicit RawSink(const std::string& path) : file_(path) {}

    void write(const Image& frame) override { file_.write(frame.bytes()); }
    void finish() override { file_.commit(); }

private:
    OutputFile file_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& path, const RawLayout& layout) {
    if (!layout.size) {
        if (is_headerless(path) && path != "-") throw Misuse("{} has no header, so it needs --in-size", path);
        if (layout.format) throw Misuse("--in-format is for headerless frames, which also need --in-size");
        return std::make_unique<PictureSource>(path);
    }
    if (is_picture_extension(extension_of(path)))
        throw Misuse("--in-size is for headerless frames, and {} is a picture", path);
    return std::make_unique<RawSource>(
        path, Shape{layout.size->first, layout.size->second, layout.format.value_or(Format::Rgba)});
}

Format format_for_sink(const std::string& path, std::optional<Format> asked, Format natural) {
    if (is_headerless(path)) return asked.value_or(natural);
    const std::string extension = extension_of(path);
    if (!is_picture_extension(extension))
        throw Misuse("cannot tell what type of file {} should be; use .png, .jpg, .bmp, .tga, .hdr or .raw", path);
    const Format format = format_for_picture(extension);
    if (asked && asked != format)
        throw Misuse("a {} file is written as {}, not {}", extension, name_of(format), name_of(*asked));
    return format;
}

std::unique_ptr<Sink> open_sink(const std::string& path) {
    if (is_headerless(path)) return std::make_unique<RawSink>(path);
    return std::make_unique<PictureSink>(path);
}

}  // namespace shd::media
