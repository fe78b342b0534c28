#include "exec/stream.h"

#include "base/fault.h"
#include "graph/opacity.h"
#include "image/formats.h"

namespace shd {
namespace {

graph::Settings settings_for(const Shape& output, const RunOptions& options) {
    return {.output = output,
            .filter = options.filter,
            .address = options.address,
            .chroma = options.chroma,
            .alpha = options.alpha,
            .counts_transparency = options.lost_transparency != nullptr,
            .dithers = options.dithers,
            .captured = options.capture != nullptr ? options.capture->target : ""};
}

}  // namespace

Stream::Stream(std::shared_ptr<const Compiled> compiled, uint32_t strip_rows)
    : compiled_(std::move(compiled)), strip_rows_(strip_rows), arguments_(compiled_->chain, state_), frames_(state_) {}

void Stream::set_time(int64_t frame, double seconds) {
    state_.clock.frame = frame;
    state_.clock.seconds = seconds;
}

void Stream::set_field(int field) {
    state_.clock.field = field != 0 ? 1 : 0;
    state_.has_field_to_come = field == 0;
}

Stream* Stream::stand_in(const Shape& output, std::unique_ptr<Stream>& kept) {
    const Chain& chain = compiled_->chain;
    if (!recompiled_.empty() || !needs_recompiling(chain)) return nullptr;
    arguments_.animate();
    std::vector<Recompiled> plan = plan_recompiling(chain, state_, output);
    std::unique_ptr<Stream>& other = running_ && running_->recompiled_ == plan ? running_ : kept;
    if (!other || other->recompiled_ != plan) {
        const auto compile = [&] { return std::make_shared<Compiled>(recompile(chain, plan)); };
        other = std::make_unique<Stream>(compiled_->recompiled.find_or_make(plan, compile), strip_rows_);
        other->recompiled_ = std::move(plan);
    }
    for (size_t link = 0; link < other->recompiled_.size(); ++link)
        other->arguments_.adopt(link, arguments_, other->recompiled_[link].origin);
    return other.get();
}

Shape Stream::output_shape(graph::OutputSize size) {
    if (size) check_shape({size->first, size->second}, "the output");
    graph::Oracle oracle(state_);
    const std::optional<std::vector<Shape>> shapes = infer_shapes(compiled_->chain, size, oracle);
    if (!shapes) reject("with no input, the output needs a size");
    return shapes->back();
}

bool Stream::is_pointwise(const Shape& output) {
    check_shape(output, "the output");
    if (Stream* other = stand_in(output, asked_)) return other->is_pointwise(output);
    state_.limits = {};
    graph::Oracle oracle(state_);
    return graph::is_pointwise(compiled_->chain, infer_shapes(compiled_->chain, output, oracle), oracle);
}

bool Stream::maps_colours(const Shape& output) {
    check_shape(output, "the output");
    if (Stream* other = stand_in(output, asked_)) return other->maps_colours(output);
    const graph::Oracle oracle(state_);
    for (uint32_t n = 0; n < compiled_->chain.links.size(); ++n)
        if (!compiled_->chain.links[n]->is_invariant() || oracle.is_animated(n)) return false;
    return is_pointwise(output);
}

const Chain& Stream::chain_for(const Shape& output) {
    check_shape(output, "the output");
    const Stream* other = stand_in(output, asked_);
    return (other != nullptr ? other : this)->compiled_->chain;
}

bool Stream::draws_fields() {
    graph::Oracle oracle(state_);
    return link_per_field(compiled_->chain, oracle).has_value();
}

bool Stream::is_opaque(const Shape& output, const RunOptions& options) {
    check_shape(output, "the output");
    if (Stream* other = stand_in(output, asked_)) return other->is_opaque(output, options);
    state_.limits = {options.max_iterations, &options.stop, options.deadline};
    graph::Oracle oracle(state_);
    return graph::is_opaque(compiled_->chain, settings_for(output, options), oracle);
}

/// Most frames only test the guards.
const graph::Graph& Stream::update_plan(Build build, const Shape& output, const RunOptions& options,
                                        const jit::Backend& backend) {
    state_.limits = {options.max_iterations, &options.stop, options.deadline};
    arguments_.animate();
    const graph::Settings settings = settings_for(output, options);
    if (oracle_ && settings == settings_ && executor_->plan().backend == &backend && oracle_->holds())
        return executor_->plan().graph;

    oracle_.reset();
    auto oracle = std::make_unique<graph::Oracle>(state_);
    auto plan = compiled_->plans.find_or_make(build(compiled_->chain, settings, *oracle), backend, *oracle);
    if (!executor_ || &executor_->plan() != plan.get()) executor_.emplace(std::move(plan), strip_rows_);
    oracle_ = std::move(oracle);
    settings_ = settings;
    return executor_->plan().graph;
}

const Executor& Stream::plan(const Shape& output, const RunOptions& options, const jit::Backend& backend) {
    check_shape(output, "the output");
    if (Stream* other = stand_in(output, asked_)) return other->plan(output, options, backend);
    const graph::Graph& graph = update_plan(graph::build, output, options, backend);
    executor_->bind(frames_.describe(graph), *oracle_, state_.limits);
    return *executor_;
}

void Stream::prepare(const Shape& output, const RunOptions& options, const jit::Backend& backend) {
    check_shape(output, "the output");
    if (Stream* other = stand_in(output, asked_)) return other->prepare(output, options, backend);
    plan(output, options, backend);
    executor_->generate_code();
}

void Stream::run(const MutableImageView& output, const RunOptions& options, const jit::Backend& backend) {
    check_view(output, "the output", true);
    if (Stream* other = stand_in(output.shape, running_)) return other->run(output, options, backend);
    jit::Memory& memory = backend.memory();
    const bool is_direct = &memory_of(output) == &memory && drawable(output.shape) == output.shape;
    arguments_.gather(memory, is_direct ? addresses_of(output) : std::array<AddressRange, 4>{}, options.threads);
    if (!is_direct) reshape(bounce_buffer_, drawable(output.shape), memory);

    const graph::Graph& graph = update_plan(graph::build, output.shape, options, backend);
    executor_->bind(frames_.provide(graph, is_direct ? output : bounce_buffer_.view(), memory), *oracle_,
                    state_.limits);
    executor_->allocate();
    executor_->generate_code();

    if (options.profile != nullptr) options.profile->clear();
    workers_.start_run(options);
    executor_->run(workers_, options.profile);
    frames_.carry(graph, memory);
    memory.finish();
    if (!is_direct) transfer(bounce_buffer_.view(), output, options.threads);

    if (options.capture != nullptr)
        options.capture->picture = graph.capture ? frames_.copy_of(*graph.capture) : Image();
    frames_.read_totals(graph, reductions_);
    if (graph.transparency_counter && frames_.first_word_of(*graph.transparency_counter) > 0)
        *options.lost_transparency = true;
}

void Stream::map(std::span<const ArrayView> inputs, std::span<const MutableArrayView> outputs,
                 const RunOptions& options, const jit::Backend& backend) {
    if (backend.draws_tiles) reject("OpenCL runs only shaders, not the functions of a script");
    arrays_.take(compiled_->chain.links[0]->signature, inputs, outputs);
    arguments_.gather(backend.memory(), arrays_.written(), options.threads);
    const graph::Graph& graph = update_plan(graph::build_function, ArrayRunner::block_shape(), options, backend);
    executor_->bind(frames_.provide(graph, {}, backend.memory()), *oracle_, state_.limits);
    executor_->generate_code();
    executor_->fill_lookups(0);
    workers_.start_run(options);
    if (!arrays_.run(executor_->plan(), executor_->job(0), executor_->kernel(0), workers_)) fail_at(state_.limits);
}

}  // namespace shd
