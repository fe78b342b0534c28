#pragma once

#include "x86/layout.h"
#include "x86/simd.h"

namespace shd::jit::x86 {

/// What lowering needs to know of one load.
struct LoadSite {
    Access access;
    ir::Port port;
    ir::Inst column{};  ///< of a planned load: the leaves that give its position
    ir::Inst row{};
};

/// Numbers the loads by their sites. Planned ones lose their operands, and gathers take a byte offset.
ir::Program address_loads(const ir::Program& in, std::span<const Access> accesses, std::vector<LoadSite>& sites);

/// Writes a table as the code of `lookup` reads it.
void lay_out_lookup(std::span<const std::byte, 256> table, Isa isa, std::byte* to);

/// The code for leaves, loads, stores, arrays and counters, and the layout that it needs.
class MemoryLowering {
public:
    MemoryLowering(Simd& simd, Layout& layout, std::span<const uint32_t> array_sizes);

    Operand leaf(const ir::Inst& inst);
    Operand planned_load(const LoadSite& site, uint32_t way);
    Operand computed_load(const LoadSite& site, Operand x, Operand y);
    void store(ir::Port port, std::span<const Operand> parts);
    Operand look_up(uint32_t table, Operand word);
    Operand load_element(uint32_t array, Operand index, bool same_index);
    void store_element(uint32_t array, Operand index, bool same_index, Operand value);
    void count(uint32_t buffer, Operand index, Operand amount);
    void flush_counts();

    /// Emits the subroutines that the code so far has called.
    void finish();

private:
    /// Counts wait here for a while. Adding each at once would stall on addresses that are not yet known.
    struct Queue {
        Operand counters;
        Operand used;
        Operand entries;  ///< a vector of counters, then one of amounts, and so on
        Operand flush;
    };

    /// Makes room for the caller's pointer to a row. Gives its place, and a register that holds it for now.
    std::pair<uint32_t, Gp> add_row_pointer();
    Operand turned_load(const LoadSite& site);
    void emit_flush(const Queue& queue);
    uint32_t walk_of(const LoadSite& site);
    Operand source(uint32_t plane);
    Operand indexed(Gp base, Gp index, uint32_t bytes);
    Operand first_lane_address(ir::Port port, Operand x, Operand y);
    Operand tested_load(ir::Port port, Operand x, Operand y);
    Operand element_address(uint32_t array, Operand index);
    void pass_arguments(Operand first, Operand second);
    void call_gather(ir::Port port);
    void call(Operand& subroutine);

    Simd& simd_;
    Layout& layout_;
    uint32_t held_pointers_ = 0;
    std::vector<uint32_t> arrays_;
    std::vector<std::vector<Operand>> lookups_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> walks_;
    std::vector<Operand> window_indices_;  ///< by walk
    std::map<uint32_t, uint32_t> sources_;
    std::map<uint32_t, Operand> gathers_;  ///< by the size of an element
    Operand scatter_;
    std::map<uint32_t, Queue> queues_;  ///< by buffer
};

}  // namespace shd::jit::x86
