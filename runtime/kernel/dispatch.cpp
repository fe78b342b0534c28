#include "kernel/dispatch.h"

#include "passes/tabulate.h"

namespace shd {

LoweredProgram::LoweredProgram(passes::Finished finished)
    : frame(std::move(finished.parts.frame)),
      columns(std::move(finished.parts.columns)),
      rows(std::move(finished.parts.rows)),
      pixels(std::move(finished.parts.pixels)) {
    for (passes::LoopPrograms& loop : finished.parts.loops)
        loops.push_back({.census = TableProgram(std::move(loop.census)),
                         .tests = TableProgram(std::move(loop.tests)),
                         .uniforms = TableProgram(std::move(loop.uniforms)),
                         .columns = TableProgram(std::move(loop.columns)),
                         .rows = TableProgram(std::move(loop.rows))});
    for (ir::Program& table : finished.lookups) lookups.emplace_back(std::move(table));
    const ir::Program& program = pixels.program;
    for (const ir::Inst& inst : program.insts)
        for (const ir::Value position : inst.operands())
            if (inst.loads_pixels() && program[position].op == ir::Op::Uniform)
                position_uniforms.push_back(program[position].imm);
}

Dispatch::Dispatch(std::shared_ptr<const LoweredProgram> program, size_t source_count, size_t target_count,
                   size_t counter_count)
    : sources(source_count),
      targets(target_count),
      counters(counter_count),
      program_(std::move(program)),
      loop_caches_(program_->loops.size()),
      loops_(program_->loops.size()),
      uniform_positions_(program_->position_uniforms.size()),
      lookups_(program_->lookups.size()) {}

void Dispatch::update_loop(size_t number, std::array<uint32_t, 2> size, const jit::Limits& limits) {
    const passes::ForLoop<TableProgram>& programs = program_->loops[number];
    passes::ForLoop<TableCache>& caches = loop_caches_[number];
    caches.census.update(programs.census, uniforms_, 1, limits);
    const uint32_t iterations = caches.census.counts()[1];
    caches.tests.update(programs.tests, uniforms_, 1, limits, caches.census.counts()[0]);
    caches.uniforms.update(programs.uniforms, uniforms_, 1, limits, iterations);
    caches.columns.update(programs.columns, uniforms_, size[0], limits, iterations);
    caches.rows.update(programs.rows, uniforms_, size[1], limits, iterations);
    loops_[number] = {.iterations = iterations,
                      .tests = &caches.tests.tables(),
                      .uniforms = &caches.uniforms.tables(),
                      .columns = &caches.columns.tables(),
                      .rows = &caches.rows.tables()};
}

jit::Job Dispatch::bind(std::span<const uint32_t> uniforms, std::array<uint32_t, 2> size, const jit::Limits& limits) {
    frame_.update(program_->frame, uniforms, 1, limits);
    uniforms_.assign(uniforms.begin(), uniforms.end());
    uniforms_.insert(uniforms_.end(), frame_.tables().words.begin(), frame_.tables().words.end());
    columns_.update(program_->columns, uniforms_, size[0], limits);
    rows_.update(program_->rows, uniforms_, size[1], limits);
    for (size_t n = 0; n < loops_.size(); ++n) update_loop(n, size, limits);
    for (size_t n = 0; n < uniform_positions_.size(); ++n)
        if (const uint32_t position = uniforms_[program_->position_uniforms[n]];
            std::exchange(uniform_positions_[n], position) != position)
            ++uniform_positions_revision_;
    sources[ir::uniform_plane] = plane_of(uniforms_);
    return {.code = &program_->pixels,
            .width = size[0],
            .height = size[1],
            .sources = sources,
            .targets = targets,
            .counters = counters,
            .columns = &columns_.tables(),
            .rows = &rows_.tables(),
            .loops = loops_,
            .lookups = lookups_,
            .limits = limits};
}

void Dispatch::fill_lookups() {
    for (size_t n = 0; n < lookups_.size(); ++n) {
        const jit::Plane table{.data = lookups_[n].data(), .width = passes::table_entries, .height = 1, .element = 1};
        program_->lookups[n].run({.width = table.width, .sources = sources, .targets = {&table, 1}}, workspace_);
    }
}

}  // namespace shd
