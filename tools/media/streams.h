#pragma once

#include <memory>
#include <string>

#include "shd/image.hpp"

/// Files as streams of frames. A picture is a stream of one.
namespace shd::media {

class Source {
public:
    virtual ~Source() = default;

    /// Returns false at the end. Reuses the memory of `frame` where it can.
    virtual bool read(Image& frame) = 0;
};

class Sink {
public:
    virtual ~Sink() = default;

    virtual void write(const Image& frame) = 0;
    /// Without this, whatever was at the path stays as it was.
    virtual void finish() = 0;
};

/// What a headerless file cannot say of itself.
struct RawLayout {
    std::optional<Format> format;
    std::optional<std::pair<int, int>> size;
};

std::unique_ptr<Source> open_source(const std::string& path, const RawLayout& layout);

/// The format in which `path` takes frames: the one `asked` for, or else the nearest to `natural`.
Format format_for_sink(const std::string& path, std::optional<Format> asked, Format natural);

std::unique_ptr<Sink> open_sink(const std::string& path);

}  // namespace shd::media
