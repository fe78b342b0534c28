#include "engine/tables.h"

#include "fault.h"

namespace shd {

TableProgram::TableProgram(const ir::Program& program)
    : interpreter_(program), table_count_(program.count_of(ir::Op::Store)) {
    for (const ir::Inst& inst : program.insts) {
        if (inst.op == ir::Op::Uniform) uniforms_read_.push_back(inst.imm);
        if (inst.op == ir::Op::Load) indexes_uniforms_ = true;
    }
}

bool TableCache::update(const TableProgram& program, std::span<const uint32_t> uniforms, uint32_t length,
                        const jit::Limits& limits) {
    new_inputs_.clear();
    if (program.indexes_uniforms_) new_inputs_.assign(uniforms.begin(), uniforms.end());
    else
        for (const uint32_t n : program.uniforms_read_) new_inputs_.push_back(uniforms[n]);
    if (length == tables_.length && new_inputs_ == inputs_) return false;

    forget();  // until they are whole again
    inputs_ = new_inputs_;
    tables_.words.resize(size_t{length} * program.table_count_);
    targets_.clear();
    for (size_t n = 0; n < program.table_count_; ++n)
        targets_.push_back(plane_of(std::span(tables_.words).subspan(n * length, length)));
    const jit::Plane source = plane_of(uniforms);
    if (!program.interpreter_.run({length, {&source, 1}, targets_, nullptr, nullptr, limits}, {0, 1}, workspace_))
        fail_at(limits);
    tables_.length = length;
    return true;
}

jit::Plane plane_of(std::span<const uint32_t> words) {
    return {const_cast<std::byte*>(std::as_bytes(words).data()), 0, static_cast<uint32_t>(words.size()), 1};
}

void fail_at(const jit::Limits& limits) {
    if (limits.is_cancelled()) fail(Error::Cause::Cancelled, "the run was cancelled");
    if (limits.is_late()) fail(Error::Cause::Deadline, "the run passed its deadline");
    fail(Error::Cause::Shader, "the loops of one pixel or call passed the limit of {} iterations",
         limits.max_iterations);
}

}  // namespace shd
