#include "opencl/kernel.h"

#include <fmt/format.h>
#include <pthread.h>

#include <numeric>

#include "opencl/memory.h"
#include "opencl/source.h"

namespace shd::jit::opencl {
namespace {

/// Enough to keep a device busy.
uint32_t groups_at_once(const DeviceFacts& device) { return device.compute_units * (device.is_cpu ? 1 : 16); }

uint32_t groups_for(uint32_t count, uint32_t each) { return (count + each - 1) / each; }

class ArgumentList {
public:
    explicit ArgumentList(cl_kernel kernel) : kernel_(kernel) {}

    template <class... Values> void add(Values... values) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
        (check(driver().SetKernelArg(kernel_, next_++, sizeof values, &values), "give the kernel its arguments"), ...);
    }

private:
    cl_kernel kernel_;
    uint32_t next_ = 0;
};

cl_mem buffer_at(const std::shared_ptr<std::byte>& memory) { return find_block(memory.get()).value().buffer; }

/// PoCL keeps the arrays of a whole work-group on a thread's stack, and crashes if they do not fit.
size_t items_that_fit_stack(const Group& group) {
    pthread_attr_t defaults;
    size_t stack = 0;
    if (pthread_getattr_default_np(&defaults) != 0) throw std::bad_alloc();
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);
    const size_t most = stack / 2 / sizeof(uint32_t);
    size_t numbers = 0;
    for (const Job& job : group.jobs)
        numbers = std::accumulate(job.code->program.array_sizes.begin(), job.code->program.array_sizes.end(), numbers);
    if (numbers > most)
        throw LimitPassed(
            fmt::format("the shader's local arrays pass the limit of {} numbers, which ulimit -s sets for "
                        "an OpenCL device that is a CPU",
                        most));
    return most / std::max<size_t>(numbers, 1);
}

}  // namespace

uint64_t words_for_windows(const GroupLimits& limits) {
    constexpr uint64_t usual_bytes = 48 << 10;  // with more, too few work-groups would run at once
    return std::min(limits.local_bytes, usual_bytes) * 3 / 4 / sizeof(uint32_t);
}

void TileKernel::send(Words& to, std::span<const std::byte> bytes) {
    if (bytes.size() > to.capacity) to = {device_.allocate(bytes.size(), false), bytes.size()};
    upload(device_.queue, bytes.data(), to.memory.get(), bytes.size());
    device_.finish();
}

void TileKernel::update(size_t n, const Job& job) {
    Resident& resident = resident_[n];
    const std::array revisions{job.columns->revision, job.rows->revision + job.revision_of_loops()};
    const Plane& plane = job.sources[ir::uniform_plane];
    const std::span uniforms(reinterpret_cast<const uint32_t*>(plane.data), plane.width);
    const bool has_new_tables = revisions != resident.revisions;
    if (!has_new_tables && std::ranges::equal(uniforms, resident.uniforms)) return;

    constexpr size_t words_of_loop = 6;  // as the kernel's `Loop` has them
    std::vector<uint32_t> all(words_of_loop * job.loops.size());
    for (const auto& [tables, leaf] : {std::pair(job.columns, ir::Op::Column), {job.rows, ir::Op::Row}})
        std::copy_n(tables->words.begin(), size_t{tables->length} * job.code->program.count_of(leaf),
                    std::back_inserter(all));
    all.insert(all.end(), uniforms.begin(), uniforms.end());
    for (size_t at = 0; const LoopTables& loop : job.loops) {
        all[at++] = loop.iterations;
        all[at++] = static_cast<uint32_t>(loop.tests->words.size());
        for (const Tables* const tables : {loop.tests, loop.uniforms, loop.columns, loop.rows}) {
            all[at++] = static_cast<uint32_t>(all.size());
            all.insert(all.end(), tables->words.begin(), tables->words.end());
        }
    }
    send(resident.words, std::as_bytes(std::span(all)));
    if (has_new_tables) update_slopes(slopes_[n], job);
    resident.uniforms.assign(uniforms.begin(), uniforms.end());
    resident.revisions = revisions;
}

void TileKernel::prepare(const Group& group) {
    resident_.resize(group.jobs.size());
    slopes_.resize(group.jobs.size());
    for (size_t n = 0; n < group.jobs.size(); ++n) update(n, group.jobs[n]);
    if (std::exchange(tiled_revision_, group.revision) != group.revision) tiling_.reset();
    if (group.jobs.size() > 1 && !tiling_) {
        Tiling tiling = find_tiling(group, words_for_windows(device_.facts.group_limits)).value();
        std::vector<Span> bounds = tiling.axes[0].bounds;
        bounds.insert(bounds.end(), tiling.axes[1].bounds.begin(), tiling.axes[1].bounds.end());
        send(bounds_, std::as_bytes(std::span(bounds)));
        tiling_ = std::move(tiling);
    }
    if (!config_ || config_ != Config(group, slopes_, tiling_, limits_)) build(group);
}

/// A kernel's own limits show only once it is built, so one that passes them is configured again within less.
void TileKernel::build(const Group& group) {
    config_.reset();
    limits_ = device_.facts.group_limits;
    if (device_.facts.is_cpu) limits_.items = std::min(limits_.items, items_that_fit_stack(group));
    while (!config_) {
        const Config config(group, slopes_, tiling_, limits_);
        const std::string source = kernel_source(group, config);
        const auto built = std::static_pointer_cast<const BuiltKernel>(
            group.jobs[0].code->binaries.find_or_make(source, [&] { return device_.build(source); }));
        const uint64_t room = device_.facts.group_limits.local_bytes;
        const uint64_t planned = config.local_words() * sizeof(uint32_t);
        if (built->largest_group < config.group_size) {
            limits_.items = built->largest_group;
        } else if (built->local_bytes > room && planned > 0) {
            if (planned > limits_.local_bytes)
                throw Failure("cannot run the shader: the device's work-groups have too little memory");
            limits_.local_bytes = planned - std::min(planned, built->local_bytes - room);
        } else {
            kernel_ = built->instance();
            if (config.may_fail && !failure_) failure_ = device_.allocate(sizeof(uint32_t), false);
            config_ = config;
        }
    }
}

bool TileKernel::has_failed() const {
    uint32_t word = 0;
    download(device_.queue, failure_.get(), &word, sizeof word);
    device_.finish();
    if (word != 0) device_.clear(failure_.get(), sizeof word);
    return word != 0;
}

bool TileKernel::run(const Group& group, Span /*rows*/, Workspace& /*workspace*/) const {
    const Config& config = config_.value();
    ArgumentList arguments(kernel_.get());
    for (size_t n = 0; n < group.jobs.size(); ++n) {
        const Job& job = group.jobs[n];
        arguments.add(buffer_at(resident_[n].words.memory), job.width, job.height);
        for (const Config::Argument& argument : config.phases[n].arguments) {
            const Plane& plane = argument.plane_in(job);
            const Block at = find_block(plane.data).value();
            arguments.add(at.buffer, uint64_t{at.offset}, static_cast<uint32_t>(plane.stride / argument.unit));
        }
    }
    if (tiling_) arguments.add(buffer_at(bounds_.memory));

    const Job& first_job = group.jobs[0];
    const Limits& limits = first_job.limits;
    const uint32_t across = tiling_ ? tiling_->axes[0].tiles : groups_for(first_job.width, tile_width);
    const uint32_t down = tiling_ ? tiling_->axes[1].tiles : groups_for(first_job.height, config.tile_height());
    // Nothing stops a kernel that has started, so one that may take long and be stopped goes band by band.
    const bool may_stop = limits.deadline || (limits.stop != nullptr && limits.stop->stop_possible());
    const uint32_t busy_rows = groups_for(groups_at_once(device_.facts), across);
    const uint32_t band = config.has_loops && may_stop ? busy_rows : down;
    for (uint32_t first = 0; first < down; first += band) {
        if (limits.is_interrupted()) return false;
        ArgumentList rest = arguments;
        const uint32_t tiles = std::min(band, down - first);
        rest.add(first, first + tiles);
        if (config.may_fail) rest.add(limits.max_iterations, buffer_at(failure_));
        const std::array<size_t, 2> items{size_t{across} * config.group_size,
                                          config.draws_many_tiles() ? std::min(tiles, busy_rows) : tiles};
        const std::array<size_t, 2> group_size{config.group_size, 1};
        enqueue("run the shader", driver().EnqueueNDRangeKernel, device_.queue, kernel_.get(), 2, nullptr, items.data(),
                group_size.data());
        if (config.may_fail && has_failed()) return false;
        if (band < down) device_.finish();
    }
    return !limits.is_interrupted();
}

}  // namespace shd::jit::opencl
