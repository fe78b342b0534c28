// The commands that compile and run nothing.
#include <algorithm>

#include "shdc/chain.h"

namespace shd::command {

void check(const Request& request) {
    std::optional<Error> failure;
    const std::vector<Script> scripts = find_scripts(request);
    std::vector<Shader> links;
    for (const Script& script : scripts) {
        try {
            links.push_back(script.compile_and_report());
        } catch (Error& error) {
            failure = std::move(error);
        }
    }
    if (failure) throw Error(*failure);
    const auto has_settings = [](const Script& script) { return !script.settings.empty(); };
    if (!request.parameters.empty() || !request.textures.empty() || std::ranges::any_of(scripts, has_settings))
        const Chain checks_names(request, scripts, links);
}

void list_devices(const Request& /*request*/) {
    int number = 0;
    for (const DeviceInfo& device : take(devices()))
        fmt::print("{:<3}{} ({}{}, {} MiB)\n", number++, device.name, device.is_cpu ? "a CPU, " : "", device.platform,
                   device.memory >> 20);
}

void dump(const Request& request) {
    const std::vector<Script> scripts = find_scripts(request);
    Request on_host = request;  // a listing needs no device
    if (request.run.backend == Backend::OpenCl) on_host.run = {};
    Chain chain(on_host, scripts, compile_and_report(scripts));
    media::Frame input;
    Shape output;
    if (request.stage >= Stage::Assembly) {
        input = sample_input(request);
        output = requested_shape(request, chain.connect(input.view));
    }
    fmt::print("{}", take(chain.shader().dump(request.stage, chain.bindings(), output, request.run)));
}

}  // namespace shd::command
