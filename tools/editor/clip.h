#pragma once

#include <deque>
#include <filesystem>

#include "media/streams.h"

namespace shd::editor {

/// A picture or a video whose frames are wanted in any order.
class Clip {
public:
    using Frame = std::shared_ptr<const media::Frame>;

    static Clip from_file(const std::string& path, const media::InputOptions& options = {});
    /// A picture, an animation or a LUT of which only the name is known, and not the folder.
    static Clip from_upload(const std::string& name, std::string bytes);

    const std::string& name() const { return name_; }
    bool is_upload() const { return is_upload_; }
    /// Whether its file has been written since it was opened.
    bool has_changed() const;
    Clip reopened() const { return {name_, open_, is_upload_}; }
    /// Its count of frames may be a guess, or unknown, until the end has been met.
    const media::Stream& stream() const { return stream_; }
    bool is_still() const { return stream_.frames == 1; }

    /// Past the end, this is the last frame.
    Frame at(int64_t number);
    /// Why it ends early, if it has been found to.
    const std::string& damage() const { return damage_; }

private:
    using Opener = std::function<std::unique_ptr<media::Source>()>;

    Clip(std::string name, Opener open, bool is_upload);
    bool read_next();
    bool try_next();

    std::string name_;
    Opener open_;
    bool is_upload_;
    std::filesystem::file_time_type written_;
    std::unique_ptr<media::Source> source_;
    media::Stream stream_;
    std::deque<Frame> latest_;  ///< the last few that were read
    std::string damage_;
    bool knows_end_ = false;
};

}  // namespace shd::editor
