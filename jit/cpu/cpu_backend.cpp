// An inspector and an executor, as for loops over sparse data: each load's columns are looked at, and the code is made
// for the classes of access that were found. Offsets stay data, so a changed parameter normally finds its code.
#include "cpu/cpu_backend.h"

#include <fmt/format.h>

#include "cpu/caller.h"
#include "cpu/code_pages.h"
#include "cpu/compile.h"
#include "cpu/predicate.h"
#include "cpu/row_jam.h"

namespace shd::jit::cpu {
namespace {

/// It serves every job whose loads have the same accesses, from any number of threads.
struct Binary {
    Binary(Selection compiled, const Target& target)
        : abi(std::move(compiled.abi)), pages(target.encode(compiled.function)) {}

    Abi abi;
    CodePages pages;
};

class CpuKernel final : public Kernel {
public:
    explicit CpuKernel(const Target& target) : target_(target) {}

    void prepare(const Group& group) override {
        const Job& job = group.jobs[0];
        if (!inspector_) {
            inspector_.emplace(job.code->program);
            can_jam_ = can_jam_rows(job.code->program);
        }
        if (can_jam_ && std::exchange(rows_revision_, job.rows->revision) != job.rows->revision) {
            find_successors(job, found_successors_);
            if (found_successors_ != successors_) binary_.reset();
            successors_ = found_successors_;
        }
        if (binary_ && has_inspected(job)) return;
        binary_.reset();
        inspector_->inspect(job, target_, accesses_);
        key_.assign(reinterpret_cast<const char*>(accesses_.data()), accesses_.size());
        key_.append(reinterpret_cast<const char*>(successors_.data()), std::span(successors_).size_bytes());
        auto binary = std::static_pointer_cast<const Binary>(job.code->binaries.find_or_make(key_, [&] {
            return std::make_shared<Binary>(compile(job.code->program, accesses_, successors_, target_), target_);
        }));
        steps_.plan(binary->abi, job);
        sources_.assign(job.sources.begin(), job.sources.end());
        revision_ = revision_of(job);
        binary_ = std::move(binary);
    }

    void reserve(const Group& group, Workspace& workspace) const override {
        reserve_for_calls(binary_->abi, steps_, group.jobs[0], workspace);
    }

    bool run(const Group& group, Span rows, Workspace& workspace) const override {
        return call({binary_->pages.entry<KernelEntry>(), binary_->abi, steps_, target_}, group.jobs[0], rows,
                    workspace);
    }

private:
    static uint64_t revision_of(const Job& job) { return job.columns->revision + job.revision_of_loops(); }

    bool has_inspected(const Job& job) const {
        const auto is_alike = [](const Plane& a, const Plane& b) {
            return a.width == b.width && a.height == b.height && a.stride == b.stride;
        };
        return revision_of(job) == revision_ &&
               std::equal(sources_.begin(), sources_.end(), job.sources.begin(), is_alike);
    }

    const Target& target_;
    std::optional<LoadInspector> inspector_;
    std::vector<Access> accesses_;
    bool can_jam_ = false;
    std::vector<uint16_t> successors_;
    std::vector<uint16_t> found_successors_;  ///< kept, so that a frame allocates nothing
    uint64_t rows_revision_ = 0;
    std::string key_;
    std::vector<Plane> sources_;
    uint64_t revision_ = 0;
    std::shared_ptr<const Binary> binary_;  ///< none until the steps suit the job
    Steps steps_;
};

}  // namespace

CpuBackend::CpuBackend(std::unique_ptr<const Target> target) : target_(std::move(target)) {
    machine = {.has_fused_multiply_add = target_->has_fused_multiply_add,
               .half_lanes = target_->splits_words ? ir::HalfLanes::FromWords : ir::HalfLanes::FromBytes,
               .lookup_costs = target_->lookup_costs,
               .predicate = predicate,
               .legalise = [this](const ir::Program& in) { return target_->legalise(in); }};
}

std::unique_ptr<Kernel> CpuBackend::make_kernel() const { return std::make_unique<CpuKernel>(*target_); }

std::string CpuBackend::list(const Group& group, std::span<const std::string> sources) const {
    const ir::Program& program = group.jobs[0].code->program;
    std::vector<Access> accesses;
    LoadInspector(program).inspect(group.jobs[0], *target_, accesses);
    std::vector<uint16_t> successors;
    if (can_jam_rows(program)) find_successors(group.jobs[0], successors);
    const Selection compiled = compile(program, accesses, successors, *target_);
    const uint32_t rows = compiled.abi.jam.rows;
    return describe_accesses(program, accesses, sources) +
           (rows > 1 ? fmt::format("; {} rows are drawn together\n", rows) : "") +
           target_->list(compiled.function, compiled.program);
}

}  // namespace shd::jit::cpu
