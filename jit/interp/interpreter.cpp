// A vectorised interpreter: each instruction runs on a block of pixels, which spreads the cost of dispatch and lets the
// C++ compiler vectorise the evaluators. It also computes every back end's tables.
#include "interp/interpreter.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <stdexcept>
#include <string>
#include <utility>

#include "ir/analysis.h"

namespace shd::jit::interp {

using namespace ir;

namespace {

constexpr uint32_t block = widest_step;
/// Slot 0 is the mask of the lanes that hold pixels.
constexpr uint32_t outermost_mask = 0;

/// An instruction whose operands and result are numbers of slots, each with a word for every lane.
struct Step {
    Op op = Op::Const;
    uint32_t imm = 0;  ///< for a marker, the step to jump to
    uint32_t result = 0;
    std::array<uint32_t, 4> in{};
};

struct Bytecode {
    std::vector<Step> leaves;
    std::vector<Step> steps;
    /// Slots whose first words say how far a block of pixels has come through some tables.
    std::vector<uint32_t> cursors;
    uint32_t slot_count = 0;
};

/// Pure instructions run on every lane. Masks matter only to jumps, effects and what leaves a loop.
class Planner {
public:
    Planner(const Program& program, Bytecode& out)
        : program_(program),
          regions_(program),
          last_use_(find_last_uses(program, regions_)),
          slots_(program),
          out_(out) {
        out_.steps.reserve(program.size());
        out_.slot_count = outermost_mask + 1;
        for (const uint32_t size : program.array_sizes)
            arrays_.push_back(std::exchange(out_.slot_count, out_.slot_count + size));
        for (const Value v : program.values())
            if (program[v].op == Op::Exit) exits_.emplace(regions_.parent[program[v].args[0]], v);
    }

    void run() {
        for (const Value v : program_.values()) {
            plan(v);
            for (; !leases_.empty() && leases_.top().first <= v; leases_.pop()) free_.push_back(leases_.top().second);
        }
    }

private:
    struct Region {
        uint32_t mask;
        uint32_t other_mask = 0;  ///< of an `else`
        size_t jump = 0;          ///< the step that leaves the arm or loop
        size_t head = 0;
        std::vector<Step> back_edge{};
    };

    uint32_t mask() const { return open_.empty() ? outermost_mask : open_.back().mask; }
    uint32_t own_slot() { return out_.slot_count++; }

    uint32_t slot_until(Value last_use) {
        if (free_.empty()) free_.push_back(own_slot());
        leases_.emplace(last_use, free_.back());
        const uint32_t slot = free_.back();
        free_.pop_back();
        return slot;
    }

    uint32_t add(Op op, uint32_t result, std::array<uint32_t, 4> in, size_t imm = 0) {
        out_.steps.push_back({op, static_cast<uint32_t>(imm), result, in});
        return result;
    }

    void add_jump_if_none() {
        open_.back().jump = out_.steps.size();
        add(Op::If, 0, {mask()});
    }
    void land_jump() { out_.steps[open_.back().jump].imm = static_cast<uint32_t>(out_.steps.size()); }

    void plan(Value v) {
        const Inst& inst = program_[v];
        std::array<uint32_t, 4> in{};
        for (size_t n = 0; n < inst.arity(); ++n) in[n] = slots_[inst.args[n]];
        if (inst.has(Leaf)) return out_.leaves.push_back({inst.op, inst.imm, slots_[v] = own_slot()});
        switch (inst.op) {
        case Op::If: {
            const uint32_t taken = add(Op::BAnd, slot_until(regions_.end[v]), {mask(), in[0]});
            open_.push_back({taken, add(Op::BXor, slot_until(regions_.end[v]), {mask(), taken})});
            return add_jump_if_none();
        }
        case Op::Else:
            land_jump();
            open_.back().mask = open_.back().other_mask;
            return add_jump_if_none();
        case Op::EndIf: land_jump(); return open_.pop_back();
        case Op::Phi: slots_[v] = add(Op::Select, slot_until(last_use_[v]), in); return;
        case Op::Loop:
            open_.push_back({add(copy, slot_until(regions_.end[v]), {mask()})});
            open_.back().head = out_.steps.size();
            return;
        case Op::Carried:
            slots_[v] = add(copy, slot_until(std::max(last_use_[v], regions_.end[regions_.parent[v]])), in);
            open_.back().head = out_.steps.size();
            return;
        case Op::While: return plan_test(regions_.parent[v], in[0]);
        case Op::Next:
            open_.back().back_edge.push_back(
                {copy, 0, in[0], {add(copy, slot_until(regions_.end[regions_.parent[v]]), {in[1]})}});
            return;
        case Op::EndLoop:
            out_.steps.insert(out_.steps.end(), open_.back().back_edge.begin(), open_.back().back_edge.end());
            add(Op::EndLoop, 0, {}, open_.back().head);
            land_jump();
            return open_.pop_back();
        case Op::Exit: return;
        case Op::ArrayLoad: slots_[v] = add(inst.op, slot_until(last_use_[v]), in, arrays_[inst.imm]); return;
        case Op::ArrayStore: add(inst.op, 0, {in[0], in[1], mask()}, arrays_[inst.imm]); return;
        case Op::Append: add(inst.op, 0, {in[0], out_.cursors.emplace_back(own_slot())}, inst.imm); return;
        case Op::Repeats: loop_cursor_ = out_.cursors.emplace_back(own_slot()); [[fallthrough]];
        case Op::LoopUniform:
        case Op::LoopColumn:
        case Op::LoopRow: slots_[v] = add(inst.op, slot_until(last_use_[v]), {loop_cursor_}, inst.imm); return;
        case Op::Count: add(inst.op, 0, {in[0], in[1], mask()}, inst.imm); return;
        default: slots_[v] = add(inst.op, inst.has(ir::SideEffect) ? 0 : slot_until(last_use_[v]), in, inst.imm);
        }
    }

    /// An exit's slot must last through later iterations, so it is never shared.
    void plan_test(Value loop, uint32_t repeats) {
        const auto [first, last] = exits_.equal_range(loop);
        for (auto exit = first; exit != last; ++exit)
            slots_[exit->second] = add(Op::Exit, own_slot(), {slots_[program_[exit->second].args[0]], mask()});
        add(copy, mask(), {add(Op::BAnd, slot_until(regions_.end[loop]), {mask(), repeats})});
        add_jump_if_none();
    }

    static constexpr Op copy = Op::AsInt;

    const Program& program_;
    Regions regions_;
    ValueMap<Value> last_use_;
    ValueMap<uint32_t> slots_;
    Bytecode& out_;
    std::vector<uint32_t> arrays_;
    std::multimap<Value, Value> exits_;        ///< by loop
    using Lease = std::pair<Value, uint32_t>;  ///< its end, and the slot
    std::priority_queue<Lease, std::vector<Lease>, std::greater<>> leases_;
    std::vector<uint32_t> free_;
    std::vector<Region> open_;
    uint32_t loop_cursor_ = 0;
};

class Machine {
public:
    Machine(const Bytecode& code, const Job& job, Workspace& workspace)
        : code_(code), job_(job), words_(reinterpret_cast<uint32_t*>(workspace.scratch.data())) {
        std::fill_n(slot(outermost_mask), block, true_bits);
    }

    bool run_row(uint32_t y) {
        y_ = y;
        if (job_.limits.is_interrupted()) return false;
        for (x_ = job_.part.first; x_ < std::min(job_.width, job_.part.end); x_ += block) {
            count_ = std::min(block, job_.width - x_);
            for (const Step& leaf : code_.leaves) set_leaf(leaf);
            for (const uint32_t cursor : code_.cursors) std::fill_n(slot(cursor), 2, 0);
            if (!run_block()) return false;
        }
        return true;
    }

private:
    uint32_t* slot(size_t n) const { return words_ + n * block; }

    void store_words(std::byte* to, const uint32_t* lanes) const { std::memcpy(to, lanes, sizeof *lanes * count_); }

    void set_leaf(const Step& leaf) {
        uint32_t* const lanes = slot(leaf.result);
        if (leaf.op == Op::X) std::iota(lanes, lanes + count_, x_);
        else if (leaf.op == Op::Column) std::copy_n(&(*job_.columns)[leaf.imm][x_], count_, lanes);
        else if (x_ == job_.part.first)
            std::fill_n(lanes, count_, leaf.op == Op::Y ? y_ : job_.value_of({leaf.op, Kind::Int, 1, leaf.imm}, y_));
    }

    void read_loop_table(const Step& step) {
        uint32_t& tests = slot(step.in[0])[0];
        uint32_t& iterations = slot(step.in[0])[1];
        uint32_t* const lanes = slot(step.result);
        const Inst value{step.op, Kind::Int, 1, step.imm};
        if (step.op == Op::Repeats) {
            const std::vector<uint32_t>& outcomes = job_.loops[step.imm].tests->words;
            std::fill_n(lanes, count_, tests < outcomes.size() ? outcomes[tests++] : 0);
            iterations += lanes[0] & 1;
        } else if (value.is_column()) {
            std::copy_n(&job_.table_of(value, iterations - 1)[x_], count_, lanes);
        } else {
            std::fill_n(lanes, count_, job_.value_of(value, y_, iterations - 1));
        }
    }

    bool run_block() {
        uint32_t iterations = 0;
        for (size_t next = 0; next < code_.steps.size();) {
            if (++steps_run_ == 0 && job_.limits.is_interrupted()) return false;
            const Step& step = code_.steps[next++];
            const std::array<const uint32_t*, 4> in{slot(step.in[0]), slot(step.in[1]), slot(step.in[2]),
                                                    slot(step.in[3])};
            if (const Evaluator evaluate = info(step.op).evaluate) {
                evaluate(slot(step.result), in.data(), count_);
            } else if (step.op == Op::If) {
                if (std::accumulate(in[0], in[0] + count_, 0U, std::bit_or{}) == 0) next = step.imm;
            } else if (step.op == Op::EndLoop) {
                if (iterations++ == job_.limits.max_iterations) return false;
                next = step.imm;
            } else {
                move_words(step, slot(step.result), in);
            }
        }
        return true;
    }

    void move_words(const Step& step, uint32_t* result, const std::array<const uint32_t*, 4>& in) {
        const auto each_lane = [&](auto action) {
            for (uint32_t lane = 0; lane < count_; ++lane) action(lane);
        };
        const auto each_lane_of = [&](const uint32_t* mask, auto action) {
            each_lane([&](uint32_t lane) {
                if (mask[lane] != 0) action(lane);
            });
        };
        const auto element = [&](uint32_t lane) -> uint32_t& { return slot(step.imm + in[0][lane])[lane]; };
        switch (step.op) {
        case Op::Load: {
            const Plane plane = job_.sources[std::bit_cast<MemoryOperand>(step.imm).plane];
            return each_lane([&](uint32_t lane) { result[lane] = plane.word(in[0][lane], in[1][lane]); });
        }
        case Op::Store:
        case Op::Store2:
        case Op::Store4: {
            const Plane plane = job_.targets[std::bit_cast<MemoryOperand>(step.imm).plane];
            const size_t parts = arity_of(step.op);
            if (parts == 1 && plane.element == sizeof(uint32_t)) return store_words(plane.at(x_, y_), in[0]);
            for (size_t part = 0; part < parts; ++part)
                each_lane([&](uint32_t lane) {
                    plane.copy_element(plane.at(parts * (x_ + lane) + part, y_), in[part] + lane);
                });
            return;
        }
        case Op::Append:
            if (uint32_t& row = *slot(step.in[1]); row < job_.targets[step.imm].height)
                store_words(job_.targets[step.imm].at(x_, row++), in[0]);
            return;
        case Op::Repeats:
        case Op::LoopUniform:
        case Op::LoopColumn:
        case Op::LoopRow: return read_loop_table(step);
        case Op::Lookup:
            return each_lane([&](uint32_t lane) {
                auto bytes = std::bit_cast<std::array<std::byte, 4>>(in[0][lane]);
                for (std::byte& byte : bytes) byte = job_.lookups[step.imm][std::to_integer<size_t>(byte)];
                result[lane] = std::bit_cast<uint32_t>(bytes);
            });
        case Op::Exit: return each_lane_of(in[1], [&](uint32_t lane) { result[lane] = in[0][lane]; });
        case Op::ArrayLoad: return each_lane([&](uint32_t lane) { result[lane] = element(lane); });
        case Op::ArrayStore: return each_lane_of(in[2], [&](uint32_t lane) { element(lane) = in[1][lane]; });
        case Op::Count:
            return each_lane_of(in[2], [&](uint32_t lane) {
                reinterpret_cast<uint32_t*>(job_.counters[step.imm].data)[size_t{in[0][lane]} * counter_copies] +=
                    in[1][lane];
            });
        default: throw std::logic_error("the interpreter met " + std::string(info(step.op).name));
        }
    }

    const Bytecode& code_;
    const Job& job_;
    uint32_t* words_;
    uint32_t x_ = 0;
    uint32_t y_ = 0;
    uint32_t count_ = 0;
    uint16_t steps_run_ = 0;  ///< wraps every few milliseconds
};

class InterpreterKernel final : public Kernel {
public:
    void prepare(const Group& group) override {
        if (code_) return;
        Bytecode code;
        Planner(group.jobs[0].code->program, code).run();
        code_ = std::move(code);
    }

    void reserve(const Group& /*group*/, Workspace& workspace) const override {
        workspace.scratch.reserve(sizeof(uint32_t) * block * code_->slot_count);
    }

    bool run(const Group& group, Span rows, Workspace& workspace) const override {
        Machine machine(*code_, group.jobs[0], workspace);
        for (uint32_t y = rows.first; y < rows.end; ++y)
            if (!machine.run_row(y)) return false;
        return true;
    }

private:
    std::optional<Bytecode> code_;
};

}  // namespace

std::unique_ptr<Kernel> InterpreterBackend::make_kernel() const { return std::make_unique<InterpreterKernel>(); }

}  // namespace shd::jit::interp
