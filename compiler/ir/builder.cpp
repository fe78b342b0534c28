// Constant folding and scoped value numbering at the time of construction. Every pass writes through this, so none has
// to tidy up after another.
#include "ir/builder.h"

#include <algorithm>

#include "ir/algebra.h"

namespace shd::ir {

void Builder::begin_like(const Program& model) {
    program_.insts.reserve(model.size());
    region_of_.reserve(model.size());
    if (rules_.number_values) numbered_.reserve(model.size());
    program_.array_sizes = model.array_sizes;
}

Value Builder::emit(Op op, std::initializer_list<Value> operands, uint32_t imm) {
    const char result = info(op).signature.front();
    Inst inst{op, result == '*' ? program_[*std::rbegin(operands)].kind : kind_of_letter(result), 1, imm};
    std::copy(operands.begin(), operands.end(), inst.args.begin());
    return emit(inst);
}

Value Builder::emit(Inst inst) {
    if (inst.has(Leaf)) return share(leaves_, inst);
    if (inst.op == Op::Compose) {
        std::array<Lane, max_width> lanes;
        for (unsigned i = 0; i < inst.width; ++i) lanes[i] = inst.composed(i);
        return compose({lanes.data(), inst.width});
    }
    if (inst.op != Op::Carried) {  // its width is also that of its `next`, which is yet to come
        inst.width = 1;
        for (const Value arg : inst.operands()) inst.width = std::max(inst.width, program_[arg].width);
    }
    if (inst.op == Op::Exit && visible(inst.args[0])) return inst.args[0];
    if (inst.op == Op::Phi && visible(inst.args[1]) && visible(inst.args[2])) inst.op = Op::Select;
    if (inst.has(Pure)) return emit_pure(inst);

    const Value value = append(inst);
    if (inst.has(Marker)) track_region(inst.op, value);
    return value;
}

Value Builder::emit_pure(Inst& inst) {
    const Op first = program_[inst.args[0]].op;
    if (const Value constant = first == Op::Const || first == Op::Compose ? evaluate(inst) : Value{}) return constant;
    if (const Value original = copy_of(inst)) return original;
    if (inst.has(Commutes) && (rules_.fold || rules_.number_values)) {
        const auto rank = [&](Value v) { return std::pair(program_[v].op == Op::Const, v.index); };
        if (rank(inst.args[1]) < rank(inst.args[0])) std::swap(inst.args[0], inst.args[1]);
    }
    if (const Value simpler = rules_.fold ? simplify(*this, inst) : Value{}) return simpler;
    return rules_.number_values ? share(numbered_, inst) : append(inst);
}

Value Builder::copy_of(const Inst& inst) {
    if (inst.op != Op::Select) return {};
    if (const auto condition = program_.constant_bits(inst.args[0])) return inst.args[*condition != 0 ? 1 : 2];
    return inst.args[1] == inst.args[2] ? inst.args[1] : Value{};
}

Value Builder::evaluate(const Inst& inst) {
    const Evaluator evaluator = info(inst.op).evaluate;
    if (evaluator == nullptr) return {};
    using Words = std::array<uint32_t, max_width>;
    std::array<Words, 4> words;
    std::array<const uint32_t*, 4> operands{};
    for (size_t n = 0; n < inst.arity(); ++n) {
        for (unsigned i = 0; i < inst.width; ++i) {
            const auto bits = program_.constant_bits(lane(inst.args[n], i).value);
            if (!bits) return {};
            words[n][i] = *bits;
        }
        operands[n] = words[n].data();
    }
    Words result;
    evaluator(result.data(), operands.data(), inst.width);
    std::array<Lane, max_width> lanes;
    for (unsigned i = 0; i < inst.width; ++i) lanes[i] = {constant(inst.kind, result[i])};
    return compose({lanes.data(), inst.width});
}

Value Builder::compose(std::span<const Lane> lanes) {
    Inst inst{Op::Compose, program_[lanes[0].value].kind, static_cast<uint8_t>(lanes.size())};
    bool is_move = true;
    bool is_splat = true;
    for (unsigned i = 0; i < lanes.size(); ++i) {
        Lane source = lanes[i];
        if (program_[source.value].width == 1) source.index = 0;
        // Looking through to a constant is not optional: `evaluate` sees only one level down.
        const Lane origin = lane(source.value, source.index);
        if (rules_.propagate_copies || program_[origin.value].op == Op::Const) source = origin;
        inst.args[i] = source.value;
        inst.imm |= uint32_t{source.index} << (2 * i);
        is_move = is_move && source == Lane{inst.args[0], static_cast<uint8_t>(i)};
        is_splat = is_splat && source == inst.composed(0);
    }
    const unsigned source_width = program_[inst.args[0]].width;
    if ((is_move && source_width == inst.width) || (is_splat && source_width == 1)) return inst.args[0];
    return rules_.number_values ? share(numbered_, inst) : append(inst);
}

Lane Builder::lane(Value v, unsigned index) const {
    const Inst& inst = program_[v];
    if (inst.width == 1) index = 0;
    return inst.op == Op::Compose ? inst.composed(index) : Lane{v, static_cast<uint8_t>(index)};
}

bool Builder::visible(Value v) const {
    const Value region = region_of_[v.index];
    return !region || program_[v].has(Leaf) || std::binary_search(open_regions_.begin(), open_regions_.end(), region);
}

uint32_t Builder::add_array(uint32_t size) {
    program_.array_sizes.push_back(size);
    return static_cast<uint32_t>(program_.array_sizes.size() - 1);
}

void Builder::roll_back(Value mark) {
    leaves_.forget_from(mark);
    numbered_.forget_from(mark);
    program_.insts.resize(mark.index);
    region_of_.resize(mark.index);
}

Value Builder::share(ValueTable& table, const Inst& inst) {
    const Value value = table.find_or_add(program_, inst, position());
    return value == position() ? append(inst) : value;
}

Value Builder::append(const Inst& inst) {
    const Value value = position();
    program_.insts.push_back(inst);
    region_of_.push_back(open_regions_.empty() ? Value{} : open_regions_.back());
    return value;
}

void Builder::track_region(Op op, Value marker) {
    if (op == Op::Else || op == Op::EndIf || op == Op::EndLoop) {
        numbered_.forget_from(open_regions_.back());
        open_regions_.pop_back();
    }
    if (op == Op::If || op == Op::Else || op == Op::Loop) open_regions_.push_back(marker);
}

}  // namespace shd::ir
