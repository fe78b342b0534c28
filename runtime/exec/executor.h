#pragma once

#include "exec/strips.h"

namespace shd {

/// Runs one plan on a stream of frames.
class Executor {
public:
    /// `strip_rows` is as `Schedule::update` takes it.
    Executor(std::shared_ptr<const graph::Plan> plan, uint32_t strip_rows);

    const graph::Plan& plan() const { return *plan_; }
    const jit::Job& job(size_t stage) const { return jobs_[stage]; }
    const jit::Kernel& kernel(size_t stage) const { return *kernels_[stage]; }

    /// Computes the tables and the schedule, for these views of the pictures that are not temporary. Only a run needs
    /// their pixels.
    void bind(std::span<const ImageView> pictures, const graph::Oracle& oracle, const jit::Limits& limits);
    /// Takes memory for the temporary buffers that are whole frames.
    void allocate();
    void generate_code();
    /// Adds each stage's time to `profile`, if there is one. Throws if it meets a limit.
    void run(Workers& workers, std::vector<StageTime>* profile);

    void fill_lookups(size_t stage);
    std::string list_graph() const;
    std::string list_code() const;

private:
    struct Block {
        std::shared_ptr<std::byte> memory;
        size_t bytes = 0;
    };

    template <class Visit> void for_each_plane(Visit visit);
    template <class Visit> void for_each_kernel(Visit visit) const;
    void update_schedule(uint64_t revision);
    void place_region(const graph::Oracle& oracle, const jit::Limits& limits);
    bool run_tiles(const graph::Schedule::Group& group, std::span<double> milliseconds);

    std::shared_ptr<const graph::Plan> plan_;
    uint32_t strip_rows_;
    std::vector<Dispatch> dispatches_;
    std::vector<jit::Job> jobs_;
    std::vector<uint32_t> uniforms_;
    graph::Schedule schedule_;
    std::optional<uint64_t> scheduled_revision_;         ///< the sum of the tables'
    std::vector<std::unique_ptr<jit::Kernel>> kernels_;  ///< by their first stage
    std::vector<size_t> kernel_sizes_;
    std::vector<Block> pool_;
    StripRunner strips_;

    /// Where the plan's region is small, this draws the frame first, and the stages here only a part.
    std::unique_ptr<Executor> outside_;
    std::optional<std::array<jit::Span, 2>> part_;
    std::vector<jit::Span> columns_;  ///< of the part, by stage
    std::array<TableCache, 2> sides_;
};

}  // namespace shd
