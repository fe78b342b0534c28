#include "engine/routine.h"

#include "passes/passes.h"
#include "passes/split.h"
#include "passes/tabulate.h"

namespace shd {

Routine::Routine(const ir::Program& program, uint32_t uniform_count, passes::Level level, Tuning tuning)
    : underflow_(underflow_at(level)) {
    ir::Program kernel = optimise_kernel(program, level, tuning.fuses);
    if (level != passes::Level::None) {
        const passes::Tabulated tabulated = passes::tabulate(kernel, tuning.lookup_cost);
        for (const ir::Program& table : tabulated.tables) lookups_.emplace_back(table);
        if (!lookups_.empty()) kernel = passes::remove_dead_code(tabulated.program);
        kernel = passes::remove_dead_code(passes::weave_bytes(kernel));
    }
    passes::Stages stages = level == passes::Level::None ? passes::split_off_position(kernel)
                                                         : passes::split_by_rate(kernel, uniform_count);
    frame_ = TableProgram(stages.frame);
    columns_ = TableProgram(stages.columns);
    rows_ = TableProgram(stages.rows);
    pixels_ = std::move(stages.pixels);
    inspector_ = jit::x86::LoadInspector(pixels_);
}

void Invocation::bind(std::shared_ptr<const Routine> routine, Engine engine, const Arguments& arguments) {
    if (routine != routine_ || engine != engine_) {
        for (TableCache* cache : {&frame_, &columns_, &rows_}) cache->forget();
        interpreter_.reset();
        slopes_ = {};
    }
    routine_ = std::move(routine);
    engine_ = engine;

    const auto update = [&](TableCache& cache, const TableProgram& program, std::span<const uint32_t> uniforms,
                            uint32_t length) {
        const bool is_new = cache.update(program, uniforms, length, arguments.limits);
        revision_ += is_new ? 1 : 0;
        return is_new;
    };
    update(frame_, routine_->frame_, arguments.uniforms, 1);
    if (std::mismatch(arguments.uniforms.begin(), arguments.uniforms.end(), uniforms_.begin(), uniforms_.end()).first !=
        arguments.uniforms.end())
        ++revision_;
    uniforms_.assign(arguments.uniforms.begin(), arguments.uniforms.end());
    uniforms_.insert(uniforms_.end(), frame_.tables().words.begin(), frame_.tables().words.end());
    if (update(columns_, routine_->columns_, uniforms_, arguments.width)) {
        is_inspected_ = false;
        if (engine.is_opencl) jit::opencl::update_slopes(slopes_[0], columns_.tables());
    }
    if (update(rows_, routine_->rows_, uniforms_, arguments.height) && engine.is_opencl)
        jit::opencl::update_slopes(slopes_[1], rows_.tables());

    const auto same_geometry = [](const jit::Plane& a, const jit::Plane& b) {
        return a.width == b.width && a.height == b.height && a.stride == b.stride;
    };
    if (sources_.size() != arguments.sources.size() ||
        !std::equal(sources_.begin() + 1, sources_.end(), arguments.sources.begin() + 1, same_geometry))
        is_inspected_ = false;
    sources_.assign(arguments.sources.begin(), arguments.sources.end());
    sources_[ir::uniform_plane] = plane_of(uniforms_);
    job_ = {arguments.width, sources_, arguments.targets, &columns_.tables(), &rows_.tables(), arguments.limits};

    fill_lookups();
    if (is_inspected_) return;
    kernel_.reset();
    if (engine_.isa) routine_->inspector_.inspect(job_, key_.first = *engine_.isa, key_.second);
    is_inspected_ = true;
}

void Invocation::fill_lookups() {
    lookups_.resize(routine_->lookups_.size());
    job_.lookups = lookups_;
    const ir::FloatMode mode(routine_->underflow_);
    for (size_t n = 0; n < lookups_.size(); ++n) {
        const jit::Plane table{lookups_[n].data(), 0, passes::table_entries, 1, 1};
        routine_->lookups_[n].run({table.width, sources_, {&table, 1}}, {0, 1}, workspace_);
    }
}

void Invocation::generate_code() {
    if (kernel_ || interpreter_) return;
    try {
        if (engine_.isa) return find_kernel();
    } catch (const jit::x86::ExecutionRefused&) {
        if (!engine_.may_fall_back) throw;
    }
    interpreter_ =
        routine_->interpreter_.find_or_make({}, [&] { return std::make_shared<Interpreter>(routine_->pixels_); });
}

void Invocation::find_kernel() {
    const ir::FloatMode mode(routine_->underflow_);  // lowering may fold what the interpreter would compute
    auto kernel = routine_->kernels_.find_or_make(
        key_, [&] { return std::make_shared<jit::x86::Kernel>(routine_->pixels_, key_.second, key_.first); });
    kernel->plan(job_, schedule_);
    kernel_ = std::move(kernel);
}

std::string Invocation::listing() const { return jit::x86::listing(routine_->pixels_, key_.second, key_.first); }

void Invocation::make_room(jit::Workspace& workspace) const {
    if (kernel_) kernel_->make_room(job_, workspace);
    else interpreter_->make_room(workspace);
}

bool Invocation::run(const jit::Job& job, jit::Rows rows, jit::Workspace& workspace) const {
    return kernel_ ? kernel_->run(job, schedule_, rows, workspace) : interpreter_->run(job, rows, workspace);
}

}  // namespace shd
