// Runs each entrant at one piece of work once, for arm64.py to follow under QEMU. It prints their names.
#include <fmt/format.h>
#include <libyuv.h>

#include "work.h"

/// QEMU's log names this function before and after each entrant.
extern "C" [[gnu::noinline]] void shd_trace_mark() { asm volatile(""); }

namespace shd::bench {
namespace {

/// It has our weights for blue and red exchanged, so it is not among the peers whose pictures are checked.
const Peer gray("libyuv's gray", [](const Frames& f) -> Runner {
    if (f.kind != Kind::Gray) return {};
    return [=] { libyuv::ARGBGrayTo(f.source(), f.source_stride(), f.target(), f.target_stride(), width, height); };
});

void trace(std::string_view name, const Runner& run) {
    if (!run) return;
    fmt::print("{}\n", name);
    shd_trace_mark();
    run();
    shd_trace_mark();
}

void trace(const Work& work) {
    const Image input(work.input);
    Image output(work.output);
    Filtering filtering(work, input.view(), Backend::Neon);
    filtering.run(output.view());
    trace("shd", [&] { filtering.run(output.view()); });
    for (const Peer* peer : Peer::all()) trace(peer->name, peer->prepare({work.kind, input.view(), output.view()}));
}

}  // namespace
}  // namespace shd::bench

int main(int argc, char** argv) {
    for (const shd::bench::Work& work : shd::bench::all_work())
        if (argc == 2 && work.name == argv[1]) shd::bench::trace(work);
}
