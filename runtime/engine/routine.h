#pragma once

#include <variant>

#include "engine/cache.h"
#include "engine/tables.h"
#include "ir/float_mode.h"
#include "opencl/device.h"
#include "opencl/plan.h"
#include "passes/pipeline.h"
#include "x86/kernel.h"

namespace shd {

/// What runs the pixels.
struct Engine {
    std::optional<jit::x86::Isa> isa{};  ///< none for the interpreter, and for OpenCL
    bool fuses = true;                   ///< multiplications and additions
    bool may_fall_back = false;          ///< to the interpreter, if the system refuses executable memory
    bool flushes = true;                 ///< denormal results, where the level allows it
    bool is_opencl = false;
    jit::opencl::Device* device = nullptr;  ///< none if its code is only printed

    bool operator==(const Engine&) const = default;
};

/// All that the optimiser assumes of an engine. Those that agree in it share their routines.
struct Tuning {
    Tuning() = default;
    Tuning(Engine engine, passes::Level level)
        : fuses(engine.fuses && level == passes::Level::Fast),
          // The host fills lookups, and could not read the pictures of a device.
          lookup_cost(engine.is_opencl ? UINT32_MAX : jit::x86::lookup_cost(engine.isa.value_or(jit::x86::Isa::Sse2))) {
    }

    bool fuses = false;
    uint32_t lookup_cost = 0;

    bool operator==(const Tuning&) const = default;
};

/// Arithmetic on denormals can be a hundred times slower.
inline ir::FloatMode::Underflow underflow_at(passes::Level level, Engine engine = {}) {
    return level == passes::Level::Fast && engine.flushes ? ir::FloatMode::FlushToZero : ir::FloatMode::Gradual;
}

/// A program with real loads and stores, optimised and cut by rate. It serves any size.
class Routine {
public:
    Routine(const ir::Program& program, uint32_t uniform_count, passes::Level level, Tuning tuning);

private:
    friend class DevicePainter;
    friend class Invocation;
    using KernelKey = std::pair<jit::x86::Isa, std::vector<jit::x86::Access>>;

    ir::FloatMode::Underflow underflow_;
    TableProgram frame_;
    TableProgram columns_;
    TableProgram rows_;
    std::vector<Interpreter> lookups_;
    ir::Program pixels_;
    Cache<std::monostate, Interpreter> interpreter_;
    jit::x86::LoadInspector inspector_;
    Cache<KernelKey, jit::x86::Kernel> kernels_;
    Cache<std::pair<const jit::opencl::Device*, std::string>, jit::opencl::BuiltKernel> programs_;  ///< by their source
};

/// The arguments of a routine for one frame.
struct Arguments {
    std::span<const uint32_t> uniforms;
    std::span<const jit::Plane> sources;  ///< the place of the uniforms among them is ignored
    std::span<const jit::Plane> targets;
    uint32_t width = 0;
    uint32_t height = 0;
    jit::Limits limits{};
    const std::vector<bool>* follows_clock = nullptr;  ///< by uniform word
};

/// A routine with its tables and its kernel. Work that an earlier frame has done is not repeated.
class Invocation {
public:
    /// Computes the tables, and looks at the loads.
    void bind(std::shared_ptr<const Routine> routine, Engine engine, const Arguments& arguments);
    void generate_code();
    std::string listing() const;

    const Engine& engine() const { return engine_; }
    const jit::Job& job() const { return job_; }
    const std::shared_ptr<const Routine>& routine() const { return routine_; }
    jit::opencl::Stage stage() const { return {&routine_->pixels_, &job_, &slopes_, rows_.tables().length, revision_}; }
    void make_room(jit::Workspace& workspace) const;

    /// `job` is ours, or a copy whose planes lie elsewhere. Any number of threads may call this at once.
    /// Returns false if it met one of the job's limits.
    bool run(const jit::Job& job, jit::Rows rows, jit::Workspace& workspace) const;

private:
    void fill_lookups();
    void find_kernel();

    std::shared_ptr<const Routine> routine_;
    Engine engine_;
    TableCache frame_;
    TableCache columns_;
    TableCache rows_;
    std::vector<std::array<std::byte, 256>> lookups_;
    jit::Workspace workspace_;
    std::vector<uint32_t> uniforms_;
    std::vector<jit::Plane> sources_;
    jit::Job job_;
    jit::opencl::Slopes slopes_;
    uint64_t revision_ = 0;  ///< of the uniforms and tables
    bool is_inspected_ = false;
    Routine::KernelKey key_;
    std::shared_ptr<const jit::x86::Kernel> kernel_;  ///< none until the schedule suits the job
    std::shared_ptr<const Interpreter> interpreter_;  ///< in place of the kernel
    jit::x86::Schedule schedule_;
};

}  // namespace shd
