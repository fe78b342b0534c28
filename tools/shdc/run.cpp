#include "media/failure.h"
#include "shdc/chain.h"

namespace shd::command {
namespace {

/// For input that does not say.
constexpr double frames_per_second = 25;

}  // namespace

void run(const Request& request) {
    media::format_for_sink(request.output, request.out_format, {});  // complains before any work is done
    const std::vector<Script> scripts = find_scripts(request);
    const std::vector<Shader> shaders = compile_and_report(scripts);
    Chain chain(request, scripts, shaders);

    const std::unique_ptr<media::Source> source =
        request.input ? media::open_source(*request.input, request.raw) : nullptr;
    const std::unique_ptr<media::Sink> sink = media::open_sink(request.output);
    Image input;
    for (int64_t frame = 0; source ? source->read(input) : frame == 0; ++frame) {
        chain.connect(source ? &input : nullptr,
                      media::format_for_sink(request.output, request.out_format, input.shape().format));
        sink->write(chain.run(frame, static_cast<double>(frame) / frames_per_second));
    }
    sink->finish();
}

void check(const Request& request) {
    std::optional<Error> failure;
    for (const Script& script : find_scripts(request)) {
        try {
            script.compile_and_report();
        } catch (Error& error) {
            failure = std::move(error);
        }
    }
    if (failure) throw Error(*failure);
}

void dump(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    Chain chain(request, scripts, compile_and_report(scripts));
    Chain::Link& link = chain.links().front();
    Image input;
    if (request.stage == Stage::Assembly) {
        input = sample_input(request);
        chain.connect(&input, request.out_format.value_or(input.shape().format));
    }
    fmt::print("{}", take(link.shader.dump(request.stage, link.bindings, link.result.shape(), request.run)));
}

}  // namespace shd::command
