#include "opencl/plan.h"

#include <algorithm>
#include <bit>

#include "opencl/driver.h"

namespace shd::jit::opencl {
namespace {

/// Each group clears its own and adds them up, which more would not repay.
constexpr uint32_t most_local_counters = 2048;

}  // namespace

bool is_turned_load(const ir::Program& program, const ir::Inst& inst) {
    return inst.op == ir::Op::Load && inst.imm != ir::uniform_plane && program[inst.args[0]].op == ir::Op::Row &&
           program[inst.args[1]].op == ir::Op::Column;
}

void update_slopes(std::vector<int>& slopes, const Tables& tables) {
    std::vector<int> found(tables.words.size() / tables.length);
    for (uint32_t n = 0; n < found.size(); ++n)
        for (const int slope : {-1, 1}) {
            const auto strays = [&](uint32_t word, uint32_t next) { return next != word + slope; };
            if (std::adjacent_find(tables[n].begin(), tables[n].end(), strays) == tables[n].end()) found[n] = slope;
        }
    slopes = slopes.empty() || slopes == found ? found : std::vector<int>(found.size());
}

Plan::Plan(const Work& work, const GroupLimits& limits)
    : packing(work.packing), slopes{*work.pass.slopes, packing ? *work.packer.slopes : Slopes{}} {
    const Job& job = *work.pass.job;
    const auto add = [&](Buffer buffer) {
        const auto is_same = [&](const Buffer& old) { return old.use == buffer.use && old.number == buffer.number; };
        if (std::any_of(buffers.begin(), buffers.end(), is_same)) return;
        const Plane& plane = plane_of(buffer, job);
        if (buffer.unit % 3 == 0 || (reinterpret_cast<uintptr_t>(plane.data) | plane.stride) % buffer.unit != 0)
            buffer.unit = 1;
        buffers.push_back(buffer);
    };

    uint32_t bytes_loaded = 0;
    for (const Stage* stage : {&work.pass, &work.packer})
        for (const ir::Inst& inst : stage->program == nullptr ? std::span<const ir::Inst>() : stage->program->insts) {
            const ir::Port port = inst.port();
            if (inst.op == ir::Op::Loop) {
                has_loops = true;
            } else if (inst.op == ir::Op::Load) {
                if (stage != &work.pass || port.plane == ir::uniform_plane) continue;
                add({Buffer::Source, port.plane, port.bytes()});
                bytes_loaded += port.bytes();
                turns_in_tile |= is_turned_load(*stage->program, inst);
            } else if (inst.op == ir::Op::Count) {
                add({Buffer::Counters, inst.imm});
            } else if (inst.has(ir::Effect) && packing && port.plane >= packing->first_strip_plane) {
                strip_planes = std::max(strip_planes, port.plane - packing->first_strip_plane + 1);
            } else if (inst.has(ir::Effect)) {
                add({Buffer::Target, port.plane, port.bytes() * static_cast<uint32_t>(inst.arity())});
            }
        }
    // Narrow loads fill the memory's pipeline only if there are more of them.
    if (bytes_loaded > 0 && bytes_loaded <= 2 && !packing && !has_loops) item_rows *= 2;

    const uint64_t room = limits.local_bytes / sizeof(uint32_t);
    if (limits.items < group_size)
        group_size = static_cast<uint32_t>(limits.items < tile_width ? limits.items : std::bit_floor(limits.items));
    while (group_size > tile_width && tile_words() > room) group_size /= 2;
    // Items hold what they turned across a barrier, so they cannot take turns.
    if (group_size < tile_width || tile_words() > room) turns_in_tile = false;
    if (group_size == 0 || tile_words() > room)
        throw Failure("cannot run the shader: the device's work-groups have too little memory");
    for (const Buffer& buffer : buffers) {
        const uint32_t length = plane_of(buffer, job).width;
        const uint64_t most = std::min<uint64_t>(room, tile_words() + most_local_counters);
        if (buffer.use == Buffer::Counters && local_words() + length <= most) local_counters[buffer.number] = length;
    }
}

/// The strip comes after the turned loads, so it takes their room.
uint32_t Plan::tile_words() const {
    return tile_width * std::max(strip_planes * tile_height(), turns_in_tile ? tile_height() + 1 : 0);
}

uint32_t Plan::local_words() const {
    uint32_t words = tile_words();
    for (const auto& [number, length] : local_counters) words += length;
    return words;
}

uint32_t Plan::own_width() const {
    return packing ? (tile_width - packing->reach) / packing->pixels * packing->pixels : tile_width;
}

const Plan::Buffer& Plan::find(Buffer::Use use, uint32_t number) const {
    return *std::find_if(buffers.begin(), buffers.end(),
                         [&](const Buffer& buffer) { return buffer.use == use && buffer.number == number; });
}

const Plane& Plan::plane_of(const Buffer& buffer, const Job& job) {
    if (buffer.use == Buffer::Target) return job.targets[buffer.number];
    return job.sources[buffer.use == Buffer::Counters ? ir::first_plane_of(buffer.number) : buffer.number];
}

}  // namespace shd::jit::opencl
