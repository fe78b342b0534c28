#pragma once

#include "media/files.h"
#include "media/streams.h"

/// Uncompressed video: headerless frames, and YUV4MPEG2.
namespace shd::media {

/// Frames of one size, one after another.
class FrameReader : public Source {
public:
    explicit FrameReader(InputFile file) : file_(std::move(file)) {}

    bool read(Frame& frame) override;
    void seek(int64_t first) override;

protected:
    /// Call this once `stream.shape` is known. Each frame has `header_bytes` before it, as a rule.
    void lay_out(const InputOptions& options, int64_t header_bytes);
    virtual void read_frame_header() {}

    InputFile file_;
    int64_t next_ = 0;
    std::string advice_;  ///< for a frame that is cut off

private:
    std::byte* reserve(Frame& frame) const;

    std::array<size_t, 4> offsets_{};
    std::array<ptrdiff_t, 4> strides_{};
    size_t bytes_ = 0;
    int64_t header_bytes_ = 0;
};

std::unique_ptr<Source> open_raw(InputFile file, const InputOptions& options, Format usual);
std::unique_ptr<Sink> create_raw(const SinkRequest& request, std::optional<Format> required);

std::unique_ptr<Source> open_y4m(InputFile file);
std::unique_ptr<Sink> create_y4m(const SinkRequest& request);
bool y4m_holds(Format format);

}  // namespace shd::media
