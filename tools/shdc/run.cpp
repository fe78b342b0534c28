#include <algorithm>
#include <deque>
#include <future>

#include "media/failure.h"
#include "shdc/batch.h"
#include "shdc/output.h"
#include "shdc/progress.h"
#include "shdc/report.h"
#include "shdc/selection.h"

namespace shd::command {
namespace {

using media::Frame;
using RowTaker = std::function<void(Report::Row)>;

/// A frame of the input, on its way to the back end.
struct Arrival {
    explicit Arrival(const RunOptions& options) : resident(options) {
        frame.room = std::bind_front(&Resident::on_host, &resident);
    }

    Resident resident;
    Frame frame;
    bool is_there = false;
    std::optional<ImageView> picture;  ///< none if there is no input
};

/// While one frame is filtered, the next is read and uploaded, and the one before is downloaded and written.
class Pipeline {
public:
    Pipeline(const Request& request, Selection& input, Chain& chain, RowTaker take_row)
        : request_(request), input_(input), chain_(chain), take_row_(std::move(take_row)) {
        while (arrivals_.size() < ahead_ + 2) arrivals_.emplace_back(request.run);
    }

    void run(Progress* progress) {
        for (size_t n = 0; n <= ahead_; ++n) read(n);
        bool has_started = false;
        for (size_t n = 0; arrival(n).is_there; ++n) {
            const Frame& frame = arrival(n).frame;
            const bool is_margin = !input_.includes(frame);
            if (is_margin && has_started) break;
            std::future<void> reading = std::async(std::launch::async, &Pipeline::read, this, n + ahead_ + 1);
            const Shape natural =
                chain_.connect(arrival(n).picture, ahead_ > 0 ? arrival(n + 1).picture : std::nullopt);
            if (n == 0) set_up_chain();
            if (!is_margin && !std::exchange(has_started, true) && !request_.out.path.empty())
                output_.emplace(request_, chain_, input_.stream, frame, natural, fields_);
            for (int field = 0; field < fields_; ++field) {
                if (is_margin) run_chain(frame, field, natural, request_.run);
                else draw(frame, natural, field);
            }
            if (progress != nullptr && !is_margin) progress->count();
            reading.get();
        }
        if (!has_started && request_.time)
            throw media::Failure("there is no frame from {} until {} seconds", request_.time->first,
                                 request_.time->second);
        if (!has_started) throw media::Failure("{} ends before frame {}", *request_.input, request_.first_frame);
        if (writing_.valid()) writing_.get();
        if (output_) output_->finish();
    }

private:
    Arrival& arrival(size_t n) { return arrivals_[n % arrivals_.size()]; }

    void read(size_t n) {
        Arrival& next = arrival(n);
        next.is_there = input_.read(next.frame);
        next.picture.reset();
        if (next.is_there && request_.input) next.picture = next.resident.receive(next.frame.view);
    }

    void set_up_chain() {
        fields_ = chain_.fields();
        chain_.set_length(input_.count() ? std::optional(*input_.count() * fields_) : std::nullopt);
        if (!chain_.reads_duration()) return;
        if (const std::optional<double> seconds = input_.duration()) chain_.bindings().set_duration(*seconds);
        else
            media::tell("warning",
                        "the input does not say its length, so shd_duration is infinite; --time :B says how long");
    }

    /// Its pixels are in `results_[turn_]`.
    Report::Row run_chain(const Frame& frame, int field, const Shape& shape, const RunOptions& options) {
        const int64_t number = frame.number * fields_ + field;
        const double seconds = input_.stream.tick.times(frame.time * fields_ + frame.duration * field) / fields_;
        chain_.bindings().set_field(field);
        chain_.run(number, seconds, results_[turn_ ^= 1].reshape(shape), options);
        const std::span<const Reduction> reductions = chain_.bindings().reductions();
        return {"", number, seconds, {reductions.begin(), reductions.end()}};
    }

    void draw(const Frame& frame, const Shape& natural, int field) {
        const Shape shape = output_ ? output_->shape_for(frame, natural) : natural;
        bool has_lost_transparency = false;
        RunOptions options = request_.run;
        if (output_ && output_->awaits_transparency()) options.lost_transparency = &has_lost_transparency;
        options.dithers = output_ && output_->dithers(frame);
        if (input_.count() == 1 && chain_.shader().reflection().needs_to_settle) {
            media::tell("note", "the effect builds on earlier frames, so it sees this picture {} times first",
                        frames_to_settle);
            settle(chain_.shader(), chain_.bindings(), results_[turn_].reshape(shape), request_.run);
        }
        Report::Row row = run_chain(frame, field, shape, options);
        Resident& result = results_[turn_];

        if (request_.report && row.reductions.empty())
            throw media::Misuse("--report needs a shader with a target that says 'reduce', such as measure or compare");
        if (request_.report) take_row_(std::move(row));
        if (!output_) return;
        if (writing_.valid()) writing_.get();
        writing_ =
            std::async(std::launch::async, [this, &result, has_lost_transparency,
                                            label = output_->label_of(frame, shape.tags.colours, field)]() mutable {
                label.view = result.deliver();
                output_->write(label, has_lost_transparency);
            });
    }

    const Request& request_;
    Selection& input_;
    Chain& chain_;
    RowTaker take_row_;
    size_t ahead_ = reads_next_frame(chain_.shader()) ? 1 : 0;
    int fields_ = 1;
    std::deque<Arrival> arrivals_;
    std::array<Resident, 2> results_{Resident(request_.run), Resident(request_.run)};
    size_t turn_ = 0;
    std::optional<Output> output_;
    std::future<void> writing_;  ///< last, so that it ends before what it uses goes
};

/// Returns what went wrong, if anything did.
std::optional<std::string> filter_file(Request request, const FileJob& job, const Chain& model,
                                       std::vector<Report::Row>& rows) try {
    request.input = job.input;
    request.out.path = job.output;
    request.out.is_one_file = true;
    Selection input(request, reads_next_frame(model.shader()));
    Chain chain(request, model, input.stream.rate);
    if (!job.output.empty()) std::filesystem::create_directories(std::filesystem::absolute(job.output).parent_path());
    Pipeline(request, input, chain, [&](Report::Row row) {
        rows.emplace_back(std::move(row)).file = job.input;
    }).run(nullptr);
    return std::nullopt;
} catch (const Error& error) {
    return error.message;
} catch (const std::exception& failure) {
    return failure.what();
}

/// Decoding and encoding take most of the time, so the threads take whole files.
void filter_files(Request request, std::span<const Script> scripts, std::span<const Shader> shaders,
                  std::optional<Report>& report) {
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
    std::vector<std::vector<Report::Row>> rows(jobs.size());
    const auto work = [&] {
        for (size_t n = next++; n < jobs.size(); n = next++) {
            const std::string& name = jobs[n].input;
            const std::optional<std::string> fault = filter_file(request, jobs[n], model, rows[n]);
            const std::scoped_lock lock(mutex);
            progress.count();
            if (!fault) continue;
            ++failures;
            rows[n].clear();
            media::tell("error", "{}{}", fault->find(name) == std::string::npos ? name + ": " : "", *fault);
        }
    };
    std::vector<std::future<void>> workers(std::min(threads, jobs.size()));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    for (const std::vector<Report::Row>& of_file : rows)
        for (const Report::Row& row : of_file) report->add(row);
    if (report && failures < jobs.size()) report->finish();
    if (failures > 0) throw media::Failure("{} of {} files failed", failures, jobs.size());
}

}  // namespace

void run(const Request& request) {
    if (request.out.path.empty() && !request.report) throw media::Misuse("name an output with -o, or a --report");
    const auto named = [](const std::string& path) { return path == "-" ? "/dev/stdout" : path; };
    if (request.report && named(request.out.path) == named(*request.report))
        throw media::Misuse("-o and --report cannot both be {}", *request.report);
    if (media::extension_of(request.out.path) == ".cube") return bake(request);
    const std::vector<Script> scripts = find_scripts(request);
    const std::vector<Shader> shaders = compile_and_report(scripts);
    std::optional<Report> report;
    if (request.report) report.emplace(*request.report);
    if (request.input && is_batch(*request.input, request.out.path))
        return filter_files(request, scripts, shaders, report);

    Request own = request;
    Selection input(own, std::ranges::any_of(shaders, reads_next_frame));
    Chain chain(own, scripts, shaders, input.stream.rate);
    Progress progress(input.count(), "frame");
    Pipeline(own, input, chain, [&](const Report::Row& row) { report->add(row); }).run(&progress);
    if (report) report->finish();
}

}  // namespace shd::command
