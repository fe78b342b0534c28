#include "variations.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "media/failure.h"
#include "stock_stb.h"
#include "work.h"

namespace shd::bench {
namespace {

Work work_named(std::string_view name) {
    const std::vector<Work> all = all_work();
    return *std::find_if(all.begin(), all.end(), [&](const Work& work) { return work.name == name; });
}

/// Its standard output goes to a pipe, which this empties.
void run_program(const char* program, std::vector<const char*> arguments) {
    arguments.insert(arguments.begin(), program);
    arguments.push_back(nullptr);
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw media::Failure("cannot make a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, program, &actions, nullptr, const_cast<char**>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    for (std::vector<char> bytes(1 << 20); read(ends[0], bytes.data(), bytes.size()) > 0;) continue;
    close(ends[0]);
    int status = -1;
    if (error == 0) waitpid(child, &status, 0);
    if (status != 0) throw media::Failure("{} failed", program);
}

void run_shdc(std::vector<const char*> arguments) { run_program(SHD_COMMAND, std::move(arguments)); }

/// A piece of work with its frames.
struct Trial {
    explicit Trial(Work own) : work(std::move(own)), input(input_for(work.input)), output(work.output) {}

    /// `before` is called for each frame.
    Runner runner(Backend backend = Backend::Auto, int threads = 1, const std::function<void(Bindings&)>& before = {}) {
        return [=, this, filtering = std::make_shared<Filtering>(work, input.view(), backend, threads)] {
            if (before) before(filtering->bindings());
            filtering->run(output.view());
        };
    }

    Work work;
    Image input;
    Image output;
};

class Variations {
public:
    explicit Variations(double seconds) : seconds_(seconds) {}

    std::vector<Ratio> run() && {
        for (const char* name :
             {"gray", "matrix", "key", "colorkey", "gamma", "five taps", "yuv420p to rgba", "v210 to rgba"})
            instruction_sets(name);
        for (const char* name : {"mandelbrot", "rotate"}) threads(name);
        changing_parameter("key", "near", 0.15);
        changing_parameter("gamma", "gamma", 2.2);
        changing_parameter("rotate", "angle", 10);
        for (const char* name : {"five taps", "sharpen", "gaussian_blur, sigma 2"}) other_stride(name);
        other_spelling();
        blur_radius();
        cliffs();
        chain_against_links({"levels", "grayscale", "rgb_to_yuv"});
        chain_against_links({"srgb_to_linear", "sharpen", "linear_to_srgb"});
        taps_on_video(5, "return 5 * c - (at(uv, -1, 0) + at(uv, 1, 0) + at(uv, 0, -1) + at(uv, 0, 1));");
        taps_on_video(25, "for (int n = 0; n < 25; ++n) c += at(uv, n % 5 - 2, n / 5 - 2) * cos(n); return c;");
        for (const char* name : {"gray", "five taps"})
            for (const int scale : {2, 4}) growth(name, scale);
        compilation();
        png();
        command();
        thumbnails();
        mapping();
        return std::move(ratios_);
    }

private:
    double ratio(const Runner& first, const Runner& second) const {
        const std::vector<Timing> timings = time_in_turns({{{}, first}, {{}, second}}, seconds_);
        return timings[0].best() / timings[1].best();
    }

    void instruction_sets(const std::string& name) {
        Trial trial(work_named(name));
        for (const Backend backend : {Backend::Avx2, Backend::Sse2})
            if (backend < best_backend())
                ratios_.push_back({fmt::format("{}: {} / {}", name, name_of(backend), name_of(best_backend())),
                                   ratio(trial.runner(backend), trial.runner())});
    }

    void threads(const std::string& name) {
        Trial trial(work_named(name));
        ratios_.push_back({name + ": one thread / two", ratio(trial.runner(), trial.runner(Backend::Auto, 2))});
    }

    void changing_parameter(const std::string& name, const char* parameter, double value) {
        Trial trial(work_named(name));
        const auto change = [&](Bindings& bindings) { media::take(bindings.set(parameter, value += 1e-5)); };
        ratios_.push_back({name + ": parameter changed for each frame / kept",
                           ratio(trial.runner(Backend::Auto, 1, change), trial.runner())});
    }

    void other_stride(const std::string& name) {
        Work narrower = work_named(name);
        narrower.input.width -= 2;
        narrower.output.width -= 2;
        ratios_.push_back({name + ": two pixels narrower, so that rows start anywhere / as it is",
                           ratio(Trial(narrower).runner(), Trial(work_named(name)).runner())});
    }

    void other_spelling() {
        Trial respelt({.shader = R"(
            Texture2D picture;
            SamplerState nearest { Filter = Point; };
            static const int2 ways[] = {0, 1, 1, 0, 0, -1, -1, 0};
            float4 main(float2 uv : TEXCOORD0) : SV_Target {
                float4 centre = picture.Sample(nearest, uv), detail = 0;
                for (int n = 0; n < 4; ++n) detail += centre - picture.Sample(nearest, uv, ways[n]);
                return float4(centre.rgb + detail.rgb, centre.a);
            })"});
        ratios_.push_back({"five taps: as a loop over differences / as it is",
                           ratio(respelt.runner(), Trial(work_named("five taps")).runner())});
    }

    void blur_radius() {
        const auto blur = [](const std::string& radius) {
            return Trial({.shader = filter(radius, "c = 0; for (int n = -radius; n <= radius; ++n)"
                                                   " c += tex2D(src, uv + float2(n * shd_size.z, 0));"
                                                   "return c / (2 * radius + 1);")});
        };
        ratios_.push_back({"blur: radius a parameter / a constant",
                           ratio(blur("int radius = 4;").runner(), blur("static const int radius = 4;").runner())});
    }

    void cliffs() {
        const Shape small{width / 2, height / 4};
        const auto taps = [&](const std::string& loops) {
            return Trial({.shader = filter("int radius = 20;",
                                           loops + "c += tex2D(src, uv + int2(x, y) * shd_size.zw); return c / 2000;"),
                          .input = small,
                          .output = small});
        };
        const auto box = [&](int radius) {
            return taps(fmt::format("int r = radius + {}; for (int y = -r; y <= r; ++y) for (int x = -r; x <= r; ++x) ",
                                    radius - 20));
        };
        ratios_.push_back(
            {"a box of 45x45 taps / 41x41, which is 1.20 times as many", ratio(box(22).runner(), box(20).runner())});
        const auto next_frame = [frame = 0](Bindings& bindings) mutable { bindings.set_time(++frame, 0); };
        const auto row = [&](const std::string& count) {
            return taps("for (int x = 0, y = 0; x < " + count + "; ++x) ");
        };
        ratios_.push_back(
            {"a loop of `100 + shd_frame % 2` taps / one of 100",
             ratio(row("100 + shd_frame % 2").runner(Backend::Auto, 1, next_frame), row("100").runner())});
        const auto blur = [](const char* sigma) {
            Work work = work_named("gaussian_blur, sigma 2");
            work.parameters = {{"sigma", sigma}};
            return Trial(work);
        };
        ratios_.push_back({"`gaussian_blur`: sigma 200 / sigma 20", ratio(blur("200").runner(), blur("20").runner())});
    }

    /// Each reads what the one before has written, as it would in a pipeline.
    static Runner one_by_one(const std::vector<Work>& steps) {
        const auto frames = std::make_shared<std::vector<Image>>(1, input_for(steps[0].input));
        frames->reserve(steps.size() + 1);
        const auto filters = std::make_shared<std::vector<Filtering>>();
        for (const Work& step : steps) {
            filters->emplace_back(step, frames->back().view());
            frames->emplace_back(step.output);
        }
        return [=] {
            for (size_t n = 0; n < filters->size(); ++n) (*filters)[n].run((*frames)[n + 1].view());
        };
    }

    void chain_against_links(const std::vector<std::string>& links) {
        Trial whole({.shader = links[0], .later_links = {links.begin() + 1, links.end()}});
        std::vector<Work> steps;
        steps.reserve(links.size());
        for (const std::string& link : links) steps.push_back({.shader = link});
        ratios_.push_back({fmt::format("`{}`: as a chain / one by one", fmt::join(links, " ")),
                           ratio(whole.runner(), one_by_one(steps))});
    }

    void taps_on_video(int taps, const std::string& body) {
        const Shape yuv{width, height, Format::Yuv420p};
        const std::string shader =
            filter("float4 at(float2 uv, int x, int y) { return tex2D(src, uv + int2(x, y) * shd_size.zw); }", body);
        Trial direct({.shader = shader, .input = yuv, .output = yuv, .chroma = Filter::Linear});
        const Runner through_rgba = one_by_one({{.shader = "identity", .input = yuv, .chroma = Filter::Linear},
                                                {.shader = shader},
                                                {.shader = "identity", .output = yuv, .chroma = Filter::Linear}});
        ratios_.push_back({fmt::format("{} taps: on yuv420p / converted to RGBA and back", taps),
                           ratio(direct.runner(), through_rgba)});
    }

    void growth(const std::string& name, int scale) {
        Work large = work_named(name);
        large.input = large.output = {scale * width, scale * height};
        const auto against_copy = [&](const Work& work) { return ratio(Trial(work).runner(), copier(work.output)); };
        ratios_.push_back({fmt::format("{}: growth to {}x{} / memcpy's", name, scale * width, scale * height),
                           against_copy(large) / against_copy(work_named(name))});
    }

    void compilation() {
        const Image input({64, 64});
        const auto compiler = [&](int instructions) {
            std::string body;
            for (int n = 0; n < instructions; n += 4) body += "c.r = abs(c.r * c.g - c.b) * c.a;\n";
            return [&, work = Work{.shader = filter("", body + "return c;"), .output = input.shape()}] {
                Filtering(work, input.view());
            };
        };
        ratios_.push_back(
            {"compiling 100,000 instructions / ten times 10,000", ratio(compiler(100'000), compiler(10'000)) / 10});
    }

    void png() {
        const std::string stem = std::filesystem::temp_directory_path() / fmt::format("shd-bench-{}", getpid());
        const std::string in = stem + "-in.png";
        const std::string out = stem + "-out.png";
        run_shdc({"run", "-e", grain, "--size", "1920x1080", "-i", SHD_SAMPLE_PICTURE, "-o", in.c_str()});
        const auto ours = [&] { run_shdc({"run", "grayscale", "-i", in.c_str(), "-o", out.c_str()}); };
        const auto stock = [&] {
            if (!copy_with_stock_stb(in.c_str(), out.c_str())) throw media::Failure("stb cannot copy {}", in);
        };
        ratios_.push_back({"a PNG through `shdc run grayscale` / loaded and saved by stock stb", ratio(ours, stock)});
        for (const std::string& file : {in, out}) std::filesystem::remove(file);
    }

    void command() {
        const std::string clip = std::filesystem::temp_directory_path() / fmt::format("shd-bench-{}.y4m", getpid());
        run_program("ffmpeg", {"-v", "error", "-loop", "1", "-i", SHD_SAMPLE_PICTURE, "-frames", "100", "-s",
                               "1920x1080", "-pix_fmt", "yuv420p", clip.c_str()});
        const auto ours = [&] {
            run_shdc({"run", "resize", "-p", "height=720", "--matrix=709", "--range=limited", "-i", clip.c_str(), "-o",
                      "-"});
        };
        const auto ffmpeg = [&] {
            run_program("ffmpeg",
                        {"-v", "error", "-i", clip.c_str(), "-vf", "scale=-1:720", "-f", "yuv4mpegpipe", "-"});
        };
        ratios_.push_back({"`shdc run resize -p height=720`, Y4M file to pipe, all cores / the `ffmpeg` command",
                           ratio(ours, ffmpeg)});
        std::filesystem::remove(clip);
    }

    /// One photo stands for them all, under 100 names.
    void thumbnails() {
        namespace fs = std::filesystem;
        const fs::path folder = fs::temp_directory_path() / fmt::format("shd-bench-{}", getpid());
        const std::string photo = folder / "0.jpg";
        const std::string photos = folder / "*.jpg";
        const std::string small = folder / "small";
        fs::create_directories(small);
        run_shdc(
            {"run", "-e", grain, "--size", "2048x1365", "-i", SHD_SAMPLE_PICTURE, "-o", photo.c_str(), "--quality=90"});
        for (int n = 1; n < 100; ++n) fs::copy_file(photo, folder / fmt::format("{}.jpg", n));
        const auto ours = [&] {
            run_shdc({"run", "resize:width=320:height=320:fit=contain", "-i", photos.c_str(), "-o", small.c_str()});
        };
        const auto mogrify = [&] {
            run_program("mogrify", {"-path", small.c_str(), "-thumbnail", "320x320", photos.c_str()});
        };
        ratios_.push_back(
            {"thumbnails of 100 JPEGs of 2048x1365, all cores / `mogrify -thumbnail`", ratio(ours, mogrify)});
        fs::remove_all(folder);
    }

    void mapping() {
        const std::string source =
            fmt::format("static const float factors[] = {{{}}}; float curve(float x) {{ float sum = 0;"
                        " for (int n = 0; n < {}; ++n) sum = sum * x + factors[n]; return sum; }}",
                        fmt::join(polynomial, ", "), polynomial.size());
        const Function curve = media::take(media::take(compile_script(source)).find("curve"));
        Bindings bindings(curve);
        std::vector<float> in(1'000'000);
        for (size_t n = 0; n < in.size(); ++n) in[n] = static_cast<float>(n) * 1e-6F;
        std::vector<float> out = in;
        std::vector<float> reference = in;
        const auto ours = [&] { media::take(curve.map(bindings, {in}, {out}, {.threads = 1})); };
        ours();
        cpp_polynomial(in, reference);
        if (!std::equal(out.begin(), out.end(), reference.begin(),
                        [](float a, float b) { return std::abs(a - b) < 1e-6; }))
            throw media::Failure("the mapped polynomial is wrong");
        ratios_.push_back({"a polynomial mapped over a million floats / the C++ loop",
                           ratio(ours, [&] { cpp_polynomial(in, out); })});
    }

    double seconds_;
    std::vector<Ratio> ratios_;
};

}  // namespace

std::vector<Ratio> time_variations(double seconds) { return Variations(seconds).run(); }

}  // namespace shd::bench
