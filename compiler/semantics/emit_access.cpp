#include <algorithm>

#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

using namespace ir;

/// Up to this many elements, choosing among registers beats going through memory.
constexpr size_t longest_select_chain = 8;

Term to_word(Term value) { return value.kind() == Kind::Bool ? select(value, 1, 0) : as_int(value); }
Term from_word(Term word, Kind kind) {
    return kind == Kind::Bool ? not_equal(word, 0) : kind == Kind::Float ? as_float(word) : word;
}

}  // namespace

size_t Emitter::Place::shift_count() const {
    size_t count = 1;
    for (const Step step : steps) count *= step.count;
    return count;
}

Words Emitter::Place::possible_shifts() const {
    Words shifts{0};
    for (const Step step : steps)
        for (size_t earlier = shifts.size(), n = 0; n < earlier * (step.count - 1); ++n)
            shifts.push_back(shifts[n] + step.stride);
    return shifts;
}

Emitter::Place Emitter::whole(const Variable& variable) {
    Place place;
    place.variable = &variable;
    place.type = variable.type;
    return place;
}

Emitter::Place Emitter::locate(const Node& node) {
    if (node.kind == Node::Name) return whole(*node.variable);
    const syntax::RecursionGuard recursion(diagnostics_, node.location);
    Place place;
    if (node.kind == Node::Slice || node.kind == Node::Index || (node.kind == Node::Pick && node.variable != nullptr)) {
        // As in fxc, an index is evaluated before what it indexes.
        const Lanes position = node.kind == Node::Index ? evaluate(*node.operands[1]) : Lanes{};
        place = locate(*node.operands[0]);
        if (node.kind == Node::Index) index(place, node, term(position[0]));
        else if (node.kind == Node::Slice) place.skip(node.number);
        else place.pick(node.sources);
    } else {
        place.value = evaluate(node);
    }
    place.type = node.type;
    return place;
}

void Emitter::Place::skip(uint32_t count) {
    if (picks.empty()) offset += count;
    else picks.erase(picks.begin(), picks.begin() + count);
}

void Emitter::Place::pick(Words sources) {
    for (uint32_t& source : sources) source = component(source) - offset;
    picks = std::move(sources);
}

/// An index out of range is clamped.
void Emitter::index(Place& place, const Node& node, Term wanted) {
    const uint32_t stride = node.type->size();
    const uint32_t count = stride == 0 ? 1 : place.type->size() / stride;
    const Term position = clamp(wanted, 0, count - 1);
    if (const auto known = position.constant()) return place.skip(*known * stride);

    Term shift = position * stride;
    if (!place.picks.empty()) {
        // Of a swizzle: the shift is that of the component picked, and may be any up to the last.
        shift = {out_, out_.constant(Kind::Int, place.picks[0])};
        for (uint32_t n = 1; n < count; ++n) shift = select(equal(position, n), place.picks[n * stride], shift);
        place.steps.push_back({1, *std::max_element(place.picks.begin(), place.picks.end()) + 2 - stride});
        place.picks.clear();
    } else {
        place.steps.push_back({stride, count});
    }
    place.shift = place.shift ? *place.shift + shift : shift;
}

Term Emitter::address(const Place& place, uint32_t component) {
    const Term fixed(out_, out_.constant(Kind::Int, component));
    return place.shift ? *place.shift + fixed : fixed;
}

std::optional<uint32_t> Emitter::array_of(const Variable* variable) {
    if (!in_memory_.contains(variable)) return std::nullopt;
    const auto [entry, is_new] = arrays_.try_emplace(variable);
    if (is_new) entry->second = out_.add_array(variable->type->size());
    return entry->second;
}

void Emitter::initialise(const Variable& variable) {
    const Type& type = *variable.type;
    if (variable.storage != Variable::Uniform)
        return bind(variable, variable.initialiser != nullptr ? evaluate(*variable.initialiser) : zeros(type));
    Lanes lanes;
    for (uint32_t n = 0; n < type.size(); ++n) {
        const Type& component = *type.components[n].type;
        const uint32_t word = variable.words[n];
        if (!component.is_numeric()) lanes.push_back({out_.constant(Kind::Int, word)});
        else if (outside_ == Outside::Uniforms)
            lanes.push_back({out_.leaf(Op::Uniform, kind_of(component.base), word)});
        else lanes.push_back({out_.constant(kind_of(component.base), module_.words[word])});
    }
    bind(variable, lanes);
}

const Lanes& Emitter::lanes_of(const Variable& variable) {
    if (variables_.is_set(variable) || variable.type->size() == 0) return variables_.lanes(variable);
    const bool is_fixed = variable.is_const && variable.storage != Variable::Uniform;
    const bool has_default =
        variable.storage == Variable::Static || (variable.storage == Variable::Uniform && !variable.is_host_value);
    if (!is_fixed && outside_ != Outside::Uniforms && (outside_ == Outside::Constants || !has_default))
        throw NotConstant{};
    const syntax::RecursionGuard recursion(diagnostics_, here_);
    // A declaration that a switch jumped over leaves its variable zero.
    if (variable.storage == Variable::Local && !is_fixed) bind(variable, zeros(*variable.type));
    else initialise(variable);
    return variables_.lanes(variable);
}

void Emitter::bind(const Variable& variable, const Lanes& lanes) {
    if (in_memory_.contains(&variable)) write(whole(variable), lanes);
    else variables_.set(variable, lanes);
    use_budget();
}

/// Where the uniform block holds these lanes in order, if they are constants or one uniform.
std::optional<uint32_t> Emitter::table_of(const Lanes& lanes) {
    const Inst first = out_[lanes[0].value];
    Words words;
    for (const Lane lane : lanes) {
        const Inst& inst = out_[lane.value];
        if (inst.op != first.op ||
            (inst.op != Op::Const && (inst.op != Op::Uniform || inst.imm != first.imm + words.size())))
            return std::nullopt;
        words.push_back(inst.imm);
    }
    if (first.op == Op::Uniform) return first.imm;
    const auto [table, is_new] = tables_.try_emplace(words, static_cast<uint32_t>(module_.words.size()));
    if (is_new) module_.words.insert(module_.words.end(), words.begin(), words.end());
    return table->second;
}

Lanes Emitter::read(const Place& place) {
    const Type& type = *place.type;
    Lanes result(type.size());
    const auto from_memory = [&](uint32_t base, auto load_word) {
        for (uint32_t n = 0; n < type.size(); ++n)
            result[n] = {
                from_word(load_word(address(place, base + place.component(n))), kind_of(type.components[n].type->base))
                    .value()};
        return result;
    };
    if (const auto array = array_of(place.variable))
        return from_memory(0, [&](Term at) { return apply(Op::ArrayLoad, {at}, *array); });

    const Lanes& all = place.variable != nullptr ? lanes_of(*place.variable) : place.value;
    for (uint32_t n = 0; n < type.size(); ++n) result[n] = all[place.component(n)];
    if (!place.shift) return result;

    if (place.shift_count() > longest_select_chain) {
        use_budget(all.size() / 8);
        if (const auto table = table_of(all))
            return from_memory(*table, [](Term at) { return load(Kind::Int, uniform_plane, at, 0); });
        if (place.variable != nullptr && wanted_in_memory_.insert(place.variable).second) is_provisional_ = true;
        if (is_provisional_) return from_memory(0, [](Term at) { return at; });
    }
    for (const uint32_t shift : place.possible_shifts()) {
        const Term is_here = equal(*place.shift, shift);
        for (uint32_t n = 0; n < type.size() && shift > 0; ++n)
            result[n] = {apply(Op::Select, {is_here, term(all[place.component(n) + shift]), term(result[n])}).value()};
        use_budget(type.size());
    }
    return result;
}

void Emitter::write(const Place& place, const Lanes& lanes) {
    const Variable& variable = *place.variable;
    if (const auto array = array_of(&variable)) {
        for (uint32_t n = 0; n < lanes.size(); ++n)
            apply(Op::ArrayStore, {address(place, place.component(n)), to_word(term(lanes[n]))}, *array);
        return;
    }
    const Lanes& all = lanes_of(variable);
    if (!place.shift) {
        for (uint32_t n = 0; n < lanes.size(); ++n) variables_.set(variable, place.component(n), lanes[n]);
        return;
    }
    if (place.shift_count() > longest_select_chain) {
        wanted_in_memory_.insert(&variable);
        is_provisional_ = true;
        return;
    }
    for (const uint32_t shift : place.possible_shifts()) {
        const Term is_here = equal(*place.shift, shift);
        for (uint32_t n = 0; n < lanes.size(); ++n) {
            const uint32_t component = place.component(n) + shift;
            variables_.set(variable, component,
                           {apply(Op::Select, {is_here, term(lanes[n]), term(all[component])}).value()});
        }
    }
}

}  // namespace shd::semantics
