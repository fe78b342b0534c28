// Memoisation of functions of one byte. The tables are of bytes, because those fit in registers, where a shuffle reads
// them for many lanes at once; a table in memory would need a gather.
#include "passes/tabulate.h"

#include <algorithm>

#include "ir/analysis.h"
#include "ir/term.h"

namespace shd::passes {
namespace {

using namespace ir;

/// In instructions.
constexpr uint32_t load_cost = 12;

/// What a value depends on, apart from the frame.
struct Origin {
    bool is_simple = true;  ///< on no more than one byte
    Value byte{};
    uint32_t cost = 0;
};

ValueMap<Origin> find_origins(const Program& in, const Regions& regions) {
    const ValueMap<Rate> rates = find_rates(in, regions);
    ValueMap<Origin> origins(in);
    for (const Value v : in.values()) {
        const Inst& inst = in[v];
        Origin origin{inst.has(Pure) && !regions.parent[v] && inst.op != Op::X && inst.op != Op::Y};
        for (const Value arg : inst.operands()) {
            const Origin& part = origins[arg];
            origin.is_simple &= part.is_simple && (!origin.byte || !part.byte || origin.byte == part.byte);
            if (part.byte) origin.byte = part.byte;
            origin.cost = std::max(origin.cost, part.cost);
        }
        if (origin.byte) origin.cost += inst.op == Op::Load ? load_cost : 1;
        const bool is_byte = inst.op == Op::Byte || (inst.op == Op::Load && inst.memory().bytes() == 1);
        // What goes only by the row or the column is computed ahead, where there are no lookups.
        origins[v] =
            !origin.is_simple && is_byte && !regions.parent[v] && rates[v] == PerPixel ? Origin{true, v} : origin;
    }
    return origins;
}

class Tabulator {
public:
    Tabulator(const Program& in, const Regions& regions, const ValueMap<Origin>& origins)
        : in_(in), regions_(regions), origins_(origins) {}

    Tabulated run(LookupCosts least) && {
        const ValueMap<bool> is_wanted_whole = find_words_wanted(least.word);
        for (const Value v : in_.values()) {
            Inst inst = out_.translate(v);
            for (size_t n = 0; inst.makes_bytes() && n < inst.arity(); ++n)
                if (costs(in_[v].args[n], least.byte)) inst.args[n] = look_up_byte(in_[v].args[n]);
            out_.replace(v, is_wanted_whole[v] ? look_up_word(v) : out_.emit(inst));
        }
        return {std::move(out_).finish(), std::move(tables_)};
    }

private:
    bool costs(Value v, uint32_t least) const { return origins_[v].is_simple && origins_[v].cost >= least; }

    /// The costly functions of a byte that go into something which is not one.
    ValueMap<bool> find_words_wanted(uint32_t least) const {
        ValueMap<bool> is_wanted(in_);
        for (const Value v : in_.values())
            for (const Value arg : in_[v].operands())
                if (!origins_[v].is_simple && !in_[v].makes_bytes() && in_[arg].kind != Kind::Bool && costs(arg, least))
                    is_wanted[arg] = true;
        return is_wanted;
    }

    /// `entry` makes a byte of the result.
    template <class Entry> Program table_for(Value result, Entry entry) const {
        const Value byte = origins_[result].byte;
        Program cut = in_;
        cut.insts[byte.index] = {Op::X, Kind::Int};
        const ValueMap<bool> needed = find_needed(cut, regions_, {&result, 1});
        Rewriter out(cut, {});
        out.copy(byte);  // first, so that the same function of another byte comes out the same
        for (const Value v : cut.values())
            if (needed[v]) out.copy(v);
        apply(Op::Store, {entry(Term(out, out.renamed(result)))}, MemoryOperand::of(0, 1));
        return std::move(out).finish();
    }

    /// Takes the whole word that holds the result's byte through a table, so that the bytes of one word share this.
    template <class Entry> Term look_up(Value result, Entry entry) {
        Program table = table_for(result, entry);
        auto same = std::find(tables_.begin(), tables_.end(), table);
        if (same == tables_.end()) same = tables_.insert(same, std::move(table));
        const Value byte = origins_[result].byte;
        const Term word(out_, out_.renamed(in_[byte].op == Op::Byte ? in_[byte].args[0] : byte));
        return apply(Op::Lookup, {word}, static_cast<uint32_t>(same - tables_.begin()));
    }

    uint32_t place_in_word(Value result) const {
        const Inst& byte = in_[origins_[result].byte];
        return byte.op == Op::Byte ? in_[byte.args[1]].imm : 0;
    }

    Value look_up_byte(Value result) {
        const Term mapped = look_up(result, [](Term value) { return clamp(value, 0, 255); });
        return apply(Op::Byte, {mapped, place_in_word(result)}).value();
    }

    /// A table for each byte of the result, and a transposition of 4x4 bytes in two steps.
    Value look_up_word(Value result) {
        std::array<Term, 4> parts;
        for (int32_t n = 0; n < 4; ++n)
            parts[n] = look_up(result, [&](Term value) {
                return apply(Op::Byte, {value.kind() == Kind::Float ? as_int(value) : value, n});
            });
        const uint32_t place = place_in_word(result);
        const uint32_t pairs = 0x05010400 + place / 2 * 0x02020202;
        const Term low = apply(Op::ShuffleBytes, {parts[0], parts[1], pairs});
        const Term high = apply(Op::ShuffleBytes, {parts[2], parts[3], pairs});
        const Term word = apply(Op::ShuffleBytes, {low, high, 0x05040100 + place % 2 * 0x02020202});
        return (in_[result].kind == Kind::Float ? as_float(word) : word).value();
    }

    const Program& in_;
    const Regions& regions_;
    const ValueMap<Origin>& origins_;
    Rewriter out_{in_, Rules::exact()};
    std::vector<Program> tables_;
};

}  // namespace

std::optional<Tabulated> tabulate(const Program& in, LookupCosts least) {
    const Regions regions(in);
    const ValueMap<Origin> origins = find_origins(in, regions);
    uint32_t highest_cost = 0;
    for (const Value v : in.values())
        if (origins[v].is_simple) highest_cost = std::max(highest_cost, origins[v].cost);
    if (highest_cost < std::min(least.byte, least.word)) return std::nullopt;
    Tabulated tabulated = Tabulator(in, regions, origins).run(least);
    return tabulated.tables.empty() ? std::nullopt : std::optional(std::move(tabulated));
}

}  // namespace shd::passes
