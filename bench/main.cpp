// Runs shd and its peers on the same frames, in turns, on one thread, and checks every picture.
#include <CLI/CLI.hpp>
#include <chrono>
#include <fstream>

#include "media/failure.h"
#include "media/streams.h"
#include "report.h"
#include "work.h"

namespace shd::bench {
namespace {

using media::take;
using Clock = std::chrono::steady_clock;

/// Peers round and filter in their own ways, by up to this many codes on average.
constexpr double largest_mean_error = 2;

std::string source_of(const std::string& shader) {
    for (const LibraryShader& each : library())
        if (each.name == shader) return std::string(each.source);
    return shader;
}

/// The sample picture with grain, so that no peer gains from flat areas.
Image input_for(const Shape& shape) {
    media::Frame sample;
    media::open_source(SHD_SAMPLE_PICTURE, {})->read(sample);
    const Shader grain = take(
        compile("pixel.rgb + (frac(sin(dot(xy, float2(12.1, 78.7))) * 4375.5) - 0.5) * 0.03", {.is_snippet = true}));
    Bindings bindings(grain);
    take(bindings.set_input(sample.view));
    Image input(shape);
    take(grain.run(bindings, input.view()));
    return input;
}

void check(const Image& picture, const Image& reference, const std::string& whose) {
    double error = 0;
    for (size_t n = 0; n < picture.bytes().size(); ++n)
        error += std::abs(std::to_integer<int>(picture.bytes()[n]) - std::to_integer<int>(reference.bytes()[n]));
    error /= static_cast<double>(picture.bytes().size());
    if (error > largest_mean_error) throw media::Failure("{} is wrong by {:.1f} codes on average", whose, error);
}

/// Each gets a few frames in a row, so that it runs with its own data in the cache. Slow ones sit out some turns.
void time_in_turns(const std::vector<std::pair<Timing*, Runner>>& entrants, double seconds) {
    std::vector<double> spent(entrants.size());
    const Clock::time_point start = Clock::now();
    const auto since = [](Clock::time_point then) {
        return std::chrono::duration<double, std::milli>(Clock::now() - then).count();
    };
    while (since(start) < 1000 * seconds || *std::min_element(spent.begin(), spent.end()) == 0) {
        const size_t n = std::min_element(spent.begin(), spent.end()) - spent.begin();
        for (int frame = 0; frame < 4; ++frame) {
            const Clock::time_point before = Clock::now();
            entrants[n].second();
            spent[n] += entrants[n].first->milliseconds.emplace_back(since(before));
        }
    }
    for (const auto& entrant : entrants)
        std::sort(entrant.first->milliseconds.begin(), entrant.first->milliseconds.end());
}

Row measure(const Work& work, Backend backend, double seconds) {
    const Image input = input_for(work.input);
    Image reference(work.output);
    cpp_peer.prepare({work.kind, input.view(), reference.view()})();

    // All write to the same frame, so that where it lies favours nobody.
    Image output(work.output);
    const auto checked = [&](const Runner& runner, std::string_view name) {
        std::fill(output.bytes().begin(), output.bytes().end(), std::byte{});
        runner();
        check(output, reference, fmt::format("{} by {}", work.name, name));
        return runner;
    };
    const RunOptions options{.backend = backend, .threads = 1, .chroma = Filter::Point};
    const std::string source = source_of(work.shader);
    const auto bind = [&](const Shader& shader) {
        Bindings bindings(shader);
        for (const auto& [name, value] : work.parameters) take(bindings.set(name, value));
        take(bindings.set_input(input.view()));
        take(shader.prepare(bindings, work.output, options));
        return bindings;
    };
    const Shader shader = take(compile(source));
    Bindings bindings = bind(shader);
    const Image original({width, height});
    Image copy = original;

    Row row{work.name, {}, {}, {}, {}};
    std::vector<std::pair<Timing*, Runner>> entrants{
        {&row.ours, checked([&] { take(shader.run(bindings, output.view(), options)); }, "shd")},
        {&row.copy, [&] { std::memcpy(copy.bytes().data(), original.bytes().data(), original.bytes().size()); }},
        {&row.compile, [&] { bind(take(compile(source))); }}};
    row.peers.reserve(Peer::all().size());
    for (const Peer* peer : Peer::all())
        if (const Runner runner = peer->prepare({work.kind, input.view(), output.view()}))
            entrants.emplace_back(&row.peers.emplace_back(Timing{std::string(peer->name)}),
                                  checked(runner, peer->name));
    time_in_turns(entrants, seconds);
    std::sort(row.peers.begin(), row.peers.end(), [](const Timing& a, const Timing& b) { return a.best() < b.best(); });
    return row;
}

int run(int argc, char** argv) {
    CLI::App app("Times shd against its peers at 1920x1080.");
    std::string only;
    std::string chart;
    double seconds = 5;
    Backend backend = Backend::Auto;
    const std::map<std::string, Backend> backends{
        {"sse2", Backend::Sse2}, {"avx2", Backend::Avx2}, {"avx512", Backend::Avx512}};
    app.add_option("--only", only, "Only work with this in its name");
    app.add_option("--seconds", seconds, "For each piece of work");
    app.add_option("--backend", backend, "shd's; the peers keep their best")
        ->transform(CLI::CheckedTransformer(backends));
    app.add_option("--chart", chart, "An SVG file to write");
    CLI11_PARSE(app, argc, argv);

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

int main(int argc, char** argv) {
    try {
        return shd::bench::run(argc, argv);
    } catch (const shd::Error& error) {
        std::fprintf(stderr, "%s\n", error.message.c_str());
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
    }
    return 1;
}
