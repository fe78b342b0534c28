// Unroll-and-jam across rows. The taps of a filter for neighbouring rows are mostly the same loads, which value
// numbering then shares with all that is computed from them; the tables say which are the same, at the edges too. The
// rows also share each step's record, which for a resampler is more than the first cache holds for a whole row.
#include "cpu/row_jam.h"

#include "cpu/unrolling.h"
#include "ir/analysis.h"
#include "ir/builder.h"

namespace shd::jit::cpu {
namespace {

using namespace ir;

/// In instructions. A longer program takes too long to compile several times over.
constexpr uint32_t longest_jammed = 600;
constexpr ptrdiff_t least_loads = 3;
/// The words of a record for each pixel, from which on a row's records outgrow the cache.
constexpr ptrdiff_t many_columns = 8;

size_t work_of(const Program& program) {
    return std::ranges::count_if(program.insts, [](const Inst& inst) { return !inst.has(Leaf); });
}

/// Each row goes as far as it can without a new load, and then the first that is not done makes one. So rows which
/// share a load use it at once, and those which share nothing follow each other; both need the fewest registers.
class Jammer {
public:
    Jammer(const Program& in, std::span<const Access> accesses, std::span<const uint16_t> successors, uint32_t rows)
        : in_(in),
          access_of_(in),
          successors_(successors),
          jam_{.rows = rows, .tables = static_cast<uint32_t>(successors.size()), .targets = 0},
          copies_(rows, {{0}, ValueMap<Value>(in)}) {
        auto access = accesses.begin();
        for (const Value v : in.values()) {
            if (in[v].op == Op::Load) access_of_[v] = *access++;
            if (in[v].is_store()) jam_.targets = std::max(jam_.targets, in[v].memory().plane + 1U);
        }
    }

    Jammed run() && {
        for (uint32_t leader = 0; leader < jam_.rows; ++leader)
            while (!is_done(leader)) {
                advance(leader, true);
                for (uint32_t row = leader; row < jam_.rows; ++row)
                    while (!is_done(row) && advance(row, false)) continue;
            }
        return {std::move(out_).finish(), std::move(accesses_), jam_};
    }

private:
    struct Copy {
        Value next;
        ValueMap<Value> renamed;
    };

    bool is_done(uint32_t row) const { return copies_[row].next.index == in_.size(); }

    /// As the earliest row that has it knows it, so that equal values get one name.
    uint32_t table_for(uint32_t table, uint32_t row) const {
        for (; row > 0 && successors_[table] != no_table; --row) table = successors_[table];
        return row * jam_.tables + table;
    }

    bool advance(uint32_t row, bool may_load) {
        Copy& copy = copies_[row];
        Inst inst = in_[copy.next];
        for (Value& arg : inst.operands()) arg = copy.renamed[arg];
        if (inst.op == Op::Row) inst.imm = table_for(inst.imm, row);
        if (inst.is_store())
            inst.imm = MemoryOperand::of(row * jam_.targets + inst.memory().plane, inst.memory().bytes());
        const Value end = out_.position();
        const Value value = out_.emit(inst);
        if (inst.op == Op::Load && value == end) {
            if (!may_load) {
                out_.roll_back(end);
                return false;
            }
            accesses_.push_back(access_of_[copy.next]);
        }
        copy.renamed[copy.next] = value;
        ++copy.next;
        return true;
    }

    const Program& in_;
    ValueMap<Access> access_of_;
    std::span<const uint16_t> successors_;
    Abi::Jam jam_;
    std::vector<Copy> copies_;
    Builder out_{{.number_values = true}};
    std::vector<Access> accesses_;
};

}  // namespace

/// Rows that are discarded are computed from whatever lies in a ring, so the program must count nothing, and never
/// loop.
bool can_jam_rows(const Program& program) {
    const auto transposes = [&](const Inst& inst) { return inst.op == Op::Load && program[inst.args[1]].is_column(); };
    return program.size() <= longest_jammed && is_straight(program) && !program.has(Op::Count) &&
           std::ranges::none_of(program.insts, transposes) &&
           std::ranges::count(program.insts, Op::Load, &Inst::op) >= least_loads;
}

void find_successors(const Job& job, std::vector<uint16_t>& successors) {
    const uint32_t count = job.height < most_jammed_rows ? 0 : job.code->program.count_of(Op::Row);
    successors.assign(count, no_table);
    for (uint32_t n = 0; n < count; ++n)
        for (uint16_t other = 0; other < count && successors[n] == no_table; ++other)
            if (std::ranges::equal((*job.rows)[n].subspan(1), (*job.rows)[other].first(job.height - 1)))
                successors[n] = other;
}

Jammed jam_rows(const Program& program, std::span<const Access> accesses, std::span<const uint16_t> successors,
                const Registers& registers) {
    const bool has_long_records =
        std::ranges::count(program.insts, Op::Column, &Inst::op) - std::ranges::count_if(accesses, slides) >=
        many_columns;
    for (uint32_t rows = most_jammed_rows; rows > 1 && !successors.empty(); rows /= 2) {
        Jammed jammed = Jammer(program, accesses, successors, rows).run();
        if (!has_long_records && 6 * work_of(jammed.program) > 5 * rows * work_of(program)) break;
        if (fits_registers(jammed.program, 1, registers)) return jammed;
    }
    return {program, {accesses.begin(), accesses.end()}};
}

}  // namespace shd::jit::cpu
