// Register allocation in one forward sweep. When no register is free, it evicts the value whose next use is furthest
// away (Belady's rule), which suits long straight kernels. AsmJit's own allocator is quadratic at our sizes.
#include "cpu/allocator.h"

#include <algorithm>
#include <climits>
#include <queue>
#include <stdexcept>
#include <utility>

#include "cpu/liveness.h"
#include "cpu/moves.h"

namespace shd::jit::cpu {
namespace {

/// Both banks are numbered together: vectors, then masks.
constexpr unsigned first_mask = 32;
constexpr unsigned register_count = first_mask + 8;
constexpr unsigned no_register = register_count;
/// The most registers that one instruction needs at once.
constexpr int most_operands = 4;

using RegisterSet = uint64_t;
constexpr RegisterSet only(unsigned r) { return RegisterSet{1} << r; }

Operand operand_for(unsigned r) {
    return r < first_mask ? numbered(Operand::Vector, r) : numbered(Operand::Mask, r - first_mask);
}

/// A value that is ever evicted is stored once, right after its definition. That store comes before
/// every use on every path, so branches and loops never have to agree on what is in memory.
class Allocator {
public:
    Allocator(Function& function, const Registers& registers, Operand spill_area, uint32_t slot_bytes)
        : function_(function),
          registers_(registers),
          live_(function),
          values_(function.virtuals.size()),
          spill_area_(spill_area),
          slot_bytes_(slot_bytes) {
        const auto all_but_spare = [&](uint32_t count, size_t in) {
            return (only(count) - 1) & ~only(registers.spare[in]);
        };
        usable_ = {all_but_spare(registers.vectors, 0), all_but_spare(registers.masks, 1) << first_mask};
        holders_.fill(never);
        out_.reserve(function.code.size() * 5 / 4);
    }

    uint32_t run() {
        for (now_ = 0; now_ < function_.code.size(); ++now_) {
            locked_ &= std::exchange(keeps_locks_, false) ? ~RegisterSet{0} : 0;
            visit(function_.code[now_]);
        }
        return insert_spills();
    }

private:
    /// The value in each register, or `never`.
    using Holders = std::array<uint32_t, register_count>;

    struct Value {
        unsigned in_register = no_register;
        bool is_pinned = false;
        bool is_spilled = false;
        Operand at_head;        ///< of a loop variable: where each iteration finds it
        Position slot_end = 0;  ///< of one that is in memory there: its loop's back edge
    };

    struct Definition {
        size_t before;  ///< a position in the output
        uint32_t value;
        unsigned in_register;
    };

    struct Region {
        Position start = 0;
        Holders at_start{};
        Holders at_exit{};
        Position leave = 0;  ///< once that is passed
        RegisterSet needed_at_head = 0;
        std::vector<uint32_t> variables{};
        std::vector<std::pair<uint32_t, uint32_t>> next_values{};
    };

    static uint32_t id(const Operand& operand) { return static_cast<uint32_t>(operand.number); }
    Bank bank(uint32_t v) const { return function_.virtuals[v].bank; }
    RegisterSet usable(Bank in) const { return usable_[static_cast<size_t>(in)]; }
    bool dies(uint32_t v) { return !values_[v].is_pinned && (live_.last_use(v) <= now_ || waits_only_for_exit(v)); }

    /// What leaves a loop is defined again before each test, so the body may overwrite it.
    bool waits_only_for_exit(uint32_t v) {
        const auto loop =
            std::find_if(regions_.rbegin(), regions_.rend(), [](const Region& each) { return each.leave != 0; });
        return loop != regions_.rend() && loop->start < live_.definition(v) && live_.definition(v) < loop->leave &&
               live_.next_use(v, now_) > live_.end_of_loop(loop->start);
    }

    void visit(const Instruction& instruction) {
        switch (instruction.opcode) {
        case Opcode::Entry: return pin_invariants();
        case Opcode::Fork:
        case Opcode::Loop: regions_.push_back({now_, holders_}); return;
        case Opcode::Join: return join();
        case Opcode::Carry: return carry(id(instruction.operands[0]), id(instruction.operands[1]));
        case Opcode::Head: return start_iteration(instruction.operands[0]);
        case Opcode::Leave:
            regions_.back().at_exit = holders_;
            regions_.back().leave = now_;
            return;
        case Opcode::Next:
            regions_.back().next_values.emplace_back(id(instruction.operands[0]), id(instruction.operands[1]));
            return;
        case Opcode::BackEdge: return end_iteration();
        default: return assign(instruction);
        }
    }

    // ---- Registers

    void hold(unsigned r, uint32_t v) {
        holders_[r] = v;
        values_[v].in_register = r;
        occupied_ |= only(r);
    }

    void release(uint32_t v) {
        const unsigned r = std::exchange(values_[v].in_register, no_register);
        if (r == no_register) return;
        holders_[r] = never;
        occupied_ &= ~only(r);
    }

    void evict(uint32_t v) {
        values_[v].is_spilled = function_.virtuals[v].home.kind == Operand::None;
        release(v);
    }

    Operand place_of(uint32_t v) const {
        if (values_[v].in_register != no_register) return operand_for(values_[v].in_register);
        const Operand& home = function_.virtuals[v].home;
        return home.kind != Operand::None ? home : numbered(Operand::Slot, v);
    }

    /// Frees a register for `v`, and locks it for the rest of this instruction.
    unsigned take_register(uint32_t v) {
        const RegisterSet candidates = usable(bank(v)) & ~locked_;
        if ((candidates & ~occupied_) == 0) evict(furthest_needed(candidates));
        RegisterSet free = candidates & ~occupied_;
        // Computing a loop variable's next value in its own register saves a move at the back edge.
        if (const uint32_t variable = live_.feeds(v); variable != never)
            for (RegisterSet rest = free; rest != 0; rest &= rest - 1)
                if (operand_for(std::countr_zero(rest)) == values_[variable].at_head) free = rest;
        const auto r = static_cast<unsigned>(std::countr_zero(free));
        locked_ |= only(r);
        return r;
    }

    /// Frees neighbouring registers, and gives the first. It looks from the top, as single values fill the bottom.
    unsigned take_registers(unsigned count) {
        const RegisterSet candidates = usable(Bank::Vector) & ~locked_;
        const auto run_from = [&](unsigned first) { return (only(count) - 1) << first; };
        std::pair best{INT_MAX, no_register};
        for (unsigned r = first_mask - count + 1; r-- > 0;)
            if (const int held = std::popcount(run_from(r) & occupied_);
                (run_from(r) & ~candidates) == 0 && held < best.first)
                best = {held, r};
        if (best.second == no_register) throw std::logic_error("an instruction has more results than registers");
        for (RegisterSet held = run_from(best.second) & occupied_; held != 0; held &= held - 1)
            evict(holders_[std::countr_zero(held)]);
        return best.second;
    }

    uint32_t furthest_needed(RegisterSet candidates) {
        std::pair<uint64_t, uint32_t> best{0, never};
        for (; candidates != 0; candidates &= candidates - 1) {
            const uint32_t v = holders_[std::countr_zero(candidates)];
            const bool needs_store = function_.virtuals[v].home.kind == Operand::None && !values_[v].is_spilled;
            const uint64_t distance = live_.next_use(v, now_) - now_;
            best = std::max(best, {needs_store ? distance : 4 * distance, v});
        }
        if (best.second == never) throw std::logic_error("an instruction needs more registers than there are");
        return best.second;
    }

    /// Registers that no step needs for its own values keep the most used constants.
    void pin_invariants() {
        std::vector<int> change(function_.code.size() + 1);
        std::vector<uint32_t> invariants;
        for (uint32_t v = 0; v < values_.size(); ++v) {
            const VirtualRegister& virt = function_.virtuals[v];
            if (virt.bank != Bank::Vector) continue;
            if (virt.is_invariant && live_.weight(v) > 0) invariants.push_back(v);
            if (virt.home.kind != Operand::None) continue;
            ++change[live_.definition(v)];
            --change[live_.last_use(v)];
        }
        int pressure = 0;
        int peak = 0;
        for (const int step : change) peak = std::max(peak, pressure += step);

        std::stable_sort(invariants.begin(), invariants.end(),
                         [&](uint32_t a, uint32_t b) { return live_.weight(a) > live_.weight(b); });
        RegisterSet& vectors = usable_[static_cast<size_t>(Bank::Vector)];
        for (const uint32_t v : invariants) {
            if (std::popcount(vectors) <= std::max(peak + 2, most_operands + 1)) break;
            const auto r = static_cast<unsigned>(std::bit_width(vectors) - 1);
            emit_move(out_, registers_, {Bank::Vector, operand_for(r), place_of(v)});
            vectors &= ~only(r);
            values_[v].in_register = r;
            values_[v].is_pinned = true;
        }
    }

    // ---- Straight code

    void assign(const Instruction& original) {
        Instruction instruction = original;
        instruction.tied = {};
        for_each_use(original, [&](const Operand& use) { locked_ |= only(values_[id(use)].in_register); });
        for_each_use(instruction, [&](const Operand& use) {
            if (!use.may_be_memory) load(id(use));
        });
        for_each_use(original, [&](const Operand& use) {
            if (is_worth_loading(id(use))) load(id(use));
        });
        for_each_use(instruction, [&](Operand& use) { substitute(use, place_of(id(use))); });

        const uint32_t result = id(original.operands[0]);
        unsigned r = no_register;
        if (original.tied.kind != Operand::None) r = register_with_copy(result, id(original.tied));
        for_each_use(original, [&](const Operand& use) {
            if (dies(id(use))) release(id(use));
        });
        if (original.results > 0) {
            locked_ &= occupied_;
            if (r == no_register) r = original.results == 1 ? take_register(result) : take_registers(original.results);
            for (Operand& operand : instruction.operands)
                if (operand.kind == Operand::Virtual) substitute(operand, operand_for(r));
        }
        out_.push_back(instruction);
        for (uint32_t n = 0; n < original.results; ++n) {
            if (dies(result + n)) continue;
            hold(r + n, result + n);
            definitions_.push_back({out_.size(), result + n, r + n});
        }
    }

    static void substitute(Operand& operand, const Operand& place) {
        const Operand view = std::exchange(operand, place);
        if (place.kind != Operand::Vector) return;
        operand.bytes = view.bytes;
        operand.base = view.base;
    }

    /// What a step reads more than once from its record, if a register is to spare. Vectors come from the cache more
    /// slowly than they are used.
    bool is_worth_loading(uint32_t v) {
        const VirtualRegister& virt = function_.virtuals[v];
        return virt.home.kind != Operand::None && !virt.is_invariant && !dies(v) &&
               std::popcount(usable(virt.bank) & ~occupied_ & ~locked_) > 2;
    }

    void load(uint32_t v) {
        if (values_[v].in_register != no_register) return;
        const unsigned r = take_register(v);
        emit_move(out_, registers_, {bank(v), operand_for(r), place_of(v)});
        hold(r, v);
    }

    /// A register that holds the same as `source` and that `result` may overwrite.
    unsigned register_with_copy(uint32_t result, uint32_t source) {
        if (dies(source) && values_[source].in_register != no_register) return values_[source].in_register;
        const unsigned r = take_register(result);
        emit_move(out_, registers_, {bank(result), operand_for(r), place_of(source)});
        return r;
    }

    // ---- Branches and loops

    /// The jump skipped whatever was reloaded since. What was defined since may be rubbish: no lane needs it.
    void join() {
        const Region& region = regions_.back();
        for (unsigned r = 0; r < register_count; ++r)
            if (const uint32_t v = holders_[r];
                v != never && v != region.at_start[r] && live_.definition(v) < region.start)
                evict(v);
        regions_.pop_back();
    }

    /// Loop variables stay locked until the head, since their definition is only there.
    void carry(uint32_t variable, uint32_t first_value) {
        Region& loop = regions_.back();
        loop.variables.push_back(variable);
        keeps_locks_ = true;
        Value& value = values_[variable];
        const bool has_room = std::popcount(usable(bank(variable)) & ~locked_) > most_operands;
        const unsigned r = has_room ? register_with_copy(variable, first_value) : no_register;
        if (!has_room) {
            emit_move(out_, registers_, {bank(variable), place_of(variable), place_of(first_value)});
            value.is_spilled = true;
            value.slot_end = live_.end_of_loop(loop.start);
        }
        if (dies(first_value)) release(first_value);
        if (has_room) {
            hold(r, variable);
            locked_ |= only(r);
        }
        value.at_head = place_of(variable);
    }

    void start_iteration(const Operand& label) {
        Region& loop = regions_.back();
        out_.push_back({Opcode::Label, {label}});
        for (const uint32_t v : loop.variables)
            if (values_[v].in_register != no_register) definitions_.push_back({out_.size(), v, values_[v].in_register});
        loop.at_start = holders_;
        for (unsigned r = 0; r < register_count; ++r)
            if (const uint32_t v = holders_[r]; v != never && live_.definition(v) < loop.start &&
                                                live_.next_use(v, now_) <= live_.end_of_loop(loop.start))
                loop.needed_at_head |= only(r);
    }

    void end_iteration() {
        Region& loop = regions_.back();
        std::vector<Move> moves;
        for (const auto& [variable, next] : loop.next_values)
            moves.push_back({bank(variable), values_[variable].at_head, place_of(next)});
        for (unsigned r = 0; r < register_count; ++r) {
            const uint32_t v = loop.at_start[r];
            if (v == never || v == holders_[r] || live_.definition(v) > loop.start) continue;
            // What merely passes through the loop is not worth a reload in every iteration.
            if ((loop.needed_at_head & only(r)) != 0) moves.push_back({bank(v), operand_for(r), place_of(v)});
            else if (loop.at_exit[r] == v) loop.at_exit[r] = never;
        }
        emit_parallel_moves(out_, registers_, std::move(moves), spill_area_);

        loop.leave = 0;
        for (const uint32_t v : Holders(holders_))
            if (v != never) release(v);
        for (unsigned r = 0; r < register_count; ++r)
            if (const uint32_t v = loop.at_exit[r]; v != never && !dies(v)) hold(r, v);
        regions_.pop_back();
    }

    // ---- Spills

    /// Values share a slot if their lives do not overlap. Slot 0 is the temporary of parallel moves.
    std::vector<uint32_t> assign_slots() const {
        using Tenancy = std::pair<Position, uint32_t>;
        std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> tenancies;
        std::vector<uint32_t> slots(values_.size());
        for (Position position = 0; position < function_.code.size(); ++position) {
            const Instruction& instruction = function_.code[position];
            for (uint32_t n = 0; n < instruction.results; ++n) {
                const uint32_t v = id(instruction.operands[0]) + n;
                if (!values_[v].is_spilled) continue;
                const bool reuses = !tenancies.empty() && tenancies.top().first < position;
                slots[v] = reuses ? tenancies.top().second : static_cast<uint32_t>(tenancies.size() + 1);
                if (reuses) tenancies.pop();
                tenancies.emplace(std::max(live_.last_use(v), values_[v].slot_end), slots[v]);
            }
        }
        return slots;
    }

    uint32_t insert_spills() {
        const std::vector<uint32_t> slots = assign_slots();
        const auto slot_of = [&](uint32_t v) { return spill_area_.plus(slots[v] * slot_bytes_); };
        std::vector<Instruction>& code = function_.code;
        code.clear();
        auto definition = definitions_.begin();
        for (size_t position = 0; position < out_.size(); ++position) {
            for (; definition != definitions_.end() && definition->before == position; ++definition)
                if (const uint32_t v = definition->value; values_[v].is_spilled)
                    emit_move(code, registers_, {bank(v), slot_of(v), operand_for(definition->in_register)});
            for (Operand& operand : code.emplace_back(out_[position]).operands)
                if (operand.kind == Operand::Slot) operand = slot_of(id(operand));
        }
        return (slots.empty() ? 1 : *std::max_element(slots.begin(), slots.end()) + 1) * slot_bytes_;
    }

    Function& function_;
    const Registers& registers_;
    Liveness live_;
    std::vector<Value> values_;
    Operand spill_area_;
    uint32_t slot_bytes_;
    std::array<RegisterSet, 2> usable_{};
    Holders holders_{};
    RegisterSet occupied_ = 0;
    RegisterSet locked_ = 0;
    bool keeps_locks_ = false;
    Position now_ = 0;
    std::vector<Region> regions_;
    std::vector<Definition> definitions_;
    std::vector<Instruction> out_;
};

}  // namespace

uint32_t allocate_registers(Function& function, const Registers& registers, Operand spill_area, uint32_t slot_bytes) {
    return Allocator(function, registers, spill_area, slot_bytes).run();
}

}  // namespace shd::jit::cpu
