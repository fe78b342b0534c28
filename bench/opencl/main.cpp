// Times the OpenCL back end against the limits of its device and its bus, and against the CPU.
#include <CLI/CLI.hpp>
#include <future>
#include <random>
#include <sstream>

#include "media/failure.h"
#include "opencl/peer.h"
#include "shd/shd.hpp"

namespace shd::bench {
namespace {

constexpr int stream_frames = 24;

struct Filtering {
    std::string name;  ///< without a snippet, those of a chain of the library's shaders
    Format format;
    int tolerance;  ///< in codes, against the CPU
    std::string snippet{};
};

const std::vector<Filtering> filterings{
    {"colorkey", Format::Rgba, 1},
    {"v210_decode", Format::V210, 0},
    {"transpose", Format::Rgba, 0},
    {"transpose", Format::Yuv420p, 0},
    {"levels grayscale rgb_to_yuv", Format::Rgba, 1},
    {"histeq", Format::Gray, 0},
    {"gaussian_blur", Format::Rgba, 1},
    {"a swirl of 64 taps", Format::Rgba, 1, R"(
        float4 sum = 0;
        for (int n = 0; n < 64; ++n) sum += tex2D(src, uv + 0.0001 * n * sin(uv.yx * 20 + n * 0.02));
        sum / 64)"},
};

Shader shader_of(const Filtering& work) {
    if (!work.snippet.empty()) return *compile(work.snippet, {.is_snippet = true});
    std::vector<Shader> links;
    std::istringstream names(work.name);
    for (std::string name; names >> name;) links.push_back(*compile_library(name));
    return *chain(links);
}

/// Noise, in codes that the format allows.
Image noise_in(const Shape& shape) {
    Image noise({shape.width, shape.height});
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same frame each time
    for (std::byte& byte : noise.bytes()) byte = static_cast<std::byte>(random() >> 8);
    const Shader convert = *compile("pixel", {.is_snippet = true});
    Bindings bindings(convert);
    *bindings.set_input(noise.view());
    Image picture(shape);
    *convert.run(bindings, picture.view());
    return picture;
}

void check_same(std::span<const std::byte> got, const Image& wanted, int tolerance, std::string_view whose) {
    const auto is_near = [&](std::byte a, std::byte b) {
        return std::abs(std::to_integer<int>(a) - std::to_integer<int>(b)) <= tolerance;
    };
    if (!std::equal(wanted.bytes().begin(), wanted.bytes().end(), got.begin(), is_near))
        throw media::Failure("{} differs from the CPU's", whose);
}

/// One shader on one back end.
class Contender {
public:
    Contender(const Shader& shader, RunOptions options)
        : shader_(shader), bindings_(shader), options_(std::move(options)) {}

    void run(const ImageView& input, const MutableImageView& output) {
        *bindings_.set_input(input);
        *shader_.run(bindings_, output, options_);
    }

    Shape output_for(const ImageView& input) {
        *bindings_.set_input(input);
        return *shader_.output_shape(bindings_);
    }

private:
    Shader shader_;
    Bindings bindings_;
    RunOptions options_;
};

using Pair = std::array<DeviceImage, 2>;

/// As `shdc run` does it: while one frame is filtered, the next goes up and the one before comes down.
void stream(Contender& gpu, const ImageView& input, const Pair& ins, const Pair& outs, const MutableImageView& output) {
    *copy_pixels(input, ins[0].view());
    std::future<void> down;
    for (size_t n = 0; n < stream_frames; ++n) {
        auto up = std::async(std::launch::async, [&] {
            if (n + 1 < stream_frames) *copy_pixels(input, ins[(n + 1) % 2].view());
        });
        gpu.run(ins[n % 2].view(), outs[n % 2].view());
        if (down.valid()) down.get();
        down = std::async(std::launch::async, [&, n] { *copy_pixels(outs[n % 2].view(), output); });
        up.get();
    }
    down.get();
}

struct Tables {
    std::string on_device =
        "| On the device | shd, ms | Copy, ms | Speed, of the copy's | CPU, ms |\n|---|---|---|---|---|\n";
    std::string over_bus =
        "| Host to host | Bus, ms | Pinned, ms (speed) | Ordinary, ms (speed) | One call, ms | CPU, ms |\n"
        "|---|---|---|---|---|---|\n";
    std::string by_hand;
};

void measure(const Filtering& work, Shape shape, int device, double seconds, ClPeer& peer, Tables& tables) {
    const Shader shader = shader_of(work);
    Contender cpu(shader, {});
    Contender gpu(shader, {.backend = Backend::OpenCl, .device = device});
    shape.format = work.format;
    const Image input = noise_in(shape);
    Image wanted(cpu.output_for(input.view()));
    Image output(wanted.shape());
    cpu.run(input.view(), wanted.view());

    const auto make = [&](const Shape& own, DeviceImage::Place place = {}) {
        return *DeviceImage::make(own, device, place);
    };
    const Pair ins{make(shape), make(shape)};
    const Pair outs{make(output.shape()), make(output.shape())};
    const Pair pinned{make(shape, DeviceImage::Place::Pinned), make(output.shape(), DeviceImage::Place::Pinned)};
    *copy_pixels(input.view(), pinned[0].view());

    const size_t up = input.bytes().size();
    const size_t down = output.bytes().size();
    std::vector<Entrant> entrants{{"pinned", [&] { stream(gpu, pinned[0].view(), ins, outs, pinned[1].view()); }},
                                  {"ordinary", [&] { stream(gpu, input.view(), ins, outs, output.view()); }},
                                  {"device", [&] { gpu.run(ins[0].view(), outs[0].view()); }},
                                  {"one call", [&] { gpu.run(input.view(), output.view()); }},
                                  {"cpu", [&] { cpu.run(input.view(), wanted.view()); }},
                                  {"copy", peer.copy_on_device((up + down) / 2)},
                                  {"bus", peer.cross_bus(up, down, stream_frames)}};
    if (work.name == "colorkey") {
        entrants.push_back({"by hand", peer.colorkey(input)});
        entrants.back().run();
        check_same(peer.result(shape).bytes(), wanted, work.tolerance, "the hand-written kernel's picture");
    }
    std::map<std::string, double> ms;
    for (const Timing& timing : time_in_turns(entrants, seconds)) ms[timing.name] = timing.median();
    for (const char* streamed : {"pinned", "ordinary", "bus"}) ms[streamed] /= stream_frames;

    const std::string name = fmt::format("{}, {}", work.name, name_of(work.format));
    check_same(output.bytes(), wanted, work.tolerance, name);
    check_same({pinned[1].view().planes[0].data, down}, wanted, work.tolerance, name);
    tables.on_device += fmt::format("| {} | {:.3f} | {:.3f} | {:.0f}% | {:.1f} |\n", name, ms["device"], ms["copy"],
                                    100 * ms["copy"] / ms["device"], ms["cpu"]);
    tables.over_bus += fmt::format("| {} | {:.2f} | {:.2f} ({:.0f}%) | {:.2f} ({:.0f}%) | {:.1f} | {:.1f} |\n", name,
                                   ms["bus"], ms["pinned"], 100 * ms["bus"] / ms["pinned"], ms["ordinary"],
                                   100 * ms["bus"] / ms["ordinary"], ms["one call"], ms["cpu"]);
    if (ms.contains("by hand"))
        tables.by_hand =
            fmt::format("colorkey takes {:.2f} of the time of the hand-written kernel, which is {:.3f} ms\n",
                        ms["device"] / ms["by hand"], ms["by hand"]);
}

int time_device(int argc, char** argv) {
    CLI::App app("Times shd on an OpenCL device.");
    std::string only;
    double seconds = 0.5;
    int device = 0;
    Shape shape{7680, 4320};
    app.add_option("--only", only, "Only work with this in its name");
    app.add_option("--seconds", seconds, "For each entrant in each piece of work");
    app.add_option("--device", device, "As 'shdc devices' numbers them");
    app.add_option("--width", shape.width);
    app.add_option("--height", shape.height);
    CLI11_PARSE(app, argc, argv);

    const DeviceInfo facts = (*devices()).at(device);
    ClPeer peer(facts.name, 2 * shape.bytes());
    Tables tables;
    for (const Filtering& work : filterings)
        if (work.name.find(only) != std::string::npos) measure(work, shape, device, seconds, peer, tables);
    fmt::print("{}x{} on {}, and {} threads of {}\n\n{}\n{}\n{}", shape.width, shape.height, facts.name,
               std::thread::hardware_concurrency(), name_of(best_backend()), tables.on_device, tables.over_bus,
               tables.by_hand);
    return 0;
}

}  // namespace
}  // namespace shd::bench

int main(int argc, char** argv) { return shd::bench::run_main(shd::bench::time_device, argc, argv); }
