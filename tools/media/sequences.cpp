#include "media/sequences.h"

#include <filesystem>
#include <regex>
#include <set>

#include "media/failure.h"

namespace shd::media {
namespace {

namespace fs = std::filesystem;

struct Pattern {
    std::string before;
    int digits = 1;
    std::string after;

    std::string path(int64_t number) const { return fmt::format("{}{:0{}}{}", before, number, digits, after); }

    /// Those of the files that exist.
    std::set<int64_t> numbers() const {
        std::set<int64_t> found;
        const fs::path start = fs::absolute(before + "0");
        std::error_code unreadable;
        for (const fs::directory_entry& entry : fs::directory_iterator(start.parent_path(), unreadable)) {
            const std::string name = entry.path().filename();
            const int64_t number = std::atoll(&name[std::min(name.size(), start.filename().string().size() - 1)]);
            if (fs::path(path(number)).filename() == name) found.insert(number);
        }
        return found;
    }
};

/// Without its zero, a pattern that runs on into a word is part of that word, as in "100%done".
std::optional<Pattern> parse_pattern(const std::string& path) {
    std::smatch parts;
    if (path.find('%') == std::string::npos ||
        !std::regex_search(path, parts,
                           std::regex(R"(%(0[1-9][0-9]?(?=d)|[1-9]?(?=d(?![A-Za-z\x80-\xFF])))d(?=[^/]*$))")))
        return std::nullopt;
    return Pattern{parts.prefix(), parts.length(1) > 0 ? std::stoi(parts[1]) : 1, parts.suffix()};
}

class SequenceSource : public Source {
public:
    explicit SequenceSource(const std::string& path) : pattern_(parse_pattern(path).value()) {
        const std::set<int64_t> numbers = pattern_.numbers();
        if (numbers.empty()) throw Failure("no file is named like {}", path);
        stream.kind = Stream::Sequence;
        stream.first_file_number = *numbers.begin();
        stream.frames = std::ssize(numbers);
        for (int64_t n = 0; n < stream.frames; ++n)
            if (!numbers.contains(stream.first_file_number + n))
                throw Failure("{} is missing from the sequence", pattern_.path(stream.first_file_number + n));
        stream.shape = open_file(pattern_.path(stream.first_file_number), {})->stream.shape;
    }

    void seek(int64_t first) override { next_ = first; }

    bool read(Frame& frame) override {
        if (next_ >= stream.frames) return false;
        const std::string path = pattern_.path(stream.first_file_number + next_);
        const std::unique_ptr<Source> file = open_file(path, {});
        file->read(frame);
        std::vector<Extra>& unread = frame.description.unread;
        unread.insert(unread.end(), file->stream.extras.begin(), file->stream.extras.end());
        if (Frame second; file->read(second)) unread.push_back({"the frames after the first of " + path, true});
        frame.number = frame.time = next_++;
        frame.duration = 1;
        return true;
    }

private:
    Pattern pattern_;
    int64_t next_ = 0;
};

class SequenceSink : public Sink {
public:
    explicit SequenceSink(const SinkRequest& request)
        : pattern_(parse_pattern(request.options.path).value()), request_(request) {
        request_.source.frames = 1;
        request_.source.container.clear();
        model_ = open(request.first.number);
        shape = model_->shape;
        capacity = model_->capacity;
        holds_alpha = model_->holds_alpha;
        describes_each_frame = true;
    }

    Shape shape_for(const Shape& natural) const override {
        Shape taken = model_->shape_for(natural);
        std::tie(taken.width, taken.height) = std::tie(natural.width, natural.height);
        return taken;
    }

    void write(const Frame& frame) override {
        request_.natural.width = frame.view.shape.width;
        request_.natural.height = frame.view.shape.height;
        request_.first = {.view = {}, .description = frame.description, .number = frame.number, .time = frame.time};
        const std::unique_ptr<Sink> file = open(frame.number);
        file->write(frame);
        for (Draft& draft : file->finish()) drafts_.push_back(std::move(draft));
        last_ = request_.source.first_file_number + frame.number;
    }

    std::vector<Draft> finish() override {
        // The other frames of a sequence that is filtered in place are still its own.
        if (!request_.losses.replaces_input()) warn_of_stale_files();
        return std::move(drafts_);
    }

private:
    std::unique_ptr<Sink> open(int64_t frame) {
        request_.options.path = pattern_.path(request_.source.first_file_number + frame);
        return open_sink(request_);
    }

    void warn_of_stale_files() const {
        const std::set<int64_t> numbers = pattern_.numbers();
        const auto warn = [&](auto first, auto end) {
            if (first == end) return;
            const int64_t last = *std::prev(end);
            if (*first == last)
                tell("warning", "{} is from an earlier run, and is left as it was", pattern_.path(last));
            else
                tell("warning", "{} to {} are from an earlier run, and are left as they were", pattern_.path(*first),
                     pattern_.path(last));
        };
        warn(numbers.begin(), numbers.lower_bound(request_.source.first_file_number));
        warn(numbers.upper_bound(last_), numbers.end());
    }

    Pattern pattern_;
    SinkRequest request_;
    std::unique_ptr<Sink> model_;  ///< never written, but asked how the files take their frames
    std::vector<Draft> drafts_;
    int64_t last_ = 0;
};

}  // namespace

bool is_sequence(const std::string& path) { return parse_pattern(path) && !fs::exists(path); }

std::vector<std::string> files_named(const std::string& path) {
    const std::optional<Pattern> pattern = parse_pattern(path);
    if (!pattern || fs::exists(path)) return {path};
    std::vector<std::string> files;
    for (const int64_t number : pattern->numbers()) files.push_back(pattern->path(number));
    return files;
}

std::unique_ptr<Source> open_sequence(const std::string& path) { return std::make_unique<SequenceSource>(path); }
std::unique_ptr<Sink> create_sequence(const SinkRequest& request) { return std::make_unique<SequenceSink>(request); }

}  // namespace shd::media
