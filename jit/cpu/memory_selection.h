#pragma once

#include "cpu/machine_builder.h"
#include "cpu/target.h"

namespace shd::jit::cpu {

/// What selection needs to know of one load.
struct LoadSite {
    Access access;
    ir::MemoryOperand operand;
    ir::Inst column;
    ir::Inst row;

    /// Whether the caller can find the row.
    bool knows_row() const { return row.is_known_along(1); }
};

/// The code for leaves, loads, stores, arrays and counters, and the ABI that it needs. An instruction set adds how
/// elements get between rows and lanes.
class MemorySelector {
public:
    MemorySelector(MachineBuilder& out, Selection& selection);
    virtual ~MemorySelector() = default;

    size_t most_held_pointers() const { return gp_.pointers.size() - (abi_.loops.empty() ? 0 : 2); }

    Parts leaf(const ir::Inst& inst);
    Parts loop_value(const ir::Inst& inst);
    Parts planned_load(const LoadSite& site);
    Parts load_pair(const LoadSite& lower, const ir::Inst& column);
    /// There is no `y` if the site knows its row.
    Operand computed_load(const LoadSite& site, Operand x, Operand y);
    Operand gather(uint32_t plane, const ir::Inst& row, Operand offsets);
    /// Whether a store would rather have the operands of `pack_bytes` than its result.
    virtual bool packs_in_stores() const = 0;
    /// With `packs`, the four values are the bytes of one element.
    virtual void store(ir::MemoryOperand operand, std::span<const Parts> values, bool packs) = 0;
    virtual Operand look_up(uint32_t table, Operand word) = 0;
    Operand load_element(uint32_t array, Operand index, bool same_index);
    void store_element(uint32_t array, Operand index, bool same_index, Operand value);
    /// With no amount, it adds 1.
    void count(uint32_t buffer, Operand index, std::optional<Operand> amount);
    void flush_counts();
    /// At each marker of a region, since what follows may be reached without what came before.
    void forget_windows() { windows_.clear(); }

    /// Emits the subroutines that the code so far has called.
    void finish();

protected:
    /// A pattern or a plane, and the value that gives a column or a row of it.
    using Line = std::tuple<uint32_t, ir::Op, uint32_t>;

    virtual Parts plain_load(Gp row, uint32_t size) = 0;
    virtual Parts sliding_load(const LoadSite& site, uint32_t pattern);
    virtual Parts window_load(const LoadSite& site, uint32_t pattern, const std::optional<ir::Inst>& upper) = 0;

    Gp point_at_row(const LoadSite& site, uint32_t pattern);
    /// Sets the address register, from which `window_address` goes on.
    void point_at_origin(const LoadSite& site, uint32_t pattern);
    Operand window_address(const Abi::Pattern& pattern, uint32_t window);
    uint32_t place_of_indices(uint32_t number, const ir::Inst& column, const std::optional<ir::Inst>& upper);
    Operand in_record_for(const ir::Inst& column, uint32_t offset) const;
    Operand vector_for(const ir::Inst& column, uint32_t offset, bool is_invariant = false);
    Operand store_address(uint32_t plane, uint32_t pixel_bytes);
    Operand lookup_address(uint32_t table, uint32_t bytes);
    Operand first_argument(uint32_t lane = 0) const;

    MachineBuilder& out_;
    const Registers& gp_;
    Abi& abi_;
    std::map<Line, std::array<LoadedWindow, most_parts>> windows_;  ///< those that are in registers, by pattern and row

private:
    /// Counts wait here for a while. Adding each at once would stall on addresses that are not yet known.
    struct Queue {
        Operand counters;
        Operand used;
        Operand entries;  ///< vectors of counters, each followed by its amounts if there are any
        Operand flush;
        bool has_amounts = false;
    };

    /// A place for a pointer that the caller sets, and a register that holds it for now.
    struct Pointer {
        uint32_t offset;
        Gp in_register;
    };

    Operand second_argument(uint32_t lane = 0) const;
    Operand result() const;
    Operand in_entry(uint32_t offset) const { return memory(gp_.entry()).plus(offset); }
    Operand place_pointer(std::optional<uint32_t> loop);
    Pointer add_pointer(std::optional<uint32_t> loop = std::nullopt);
    Parts transposed_load(const LoadSite& site);
    void emit_flush(const Queue& queue);
    uint32_t pattern_of(Access access, uint32_t plane, const ir::Inst& column);
    Abi::Layout& record_for(const ir::Inst& column);
    Operand base(uint32_t plane, const ir::Inst& row);
    Operand base(const LoadSite& site) { return base(site.operand.plane, site.knows_row() ? site.row : ir::Inst{}); }
    Operand stride(uint32_t plane);
    Operand first_lane_address(const LoadSite& site, Operand x, Operand y);
    Operand tested_load(const LoadSite& site, Operand x, Operand y);
    Operand element_address(uint32_t array, Operand index);
    void pass_arguments(Operand first, Operand second);
    void call_gather(const LoadSite& site);
    void call(Operand& subroutine);

    uint32_t held_pointers_ = 0;
    std::vector<uint32_t> arrays_;
    std::map<Line, uint32_t> patterns_;
    std::map<uint32_t, Operand> residents_;         ///< by their place in the record
    std::map<uint32_t, uint32_t> latest_patterns_;  ///< by plane
    std::map<Line, Operand> bases_;
    std::map<uint32_t, Operand> gathers_;  ///< by the size of an element
    Operand scatter_;
    std::map<std::pair<uint32_t, bool>, Queue> queues_;  ///< by buffer, and whether it has amounts
};

}  // namespace shd::jit::cpu
