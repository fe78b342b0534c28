#include <cmath>
#include <future>

#include "media/failure.h"
#include "shdc/chain.h"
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

std::unique_ptr<media::Sink> open_output(const Request& request, Chain& chain, const media::Stream& stream,
                                         const std::optional<ImageView>& first) {
    media::SinkRequest wish{request.out, chain.connect(first), false, stream};
    wish.options.pipe_is_headerless = request.in.size.has_value();
    wish.options.starts_late = request.first_frame > 0;
    wish.options.ends_early = request.end_frame && !(stream.frames && request.end_frame >= stream.frames);
    const bool is_yuv = traits_of(stream.shape.format).model == Traits::Yuv;
    if (!is_yuv && !stream.says_matrix) wish.natural.tags.matrix = media::usual_matrix(wish.natural);
    const Format natural_format = wish.natural.format;
    wish.natural = requested_shape(request, wish.natural);
    wish.natural.format = natural_format;

    // Every picture is read with alpha, so only a look can tell whether it has any.
    const bool has_alpha = request.input && !stream.picture && traits_of(natural_format).has_alpha;
    wish.needs_alpha = request.run.alpha != Alpha::Opaque && !media::always_holds_alpha(wish.options) &&
                       (has_alpha || chain.makes_transparency(first));
    std::unique_ptr<media::Sink> sink = media::open_sink(wish);

    const Shape& shape = sink->shape;
    const std::string name = request.out.path == "-" ? "the output" : request.out.path;
    if (wish.needs_alpha && !(sink->holds_alpha && traits_of(shape.format).has_alpha) &&
        !(has_alpha && request.out.format))
        media::tell("warning", "{} has no place for alpha, so the transparency is lost", name);
    if (shape.tags.scan != Scan::Progressive && first && shape.height != first->shape.height)
        media::tell("warning",
                    "the input is interlaced, and a change of height mixes its fields; deinterlace it first");
    if ((request.out_matrix && request.out_matrix != shape.tags.matrix) ||
        (request.out_range && request.out_range != shape.range() && traits_of(shape.format).model != Traits::Rgb))
        media::tell("warning", "{} cannot say that matrix or range, so it has the ones that players assume", name);
    const bool changes_guess = shape.tags.matrix != media::usual_matrix(shape) && !request.out_matrix &&
                               !(stream.says_matrix && stream.container.empty());
    if (traits_of(shape.format).model == Traits::Yuv && !sink->says_matrix && changes_guess)
        media::tell("note",
                    "{} cannot say its matrix, which is not the usual one for its size; --out-matrix converts it",
                    name);
    return sink;
}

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
    Frame output;
    for (const size_t turn : {0, 1}) inputs[turn].room = std::bind_front(&Resident::on_host, &arrivals[turn]);
    const auto read = [&](size_t turn) {
        if (!input.read(inputs[turn])) return false;
        if (request.input) pictures[turn] = arrivals[turn].receive(inputs[turn].view);
        return true;
    };
    if (!read(0)) throw media::Failure("{} ends before frame {}", *request.input, request.first_frame);
    const std::unique_ptr<media::Sink> sink = open_output(request, chain, input.stream, pictures[0]);
    Progress progress(input.count());
    const auto lateness = [&](const Frame& frame) {
        return input.stream.rate.times(1) * input.stream.tick.times(frame.time) - static_cast<double>(frame.number);
    };
    const double first_lateness = lateness(inputs[0]);
    bool must_keep_rate = sink->has_fixed_rate;
    std::future<void> writing;
    for (size_t turn = 0;; turn ^= 1) {
        std::future<bool> reading = std::async(std::launch::async, read, turn ^ 1);
        const Frame& frame = inputs[turn];
        if (must_keep_rate && std::fabs(lateness(frame) - first_lateness) > 0.9) {
            media::tell("warning", "the input's rate varies, which Y4M cannot hold, so the frames get even spacing");
            must_keep_rate = false;
        }
        const Shape natural = chain.connect(pictures[turn]);
        const Shape shape{natural.width, natural.height, sink->shape.format, sink->shape.tags};
        if (shape != sink->shape && !sink->takes_any_size)
            throw media::Failure("frame {} comes out as {}x{}, but the first is {}x{}; --size makes them the same",
                                 frame.number, shape.width, shape.height, sink->shape.width, sink->shape.height);
        chain.run(frame.number, input.stream.tick.times(frame.time), results[turn].reshape(shape));

        if (writing.valid()) writing.get();
        std::tie(output.number, output.time, output.duration) = std::tie(frame.number, frame.time, frame.duration);
        writing = std::async(std::launch::async, [&, turn] {
            output.view = results[turn].deliver();
            sink->write(output);
        });
        progress.count_frame();
        if (!reading.get()) break;
    }
    writing.get();
    sink->finish();
}

}  // namespace shd::command
