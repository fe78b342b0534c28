#include <future>

#include "media/failure.h"
#include "shdc/batch.h"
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

/// While one frame is filtered, the next is read and uploaded, and the one before is downloaded and written.
void filter(const Request& request, Selection& input, Chain& chain, Progress* progress) {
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
        if (progress != nullptr) progress->count();
        if (!reading.get()) break;
    }
    writing.get();
    output.finish();
}

/// Returns what went wrong, if anything did.
std::optional<std::string> filter_file(Request request, const FileJob& job, const Chain& model) try {
    request.input = job.input;
    request.out.path = job.output;
    request.out.is_one_file = true;
    Selection input(request);
    Chain chain(request, model, input.stream.rate);
    std::filesystem::create_directories(std::filesystem::absolute(job.output).parent_path());
    filter(request, input, chain, nullptr);
    return std::nullopt;
} catch (const Error& error) {
    return error.message;
} catch (const std::exception& failure) {
    return failure.what();
}

/// Decoding and encoding take most of the time, so the threads take whole files.
void filter_files(Request request, std::span<const Script> scripts, std::span<const Shader> shaders) {
    const Chain model(request, scripts, shaders);
    std::vector<std::string> textures;
    for (const Chain::Assignment& each : model.assignments())
        if (each.source) textures.push_back(each.text);
    const std::vector<FileJob> jobs = plan_batch(*request.input, request.out.path, textures);
    const size_t threads =
        request.run.threads > 0 ? request.run.threads : std::max(std::thread::hardware_concurrency(), 1U);
    if (jobs.size() >= threads) request.run.threads = 1;

    Progress progress(std::ssize(jobs), "file");
    std::mutex mutex;
    std::atomic<size_t> next = 0;
    size_t failures = 0;
    const auto work = [&] {
        for (size_t n = next++; n < jobs.size(); n = next++) {
            const std::string& name = jobs[n].input;
            const std::optional<std::string> fault = filter_file(request, jobs[n], model);
            const std::scoped_lock lock(mutex);
            progress.count();
            if (!fault) continue;
            ++failures;
            media::tell("error", "{}{}", fault->find(name) == std::string::npos ? name + ": " : "", *fault);
        }
    };
    std::vector<std::future<void>> workers(std::min(threads, jobs.size()));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    if (failures > 0) throw media::Failure("{} of {} files failed", failures, jobs.size());
}

}  // namespace

void run(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    const std::vector<Shader> shaders = compile_and_report(scripts);
    if (request.input && is_batch(*request.input)) return filter_files(request, scripts, shaders);
    Selection input(request);
    Chain chain(request, scripts, shaders, input.stream.rate);
    Progress progress(input.count(), "frame");
    filter(request, input, chain, &progress);
}

}  // namespace shd::command
