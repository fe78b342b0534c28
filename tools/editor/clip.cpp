#include "editor/clip.h"

#include "media/failure.h"
#include "media/pictures.h"

namespace shd::editor {
namespace {

constexpr size_t frames_kept = 3;
constexpr int64_t nearer_than_seeking = 16;

/// The earliest of all times if there is no such file.
std::filesystem::file_time_type time_of(const std::string& path) {
    std::error_code unknown;
    return std::filesystem::last_write_time(path, unknown);
}

}  // namespace

Clip Clip::from_file(const std::string& path, const media::InputOptions& options) {
    return {path, [=] { return media::open_source(path, options); }, false};
}

Clip Clip::from_upload(const std::string& name, std::string bytes) {
    if (const std::string extension = media::extension_of(name);
        extension != ".cube" && !media::is_picture(bytes, extension))
        throw media::Failure("{} is not a picture, a .cube file or a shader. For a video, start the editor with -i.",
                             name);
    return {name, [name, bytes = std::move(bytes)] { return media::open_source_in_memory(bytes, name); }, true};
}

Clip::Clip(std::string name, Opener open, bool is_upload)
    : name_(std::move(name)),
      open_(std::move(open)),
      is_upload_(is_upload),
      written_(time_of(name_)),
      source_(open_()),
      stream_(source_->stream) {
    if (!read_next()) throw media::Failure("{} has no frames", name_);
    knows_end_ = !stream_.has_times() && is_still();
}

bool Clip::has_changed() const { return !is_upload_ && time_of(name_) != written_ && std::filesystem::exists(name_); }

bool Clip::read_next() {
    auto frame = std::make_shared<media::Frame>();
    if (!source_->read(*frame)) return false;
    if (stream_.frames && frame->number >= stream_.frames) stream_.frames = frame->number + 1;
    if (latest_.size() == frames_kept) latest_.pop_front();
    latest_.push_back(std::move(frame));
    return true;
}

/// What cannot be read counts as the end, so that the rest can still be seen.
bool Clip::try_next() {
    try {
        return read_next();
    } catch (const media::Failure& failure) {
        damage_ = failure.what();
        return false;
    }
}

Clip::Frame Clip::at(int64_t number) {
    if (knows_end_) number = std::min(number, *stream_.frames - 1);
    for (const Frame& frame : latest_)
        if (frame->number == number) return frame;

    // A seek past the end finds nothing, so the next tries aim earlier and earlier.
    const int64_t last = latest_.empty() ? INT64_MAX : latest_.back()->number;
    if (number < last || number > last + nearer_than_seeking) {
        latest_.clear();
        for (int64_t early = 0; latest_.empty(); early = 2 * early + 1) {
            source_ = open_();
            source_->seek(std::max<int64_t>(number - early, 0));
            if (!try_next() && early >= number) throw media::Failure("{} has no frames", name_);
        }
    }
    while (latest_.back()->number < number)
        if (!try_next()) {
            stream_.frames = latest_.back()->number + 1;
            knows_end_ = true;
            break;
        }
    return latest_.back();
}

}  // namespace shd::editor
