#pragma once

#include <string>

#include "x86/code_pages.h"
#include "x86/lowering.h"
#include "x86/schedule.h"

namespace shd::jit::x86 {

/// The machine code of a pixel stage. It serves every job whose loads have the same accesses, from
/// any number of threads.
class Kernel {
public:
    Kernel(const ir::Program& program, std::span<const Access> accesses, Isa isa)
        : Kernel(lower(program, accesses, isa)) {}

    void plan(const Job& job, Schedule& schedule) const { schedule.plan(layout_, job, isa_); }
    void make_room(const Job& job, Workspace& workspace) const;

    /// Returns false if it met one of the job's limits. The job may be narrower than planned, by whole steps.
    bool run(const Job& job, const Schedule& schedule, Rows rows, Workspace& workspace) const;

private:
    explicit Kernel(Lowered lowered);

    Isa isa_;
    Layout layout_;
    CodePages code_;
};

/// The assembly of the kernel, which need not be one that this processor can run.
std::string listing(const ir::Program& program, std::span<const Access> accesses, Isa isa);

}  // namespace shd::jit::x86
