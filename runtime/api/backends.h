#pragma once

#include "base/fault.h"
#include "exec/stream.h"

namespace shd {

/// For listing code: this does not ask whether the machine can run it.
const jit::Backend& backend_of(Backend backend);

const jit::Backend& open_device(int number);

/// Both throw if the options make no sense. The second also does if this machine cannot follow them.
void check_options(const RunOptions& options);
const jit::Backend& backend_for(const RunOptions& options);

/// Calls `action(backend)`. Left to choose, it falls back on the interpreter if the system refuses executable memory,
/// which shows before anything is drawn.
template <class Action> void with_backend(const RunOptions& options, Stream& stream, Action action) try {
    const jit::Backend& backend = backend_for(options);
    const bool may_choose = options.backend == Backend::Auto;
    try {
        if (!may_choose || !stream.must_interpret) return action(backend);
    } catch (const jit::ExecutionRefused&) {
        if (!may_choose) throw;
        stream.must_interpret = true;
    }
    action(jit::interpreter());
} catch (const TooManyIterations& error) {
    throw stream.compiled().chain.at_loops(error);
}

}  // namespace shd
