#pragma once

#include "exec/arguments.h"
#include "exec/arrays.h"
#include "exec/executor.h"
#include "exec/frames.h"
#include "exec/recompile.h"
#include "graph/build.h"
#include "graph/shapes.h"

namespace shd {

/// What a `Shader` or a `Function` refers to.
struct Compiled {
    explicit Compiled(std::vector<std::shared_ptr<const Effect>> links) : chain(std::move(links)) {}

    Chain chain;
    graph::PlanCache plans;
    jit::Cache<std::vector<Recompiled>, Compiled> recompiled;
};

/// A chain at work on one stream of frames or calls: what `Bindings` refers to. Its functions throw `Error`.
class Stream {
public:
    /// `strip_rows` is as `Schedule::update` takes it.
    explicit Stream(std::shared_ptr<const Compiled> compiled, uint32_t strip_rows = 0);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    const Compiled& compiled() const { return *compiled_; }
    Arguments& arguments() { return arguments_; }
    void set_time(int64_t frame, double seconds);
    void set_duration(double seconds) { state_.clock.duration = seconds; }
    void set_field(int field);
    std::span<const Reduction> reductions() const { return running_ ? running_->reductions() : reductions_; }

    Shape output_shape(graph::OutputSize size);
    bool is_pointwise(const Shape& output);
    bool maps_colours(const Shape& output);
    /// As it has been compiled for this output.
    const Chain& chain_for(const Shape& output);
    bool draws_fields();
    bool is_opaque(const Shape& output, const RunOptions& options);

    /// All that a run does before it generates code.
    const Executor& plan(const Shape& output, const RunOptions& options, const jit::Backend& backend);
    void prepare(const Shape& output, const RunOptions& options, const jit::Backend& backend);
    void run(const MutableImageView& output, const RunOptions& options, const jit::Backend& backend);
    void map(std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs, const RunOptions& options,
             const jit::Backend& backend);

    /// The system has refused it executable memory.
    bool must_interpret = false;

private:
    using Build = graph::Graph (*)(const Chain&, const graph::Settings&, graph::Oracle&);

    /// The stream that does the work, with our arguments, if the chain is compiled for each output. A new one goes to
    /// `kept`.
    Stream* stand_in(const Shape& output, std::unique_ptr<Stream>& kept);
    const graph::Graph& update_plan(Build build, const Shape& output, const RunOptions& options,
                                    const jit::Backend& backend);

    std::shared_ptr<const Compiled> compiled_;
    uint32_t strip_rows_;
    graph::StreamState state_;
    Arguments arguments_;
    Frames frames_;
    std::vector<Reduction> reductions_;
    Frame bounce_buffer_;  ///< for an output that lies elsewhere, or in columns

    graph::Settings settings_;
    std::unique_ptr<graph::Oracle> oracle_;  ///< none unless the executor's plan came from it
    std::optional<Executor> executor_;
    Workers workers_;
    ArrayRunner arrays_;
    /// The stand-ins of the latest run, and of a question about another output, which must not disturb what that
    /// remembers.
    std::unique_ptr<Stream> running_;
    std::unique_ptr<Stream> asked_;
    std::vector<Recompiled> recompiled_;  ///< if this is one
};

}  // namespace shd
