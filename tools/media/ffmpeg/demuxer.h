#pragma once

#include "media/ffmpeg/splicer.h"

namespace shd::media::av {

/// The packets of a local file, and of no protocol or other file that it may name but through the same rule. Damage is
/// a `Failure`.
class Demuxer {
public:
    Demuxer(const std::string& path, const std::string& name);

    const std::string& path() const { return path_; }
    AVFormatContext& file() const { return *file_; }
    /// The track that is filtered.
    AVStream& video() const { return *video_; }
    /// A broadcast may start anywhere, and may be several joined.
    bool is_broadcast() const { return (file_->iformat->flags & AVFMT_TS_DISCONT) != 0; }
    bool has_spliced() const { return splicer_ && splicer_->has_spliced(); }

    /// Gives null at the end.
    Own<AVPacket> read();
    Own<AVPacket> read_video();
    /// Looks at each packet of another opening of the file, as far as any damage. Returns whether that has spliced.
    bool scan(const std::function<void(const AVPacket&)>& look) const;
    /// To a key frame of the video, by its time of decoding, in a file with one clock.
    void seek(int64_t time);

private:
    Own<AVPacket> read_stored();
    void check_flags(const AVPacket& packet);

    std::string path_;
    std::string name_;
    Complaints complaints_;
    std::string early_complaint_;  ///< from looking ahead, so perhaps of a part that is not wanted
    Own<AVFormatContext> file_;
    AVStream* video_ = nullptr;
    std::optional<Splicer> splicer_;
    int64_t frames_ = 0;
    std::optional<int64_t> key_due_by_;
    bool has_ended_ = false;
};

/// Whether a file ends before its own structure says that it should. Its packets often do not show that.
bool is_cut_off(const AVFormatContext& container, const std::string& path);

}  // namespace shd::media::av
