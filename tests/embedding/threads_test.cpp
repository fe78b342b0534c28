#include <atomic>
#include <thread>

#include "embedding/support.h"

namespace shd::test {
namespace {

using Draw = std::function<void(int, int)>;
using Clock = std::chrono::steady_clock;

/// Five threads take three rows at a time, from the bottom up.
void on_host_threads(int rows, const Draw& draw) {
    std::atomic<int> next = rows;
    std::array<std::jthread, 5> threads;
    for (std::jthread& thread : threads)
        thread = std::jthread([&] {
            for (int end = 0; (end = next.fetch_sub(3)) > 0;) draw(std::max(end - 3, 0), end);
        });
}

}  // namespace

TEST_CASE("eight threads share one shader and one function", "[threads]") {
    const Shader shader = take(compile_library(GENERATE("histeq", "gaussian_blur", "colorkey")));
    const Function square = take(take(compile_script("int square(int n) { return n * n; }")).find("square"));
    const std::array formats{Format::Rgba, Format::Yuv420p, Format::V210, Format::Gray};
    std::array<Image, 4> inputs;
    for (size_t n = 0; n < inputs.size(); ++n) inputs[n] = random_picture({300, 200, formats[n]});
    std::vector<Image> outputs(8);
    std::vector<std::vector<int32_t>> numbers(8, std::vector<int32_t>(40'000, 3));
    {
        std::vector<std::jthread> threads;
        for (size_t n = 0; n < outputs.size(); ++n)
            threads.emplace_back([&, n] {
                const Image& input = inputs[n % 4];
                const RunOptions options{.threads = n < 4 ? 1 : 0};
                for (int frame = 0; frame < 3; ++frame)
                    outputs[n] = filtered(shader, input.view(), input.shape(), options);
                Bindings bindings(square);
                take(square.map(bindings, {numbers[n]}, {numbers[n]}, options));
            });
    }
    for (size_t n = 0; n < outputs.size(); ++n) {
        CHECK(same(outputs[n], filtered(shader, inputs[n % 4].view(), outputs[n].shape(), {.threads = 1})));
        CHECK(std::count(numbers[n].begin(), numbers[n].end(), 9) == 40'000);
    }
}

TEST_CASE("the host's threads draw any ranges of rows, pass by pass", "[threads]") {
    const Shader shader = take(compile_library("histeq"));
    const Image input = random_picture({70, 61, GENERATE(Format::Rgba, Format::Yuv420p)});
    std::vector<int> passes;
    const RunOptions options{.threads = GENERATE(0, 2, 5), .scheduler = [&](int rows, const Draw& draw) {
                                 passes.push_back(rows);
                                 on_host_threads(rows, draw);
                             }};
    CHECK(same(filtered(shader, input.view(), input.shape(), options), filtered(shader, input.view(), input.shape())));
    // A plane of luma has its bytes counted first.
    CHECK(passes == (input.shape().format == Format::Rgba ? std::vector{61, 1, 61} : std::vector{61, 1, 1, 61}));
}

TEST_CASE("a scheduler that goes wrong is an error") {
    const Shader shader = take(compile("float4 main() : COLOR { return 1; }"));
    Bindings bindings(shader);
    Image frame({8, 8});
    const auto with = [&](const Scheduler& scheduler) {
        return complaint(shader.run(bindings, frame.view(), {.scheduler = scheduler}));
    };
    CHECK_THAT(with([](int rows, const Draw& draw) { draw(0, rows - 1); }), Contains("each of the 8 rows once"));
    CHECK_THAT(with([](int rows, const Draw& draw) { draw(4, rows + 4); }), Contains("each of the 8 rows once"));
    CHECK(with([](int, const Draw&) { throw std::runtime_error("no threads"); }) == "the scheduler failed: no threads");
    CHECK_THAT(with([](int, const Draw& draw) { draw(0, 4), draw(0, 4); }), Contains("each of the 8 rows once"));
    CHECK(with(on_host_threads).empty());
}

// Left alone, one row of this would take minutes.
TEST_CASE("a run ends when it is cancelled or late, and the next one works", "[threads]") {
    const std::string start = GENERATE("pixel.r", "uv.x");
    const Shader shader = take(compile("sampler s; int steps; float4 main(float2 uv : TEXCOORD) : COLOR {"
                                       " float4 pixel = tex2D(s, uv); float x = " +
                                       start +
                                       ";"
                                       " for (int n = 0; n != steps; ++n) x = sin(x) + 1; return x > 1.9; }"));
    const Image input({32768, 2});
    Image output(input.shape());
    for (const Backend backend : backends()) {
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        take(bindings.set("steps", -1));  // a minute for one vector
        RunOptions options{.backend = backend, .max_iterations = UINT32_MAX};
        options.deadline = Clock::now() + std::chrono::milliseconds(5);
        CHECK(shader.run(bindings, output.view(), options).error().cause == Error::Cause::Deadline);

        options.deadline.reset();
        const std::stop_source source;
        options.stop = source.get_token();
        const std::jthread canceller([stopper = source]() mutable {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            stopper.request_stop();
        });
        CHECK(shader.run(bindings, output.view(), options).error().cause == Error::Cause::Cancelled);

        take(bindings.set("steps", 9));
        take(shader.run(bindings, output.view(), {.backend = backend}));
        CHECK(output.bytes()[output.bytes().size() - 2] == std::byte{255});
    }
}

TEST_CASE("a cancelled run leaves a target that feeds itself as it was") {
    const Shader shader = take(compile(R"(Texture2D sum;
        float4 add(float4 at : SV_Position) : COLOR { return sum[at.xy] + 10 / 255.0; }
        float4 show(float4 at : SV_Position) : COLOR { return sum[at.xy]; }
        technique { pass < string target = "sum"; > { PixelShader = compile ps_3_0 add(); }
                    pass { PixelShader = compile ps_3_0 show(); } })"));
    Bindings bindings(shader);
    Image frame({2, 2});
    for (const int code : {10, 20, 30}) {
        take(shader.run(bindings, frame.view()));
        CHECK(std::to_integer<int>(frame.bytes()[0]) == code);
        CHECK_FALSE(shader.run(bindings, frame.view(), {.deadline = Clock::now()}));
    }
}

TEST_CASE("the limit on iterations is exact") {
    const Shader shader = take(compile("sampler s; int steps; float4 main(float2 uv : TEXCOORD) : COLOR { float x = "
                                       "tex2D(s, uv).r; [loop] for (int n = 0; n < steps; ++n) x += 1; return x; }"));
    const Image input({40, 2});
    Image output(input.shape());
    const uint32_t limit = GENERATE(0, 9, 1023, 1024, 1025, 2048, 5000);
    for (const Backend backend : backends()) {
        Bindings bindings(shader);
        take(bindings.set_input(input.view()));
        for (const uint32_t steps : {limit, limit + 1}) {
            take(bindings.set("steps", steps));
            CHECK(bool{shader.run(bindings, output.view(), {.backend = backend, .max_iterations = limit})} ==
                  (steps == limit));
        }
    }
}

TEST_CASE("a kernel that asks for more iterations goes on where it was") {
    const Shader shader = take(compile("float4 main(float4 at : SV_Position) : COLOR { int n = 0;"
                                       " while (n < at.x * 100 + at.x * at.y) ++n; return n % 251 / 255.0; }"));
    for (const Backend backend : backends()) {
        Bindings bindings(shader);
        Image output({70, 5, Format::Gray});
        take(shader.run(bindings, output.view(), {.backend = backend}));
        for (int n = 0; n < 70 * 5; ++n) {
            const int row = n / 70;
            REQUIRE(std::to_integer<int>(output.bytes()[n]) ==
                    static_cast<int>(std::ceil((n % 70 + 0.5) * (100.5 + row))) % 251);
        }
    }
}

}  // namespace shd::test
