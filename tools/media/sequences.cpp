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
};

std::optional<Pattern> parse_pattern(const std::string& path) {
    std::smatch parts;
    if (path.find('%') == std::string::npos || !std::regex_search(path, parts, std::regex("%(0?[1-9])?d(?=[^/]*$)")))
        return std::nullopt;
    return Pattern{parts.prefix(), parts[1].matched ? std::stoi(parts[1]) : 1, parts.suffix()};
}

class SequenceSource : public Source {
public:
    explicit SequenceSource(const std::string& path) : pattern_(parse_pattern(path).value()) {
        std::set<int64_t> numbers;
        const fs::path start = fs::absolute(pattern_.before + "0");
        std::error_code unreadable;
        for (const fs::directory_entry& entry : fs::directory_iterator(start.parent_path(), unreadable)) {
            const std::string name = entry.path().filename();
            const int64_t number = std::atoll(&name[std::min(name.size(), start.filename().string().size() - 1)]);
            if (fs::path(pattern_.path(number)).filename() == name) numbers.insert(number);
        }
        if (numbers.empty()) throw Failure("no file is named like {}", path);
        stream = open_file(pattern_.path(*numbers.begin()), {})->stream;
        stream.first_file_number = *numbers.begin();
        stream.frames = std::ssize(numbers);
        for (int64_t n = 0; n < stream.frames; ++n)
            if (!numbers.contains(stream.first_file_number + n))
                throw Failure("{} is missing from the sequence", pattern_.path(stream.first_file_number + n));
    }

    void seek(int64_t first) override { next_ = first; }

    bool read(Frame& frame) override {
        if (next_ >= stream.frames) return false;
        open_file(pattern_.path(stream.first_file_number + next_), {})->read(frame);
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
        const std::unique_ptr<Sink> model = open(0);
        shape = model->shape;
        holds_alpha = model->holds_alpha;
        takes_any_size = true;
    }

    void write(const Frame& frame) override {
        request_.natural.width = frame.view.shape.width;
        request_.natural.height = frame.view.shape.height;
        const std::unique_ptr<Sink> file = open(frame.number);
        file->write(frame);
        file->finish();
    }

    void finish() override {}

private:
    std::unique_ptr<Sink> open(int64_t frame) {
        request_.options.path = pattern_.path(request_.source.first_file_number + frame);
        return open_sink(request_);
    }

    Pattern pattern_;
    SinkRequest request_;
};

}  // namespace

bool is_sequence(const std::string& path) { return parse_pattern(path) && !fs::exists(path); }
std::unique_ptr<Source> open_sequence(const std::string& path) { return std::make_unique<SequenceSource>(path); }
std::unique_ptr<Sink> create_sequence(const SinkRequest& request) { return std::make_unique<SequenceSink>(request); }

}  // namespace shd::media
