#include <algorithm>
#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

#include "media/failure.h"
#include "shdc/chain.h"

namespace shd::command {
namespace {

using Clock = std::chrono::steady_clock;

class Timings {
public:
    template <class Action> void time(Action action) {
        const Clock::time_point start = Clock::now();
        action();
        samples_.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
        total_ += samples_.back();
    }

    bool has_enough(double milliseconds) const {
        return samples_.size() >= 1000 || (samples_.size() >= 3 && total_ > milliseconds);
    }
    size_t count() const { return samples_.size(); }
    double minimum() const { return *std::min_element(samples_.begin(), samples_.end()); }
    double median() {
        std::sort(samples_.begin(), samples_.end());
        return samples_[samples_.size() / 2];
    }

private:
    std::vector<double> samples_;
    double total_ = 0;
};

/// From text to callable code, with nothing cached. Loading pictures and making room for them is left out.
double time_compilation(const Request& request, std::span<const Script> scripts, Chain& chain, const ImageView& input,
                        const Shape& output) {
    Timings timings;
    // An OpenCL driver remembers what it has built.
    while (timings.count() == 0 || (request.run.backend != Backend::OpenCl && !timings.has_enough(50))) {
        timings.time([&] {
            std::vector<Shader> links;
            for (const Script& script : scripts) links.push_back(take(compile(script.text, script.options)));
            const Shader shader = take(shd::chain(links));
            Bindings bindings = chain.bind(shader);
            take(bindings.set_input(input));
            take(shader.prepare(bindings, output, request.run));
        });
    }
    return timings.median();
}

/// With no frame crossing the bus.
Timings time_on_device(const Request& request, Chain& chain, const ImageView& input, const Shape& output) {
    std::array ends{Resident(request.run), Resident(request.run)};
    chain.connect(ends[0].receive(input));
    const MutableImageView target = ends[1].reshape(output);
    Timings timings;
    while (!timings.has_enough(200))
        timings.time([&] { chain.run(static_cast<int64_t>(timings.count()), 0, target, request.run); });
    chain.connect(input);
    return timings;
}

/// The best of some runs of their own, since reading the clock for each strip takes time too.
std::vector<StageTime> time_stages(const Request& request, Chain& chain, const MutableImageView& output) {
    std::vector<StageTime> best;
    std::vector<StageTime> latest;
    RunOptions options = request.run;
    options.profile = &latest;
    for (Timings timings; !timings.has_enough(100);) {
        timings.time([&] { chain.run(0, 0, output, options); });
        if (best.size() != latest.size()) best = latest;
        for (size_t n = 0; n < best.size(); ++n)
            best[n].milliseconds = std::min(best[n].milliseconds, latest[n].milliseconds);
    }
    return best;
}

/// The comments at the head of each kernel's assembly.
std::vector<std::string> describe_reads(const Request& request, Chain& chain, const Shape& output) {
    std::vector<std::string> lines;
    if (request.run.backend == Backend::Interpreter || request.run.backend == Backend::OpenCl) return lines;
    std::istringstream listing(take(chain.shader().dump(Stage::Assembly, chain.bindings(), output, request.run)));
    for (std::string line; std::getline(listing, line);)
        if (line.starts_with("; ")) lines.push_back(line.substr(2));
    return lines;
}

}  // namespace

void bench(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    Chain chain(request, scripts, compile_and_report(scripts));
    const media::Frame input = sample_input(request);
    const Shape shape = requested_shape(request, chain.connect(input.view));
    const double compile_ms = time_compilation(request, scripts, chain, input.view, shape);

    // The peer is a copy of the output frame. Rounds of each alternate, so both see the same machine.
    Image output(shape);
    chain.run(0, 0, output.view(), request.run);
    const Image original = output;
    Image copy = original;
    Timings frames;
    Timings copies;
    while (!frames.has_enough(500)) {
        for (int n = 0; n < 3; ++n)
            frames.time([&] { chain.run(static_cast<int64_t>(frames.count()), 0, output.view(), request.run); });
        for (int n = 0; n < 3; ++n)
            copies.time([&] { std::memcpy(copy.bytes().data(), original.bytes().data(), shape.bytes()); });
    }

    const std::vector<StageTime> stages = time_stages(request, chain, output.view());
    const bool uses_device = request.run.backend == Backend::OpenCl;
    Timings resident = uses_device ? time_on_device(request, chain, input.view, shape) : Timings();

    const std::string_view backend =
        name_of(request.run.backend == Backend::Auto ? best_backend() : request.run.backend);
    if (request.as_json) {
        nlohmann::ordered_json report{{"backend", backend},
                                      {"width", shape.width},
                                      {"height", shape.height},
                                      {"frames", frames.count()},
                                      {"compile_ms", compile_ms},
                                      {"frame_ms_min", frames.minimum()},
                                      {"frame_ms_median", frames.median()},
                                      {"memcpy_ms_min", copies.minimum()},
                                      {"memcpy_ms_median", copies.median()},
                                      {"reads", describe_reads(request, chain, shape)}};
        for (const StageTime& stage : stages)
            report["stages"].push_back({{"name", stage.name}, {"ms_min", stage.milliseconds}});
        if (uses_device)
            report.update({{"device_ms_min", resident.minimum()}, {"device_ms_median", resident.median()}});
        fmt::print("{}\n", report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
        return;
    }
    fmt::print("{}x{} {} on {}, {} frames\n", shape.width, shape.height, name_of(shape.format), backend,
               frames.count());
    fmt::print("compile  {:8.3f} ms\n", compile_ms);
    fmt::print("frame    {:8.3f} ms at best, median {:.3f} ms\n", frames.minimum(), frames.median());
    if (uses_device)
        fmt::print("device   {:8.3f} ms at best, median {:.3f} ms, with frames that stay there\n", resident.minimum(),
                   resident.median());
    fmt::print("memcpy   {:8.3f} ms at best; a frame takes {:.2f} times that\n", copies.minimum(),
               frames.minimum() / copies.minimum());
    for (size_t n = 0; n < stages.size(); ++n)
        fmt::print("stage {:<3}{:8.3f} ms  {}\n", n + 1, stages[n].milliseconds, stages[n].name);
    for (const std::string& line : describe_reads(request, chain, shape)) fmt::print("{}\n", line);
}

}  // namespace shd::command
