#pragma once

#include "job.h"

namespace shd {

/// Runs scalar IR on a block of pixels for each instruction. It is the reference for the other back
/// ends, so it shares nothing with them but the evaluators of the opcode table.
class Interpreter {
public:
    Interpreter() = default;
    explicit Interpreter(const ir::Program& program);

    uint32_t* make_room(jit::Workspace& workspace) const;

    /// Returns false if it met one of the job's limits.
    bool run(const jit::Job& job, jit::Rows rows, jit::Workspace& workspace) const;

private:
    /// An instruction whose operands and result are numbers of slots, each with a word for every lane.
    struct Step {
        ir::Op op = ir::Op::Const;
        uint32_t imm = 0;  ///< for a marker, the step to jump to
        uint32_t result = 0;
        std::array<uint32_t, 4> in{};
    };
    class Planner;
    class Machine;

    std::vector<Step> leaves_;
    std::vector<Step> steps_;
    uint32_t slot_count_ = 0;
};

}  // namespace shd
