#include <future>

#include "media/failure.h"
#include "shdc/output.h"
#include "shdc/progress.h"

namespace shd::command {
namespace {

using media::Frame;

/// The frames that the request asks for. With no input they have numbers and no pixels.
class Selection {
public:
    explicit Selection(const Request& request) : first_(request.first_frame), end_(request.end_frame), next_(first_) {
        if (request.input) {
            source_ = media::open_source(*request.input, request.in);
            source_->seek(first_);
            stream = source_->stream;
        } else {
            end_ = end_.value_or(first_ + 1);
            stream.rate = request.in.rate.value_or(stream.rate);
            stream.tick = stream.rate.inverse();
        }
    }

    std::optional<int64_t> count() const {
        const std::optional<int64_t> end =
            end_ && stream.frames ? std::min(end_, stream.frames) : std::max(end_, stream.frames);
        return end ? std::optional(*end - first_) : std::nullopt;
    }

    bool read(Frame& frame) {
        if (next_ == end_) return false;
        if (!source_) frame.number = frame.time = next_;
        while (source_) {
            if (!source_->read(frame)) return false;
            if (frame.number >= first_) break;
        }
        ++next_;
        return true;
    }

    media::Stream stream;

private:
    std::unique_ptr<media::Source> source_;
    int64_t first_;
    std::optional<int64_t> end_;
    int64_t next_;
};

}  // namespace

/// While one frame is filtered, the next is read and uploaded, and the one before is downloaded and written.
void run(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    const std::vector<Shader> shaders = compile_and_report(scripts);
    Selection input(request);
    Chain chain(request, scripts, shaders, input.stream.rate);
    chain.set_length(input.count());

    std::array<Frame, 2> inputs;
    std::array arrivals{Resident(request.run), Resident(request.run)};
    std::array results{Resident(request.run), Resident(request.run)};
    std::array<std::optional<ImageView>, 2> pictures;
    for (const size_t turn : {0, 1}) inputs[turn].room = std::bind_front(&Resident::on_host, &arrivals[turn]);
    const auto read = [&](size_t turn) {
        if (!input.read(inputs[turn])) return false;
        if (request.input) pictures[turn] = arrivals[turn].receive(inputs[turn].view);
        return true;
    };
    if (!read(0)) throw media::Failure("{} ends before frame {}", *request.input, request.first_frame);
    Output output(request, chain, input.stream, inputs[0], chain.connect(pictures[0]));
    Progress progress(input.count());
    std::future<void> writing;
    for (size_t turn = 0;; turn ^= 1) {
        std::future<bool> reading = std::async(std::launch::async, read, turn ^ 1);
        const Frame& frame = inputs[turn];
        const Shape shape = output.shape_for(frame, chain.connect(pictures[turn]));
        bool has_lost_transparency = false;
        RunOptions options = request.run;
        if (output.awaits_transparency()) options.lost_transparency = &has_lost_transparency;
        chain.run(frame.number, input.stream.tick.times(frame.time), results[turn].reshape(shape), options);

        if (writing.valid()) writing.get();
        writing =
            std::async(std::launch::async, [&, turn, has_lost_transparency, result = output.label_of(frame)]() mutable {
                result.view = results[turn].deliver();
                output.write(result, has_lost_transparency);
            });
        progress.count_frame();
        if (!reading.get()) break;
    }
    writing.get();
    output.finish();
}

}  // namespace shd::command
