#include "kernel/tables.h"

#include "base/fault.h"

namespace shd {

RowProgram::RowProgram(ir::Program program) : code_(std::make_shared<jit::Code>(std::move(program))) {
    const jit::Job job{.code = code_.get()};
    std::unique_ptr<jit::Kernel> kernel = jit::interpreter().make_kernel();
    kernel->prepare({{&job, 1}});
    kernel_ = std::move(kernel);
}

void RowProgram::run(jit::Job job, jit::Workspace& workspace) const {
    job.code = code_.get();
    job.height = 1;
    const jit::Group alone{{&job, 1}};
    kernel_->reserve(alone, workspace);
    if (!kernel_->run(alone, {0, 1}, workspace)) fail_at(job.limits);
}

TableProgram::TableProgram(ir::Program program)
    : row_(std::move(program)),
      table_count_(row_.program().count_of(ir::Op::Store) + row_.program().count_of(ir::Op::Append)),
      counter_count_(row_.program().count_of(ir::Op::Count)) {
    for (const ir::Inst& inst : row_.program().insts) {
        if (inst.op == ir::Op::Uniform) uniforms_read_.push_back(inst.imm);
        if (inst.op == ir::Op::Load) indexes_uniforms_ = true;
    }
}

bool TableCache::update(const TableProgram& program, std::span<const uint32_t> uniforms, uint32_t length,
                        const jit::Limits& limits, uint32_t appends) {
    new_inputs_.clear();
    if (program.indexes_uniforms_) new_inputs_.assign(uniforms.begin(), uniforms.end());
    else
        for (const uint32_t n : program.uniforms_read_) new_inputs_.push_back(uniforms[n]);
    if (length == tables_.length && new_inputs_ == inputs_) return false;

    tables_.length = 0;  // until they are whole again
    inputs_ = new_inputs_;
    const size_t words = size_t{length} * appends;
    tables_.words.resize(words * program.table_count_);
    counts_.assign(program.counter_count_, 0);
    targets_.clear();
    counters_.clear();
    for (size_t n = 0; n < program.table_count_; ++n) {
        jit::Plane& table = targets_.emplace_back(plane_of({tables_.words.data() + n * words, length}));
        table.stride = static_cast<ptrdiff_t>(sizeof(uint32_t) * length);
        table.height = appends;
    }
    for (const uint32_t& count : counts_) counters_.push_back(plane_of({&count, 1}));
    const jit::Plane source = plane_of(uniforms);
    if (!targets_.empty() || !counters_.empty())
        program.row_.run(
            {.width = length, .sources = {&source, 1}, .targets = targets_, .counters = counters_, .limits = limits},
            workspace_);
    tables_.length = length;
    ++tables_.revision;
    return true;
}

jit::Plane plane_of(std::span<const uint32_t> row) {
    return {.data = const_cast<std::byte*>(std::as_bytes(row).data()),
            .width = static_cast<uint32_t>(row.size()),
            .height = 1};
}

void fail_at(const jit::Limits& limits) {
    if (limits.is_cancelled()) fail(Error::Cause::Cancelled, "the run was cancelled");
    if (limits.is_late()) fail(Error::Cause::Deadline, "the run passed its deadline");
    throw TooManyIterations{
        {Error::Cause::Shader,
         fmt::format("the loops of one pixel or call passed the limit of {} iterations", limits.max_iterations)}};
}

}  // namespace shd
