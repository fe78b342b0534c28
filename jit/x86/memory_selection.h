#pragma once

#include "cpu/abi.h"
#include "x86/simd.h"

namespace shd::jit::x86 {

/// What selection needs to know of one load.
struct LoadSite {
    Access access;
    ir::MemoryOperand operand;
    ir::Inst column;
    ir::Inst row;

    /// Whether the caller can find the row.
    bool knows_row() const { return row.is_known_along(1); }
};

/// Writes a table as the code of `lookup` reads it.
void lay_out_lookup(std::span<const std::byte, 256> table, Isa isa, std::byte* to);

/// The code for leaves, loads, stores, arrays and counters, and the abi that it needs.
class MemorySelector {
public:
    MemorySelector(Simd& simd, Abi& abi, std::span<const uint32_t> array_sizes);

    /// How many of the `pointer_registers` may hold pointers to rows.
    static size_t most_held_pointers(const Abi& abi) { return pointer_registers.size() - (abi.loops.empty() ? 0 : 2); }

    Parts leaf(const ir::Inst& inst);
    Parts loop_value(const ir::Inst& inst);
    Parts planned_load(const LoadSite& site);
    Parts load_pair(const LoadSite& lower, const ir::Inst& column);
    /// There is no `y` if the site knows its row.
    Operand computed_load(const LoadSite& site, Operand x, Operand y);
    Operand gather(uint32_t plane, const ir::Inst& row, Operand offsets);
    /// In lanes of 16 bits, four values are the bytes of one element.
    void store(ir::MemoryOperand operand, std::span<const Parts> values);
    Operand look_up(uint32_t table, Operand word);
    Operand load_element(uint32_t array, Operand index, bool same_index);
    void store_element(uint32_t array, Operand index, bool same_index, Operand value);
    /// With no amount, it adds 1.
    void count(uint32_t buffer, Operand index, std::optional<Operand> amount);
    void flush_counts();
    /// At each marker of a region, since what follows may be reached without what came before.
    void forget_windows() { windows_.clear(); }

    /// Emits the subroutines that the code so far has called.
    void finish();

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

    Operand place_pointer(std::optional<uint32_t> loop);
    Pointer add_pointer(std::optional<uint32_t> loop = std::nullopt);
    void prefetch(Operand address, uint32_t bytes);
    Parts plain_load(Gp row, uint32_t size);
    Parts transposed_load(const LoadSite& site);
    Gp point_at_row(const LoadSite& site, uint32_t pattern);
    Parts window_load(const LoadSite& site, uint32_t number, const std::optional<ir::Inst>& upper = std::nullopt);
    void emit_flush(const Queue& queue);
    uint32_t pattern_of(Access access, uint32_t plane, const ir::Inst& column);
    uint32_t place_of_indices(uint32_t number, const ir::Inst& column, const std::optional<ir::Inst>& upper);
    Operand vector_for(const ir::Inst& column, uint32_t offset, bool is_invariant = false);
    Abi::Layout& record_for(const ir::Inst& column);
    Operand base(uint32_t plane, const ir::Inst& row);
    Operand base(const LoadSite& site) { return base(site.operand.plane, site.knows_row() ? site.row : ir::Inst{}); }
    Operand stride(uint32_t plane);
    Operand indexed(Gp start, Gp index, uint32_t bytes);
    Operand first_lane_address(const LoadSite& site, Operand x, Operand y);
    Operand tested_load(const LoadSite& site, Operand x, Operand y);
    Operand element_address(uint32_t array, Operand index);
    void pass_arguments(Operand first, Operand second);
    void call_gather(const LoadSite& site);
    void call(Operand& subroutine);

    Simd& simd_;
    Abi& abi_;
    uint32_t held_pointers_ = 0;
    std::vector<uint32_t> arrays_;
    std::vector<std::vector<Operand>> lookups_;
    /// A plane, and the value that gives a column or a row of it.
    using Line = std::tuple<uint32_t, ir::Op, uint32_t>;
    std::map<Line, uint32_t> patterns_;
    std::map<uint32_t, Operand> residents_;                   ///< by their place in the record
    std::map<uint32_t, uint32_t> latest_patterns_;            ///< by plane
    std::map<Line, std::array<Window, most_parts>> windows_;  ///< by pattern and row
    std::map<Line, Operand> bases_;
    std::map<uint32_t, Operand> gathers_;  ///< by the size of an element
    Operand scatter_;
    std::map<std::pair<uint32_t, bool>, Queue> queues_;  ///< by buffer, and whether it has amounts
};

}  // namespace shd::jit::x86
