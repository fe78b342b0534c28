// Runs shd and its peers on the same frames, in turns, on one thread, and checks every picture.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "media/failure.h"
#include "report.h"
#include "variations.h"
#include "work.h"

namespace shd::bench {
namespace {

void check(const Image& picture, const Image& reference, const std::string& whose, std::optional<int> largest_error,
           double largest_mean_error) {
    double sum = 0;
    int largest = 0;
    for (size_t n = 0; n < picture.bytes().size(); ++n) {
        const int error =
            std::abs(std::to_integer<int>(picture.bytes()[n]) - std::to_integer<int>(reference.bytes()[n]));
        sum += error;
        largest = std::max(largest, error);
    }
    const double mean = sum / static_cast<double>(picture.bytes().size());
    if (mean > largest_mean_error || largest > largest_error.value_or(largest))
        throw media::Failure("{} is wrong by {:.1f} codes on average, and by up to {}", whose, mean, largest);
}

/// OpenCV reads its setting as it is loaded, so this starts the program again.
void hold_peers_to_avx2(char** argv) {
    if (std::getenv("OPENCV_CPU_DISABLE") != nullptr || best_backend() != Backend::Avx512) return;
    setenv("OPENCV_CPU_DISABLE", "AVX512-SKX", 1);
    setenv("HL_JIT_TARGET", "x86-64-linux-sse41-avx-avx2-f16c-fma", 1);
    execv("/proc/self/exe", argv);
    throw media::Failure("cannot start again");
}

Row measure(const Work& work, Backend backend, double seconds) {
    const Image input = input_for(work.input);
    const Image second = work.second ? second_for(*work.second) : Image();
    Image reference(work.output);
    Frames frames{work.kind, input.view(), reference.view(), second.view(), work.sigma};
    if (const Runner loops = prepare_loops(frames)) loops();
    else apply_formula(frames);

    // All write to the same frame, so that where it lies favours nobody.
    Image output(work.output);
    frames.out = output.view();
    frames.is_held_to_avx2 = backend == Backend::Avx2;
    std::vector<Entrant> entrants{{"compile", [&] { Filtering(work, input.view(), backend, 1, second.view()); }},
                                  {"memcpy", copier(work.output)}};
    const auto enter = [&](const std::string& name, const Runner& runner) {
        std::fill(output.bytes().begin(), output.bytes().end(), std::byte{});
        runner();
        check(output, reference, fmt::format("{} by {}", work.name, name),
              name == "shd" ? work.largest_error : std::nullopt, work.largest_mean_error);
        entrants.push_back({name, runner});
    };
    Filtering ours(work, input.view(), backend, 1, second.view());
    enter("shd", [&] { ours.run(output.view()); });
    for (const Peer* peer : Peer::all())
        if (const Runner runner = peer->prepare(frames)) enter(std::string(peer->name), runner);

    const std::vector<Timing> timings = time_in_turns(entrants, seconds);
    if (timings.size() == 3) throw media::Failure("no peer for '{}' is installed; --only picks other work", work.name);
    Row row{work.name, timings[0], timings[1], timings[2], {timings.begin() + 3, timings.end()}};
    std::sort(row.peers.begin(), row.peers.end(), [](const Timing& a, const Timing& b) { return a.best() < b.best(); });
    return row;
}

int run(int argc, char** argv) {
    CLI::App app("Times shd against its peers at 1920x1080.");
    std::string only;
    std::string chart;
    double seconds = 1;
    bool varies = false;
    Backend backend = Backend::Auto;
    const std::map<std::string, Backend> backends{
        {"sse2", Backend::Sse2}, {"avx2", Backend::Avx2}, {"avx512", Backend::Avx512}};
    app.add_option("--only", only, "Only work with this in its name");
    app.add_option("--seconds", seconds, "For each entrant in each piece of work");
    app.add_option("--backend", backend, "shd's. With avx2 the peers are held to that too")
        ->transform(CLI::CheckedTransformer(backends));
    app.add_option("--chart", chart, "An SVG file to write");
    app.add_flag("--variations", varies, "Compare shd with itself under other conditions instead");
    CLI11_PARSE(app, argc, argv);

    if (backend == Backend::Avx2) hold_peers_to_avx2(argv);
    if (varies) {
        fmt::print("{}", as_table(time_variations(seconds)));
        return 0;
    }
    std::vector<Row> rows;
    for (const Work& work : all_work())
        if (work.name.find(only) != std::string::npos) rows.push_back(measure(work, backend, seconds));
    fmt::print("{}", as_table(rows));
    if (!chart.empty() && !(std::ofstream(chart) << as_chart(rows)).flush())
        throw media::Failure("cannot write {}", chart);
    return 0;
}

}  // namespace
}  // namespace shd::bench

int main(int argc, char** argv) { return shd::bench::run_main(shd::bench::run, argc, argv); }
