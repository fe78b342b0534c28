#pragma once

#include "backend.h"

namespace shd {

/// A program that the interpreter runs along one row, for any number of threads.
class RowProgram {
public:
    explicit RowProgram(ir::Program program);

    const ir::Program& program() const { return code_->program; }
    /// `job` lacks its code. Throws if it meets a limit.
    void run(jit::Job job, jit::Workspace& workspace) const;

private:
    std::shared_ptr<const jit::Code> code_;
    std::shared_ptr<const jit::Kernel> kernel_;
};

/// A program over x and the uniforms whose every store or append fills a table. It may also count.
class TableProgram {
public:
    explicit TableProgram(ir::Program program = {});

private:
    friend class TableCache;

    RowProgram row_;
    uint32_t table_count_ = 0;
    uint32_t counter_count_ = 0;
    std::vector<uint32_t> uniforms_read_;
    bool indexes_uniforms_ = false;
};

/// The tables of one program, computed again only when something that it reads has changed.
class TableCache {
public:
    /// Returns whether the tables are new. Each has room for so many `appends`. Throws if it meets a limit.
    bool update(const TableProgram& program, std::span<const uint32_t> uniforms, uint32_t length,
                const jit::Limits& limits = {}, uint32_t appends = 1);

    const jit::Tables& tables() const { return tables_; }
    std::span<const uint32_t> counts() const { return counts_; }

private:
    jit::Tables tables_;
    std::vector<uint32_t> counts_;
    std::vector<uint32_t> inputs_;
    std::vector<uint32_t> new_inputs_;
    std::vector<jit::Plane> targets_;
    std::vector<jit::Plane> counters_;
    jit::Workspace workspace_;
};

jit::Plane plane_of(std::span<const uint32_t> row);

/// Throws the error of the limit that a job met.
[[noreturn]] void fail_at(const jit::Limits& limits);

}  // namespace shd
