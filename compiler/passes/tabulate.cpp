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
        const bool is_byte = inst.op == Op::Byte || (inst.op == Op::Load && inst.port().bytes() == 1);
        origins[v] = !origin.is_simple && is_byte && !regions.parent[v] ? Origin{true, v} : origin;
    }
    return origins;
}

Program table_for(const Program& in, const Regions& regions, Value result, Value byte) {
    Program cut = in;
    cut.insts[byte.index] = {Op::X, Kind::Int};
    const ValueMap<bool> needed = find_needed(cut, regions, {&result, 1});
    Rewriter out(cut, {});
    out.copy(byte);  // first, so that the same function of another byte comes out the same
    for (const Value v : cut.values())
        if (needed[v]) out.copy(v);
    apply(Op::Store, {clamp({out, out.renamed(result)}, 0, 255)}, Port::of(0, 1));
    return std::move(out).finish();
}

}  // namespace

Tabulated tabulate(const Program& in, uint32_t least_cost) {
    const Regions regions(in);
    const ValueMap<Origin> origins = find_origins(in, regions);
    std::vector<Program> tables;
    Rewriter out(in, Rules::exact());
    const auto look_up = [&](Value result) {
        const Value byte = origins[result].byte;
        Program table = table_for(in, regions, result, byte);
        auto same = std::find_if(tables.begin(), tables.end(),
                                 [&](const Program& other) { return other.insts == table.insts; });
        if (same == tables.end()) same = tables.insert(same, std::move(table));
        // The bytes of one word share a lookup.
        const Inst source = out.translate(byte);
        const Term word(out, source.op == Op::Byte ? source.args[0] : out.renamed(byte));
        const Term mapped = apply(Op::Lookup, {word}, static_cast<uint32_t>(same - tables.begin()));
        return apply(Op::Byte, {mapped, source.op == Op::Byte ? Term(out, source.args[1]) : Term(0)}).value();
    };
    for (const Value v : in.values()) {
        Inst inst = out.translate(v);
        const bool stores_bytes = inst.op == Op::PackBytes || (inst.op == Op::Store && inst.port().bytes() == 1);
        for (size_t n = 0; stores_bytes && n < inst.arity(); ++n)
            if (const Origin& origin = origins[in[v].args[n]]; origin.is_simple && origin.cost >= least_cost)
                inst.args[n] = look_up(in[v].args[n]);
        out.replace(v, out.emit(inst));
    }
    return {std::move(out).finish(), std::move(tables)};
}

}  // namespace shd::passes
