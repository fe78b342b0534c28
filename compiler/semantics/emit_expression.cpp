#include <algorithm>
#include <utility>

#include "semantics/emitter.h"

namespace shd::semantics {
namespace {

using ir::Term;

/// Whether the node starts by evaluating its first operand, as each link of a long sum does.
bool is_link(const Node& node) {
    return node.kind == Node::Operation || node.kind == Node::Convert || node.kind == Node::Comma ||
           (node.kind == Node::Pick && node.variable == nullptr);
}

}  // namespace

Emitter::Emitter(Module& module, syntax::Diagnostics& diagnostics, Outside outside, InMemory in_memory)
    : module_(module),
      diagnostics_(diagnostics),
      outside_(outside),
      out_({.relaxed = outside == Outside::Uniforms && !module.is_precise}),
      in_memory_(std::move(in_memory)),
      wanted_in_memory_(in_memory_) {
    uint32_t id = 0;
    for (Variable* flag : {&broke_, &continued_, &returned_, &discarded_, &repeats_}) {
        flag->type = scalar_type(Base::Bool);
        flag->id = id++;
    }
    assume_running();
}

void Emitter::use_budget(size_t steps) {
    const uint32_t size = out_.program().size();
    if (size > limits::instructions)
        diagnostics_.stop(here_, "inlining and unrolling take the shader past the limit of {} instructions",
                          limits::instructions);
    const uint32_t growth = size - std::min(size, std::exchange(counted_size_, size));
    diagnostics_.use_budget(here_, steps + 3 * growth + variables_.take_visits());
}

void Emitter::unpack(Term vector, size_t count, Lanes& lanes) {
    for (unsigned n = 0; n < count; ++n) lanes.push_back(out_.lane(vector.value(), n));
}

Lanes Emitter::zeros(const Type& type) {
    Lanes lanes;
    lanes.reserve(type.size());
    for (const Component component : type.components)
        lanes.push_back({out_.constant(kind_of(component.type->base), 0)});
    return lanes;
}

Lanes Emitter::evaluate(const Node& node) {
    const syntax::RecursionGuard recursion(diagnostics_, here_ = node.location);
    std::vector<const Node*> chain;
    const Node* leftmost = &node;
    for (; is_link(*leftmost); leftmost = leftmost->operands[0]) chain.push_back(leftmost);
    Lanes lanes = evaluate_leftmost(*leftmost);
    use_budget(lanes.size() / ir::max_width);
    for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
        lanes = continue_chain(**link, std::move(lanes));
        use_budget(2 + lanes.size() / ir::max_width);
    }
    return lanes;
}

Lanes Emitter::evaluate_leftmost(const Node& node) {
    switch (node.kind) {
    case Node::Literal: return {{out_.constant(kind_of(node.type->base), node.number)}};
    case Node::Held: return held_.back();
    case Node::Choose: return choose(node);
    case Node::Branch: return choose_lazily(node);
    case Node::Assign:
    case Node::AssignAfter: return assign(node);
    case Node::Concatenate: {
        Lanes lanes;
        std::vector<Component> given;
        for (const Node* part : node.operands) {
            const Lanes more = evaluate(*part);
            lanes.insert(lanes.end(), more.begin(), more.end());
            given.insert(given.end(), part->type->components.begin(), part->type->components.end());
        }
        return converted(lanes, given, node.type->components);
    }
    case Node::Clip: {
        const Term fails = term(evaluate(*node.operands[0])[0]);
        variables_.set(discarded_, 0, {(!both(!discarded(), !fails)).value()});
        return {};
    }
    case Node::Call:
    case Node::Texture: {
        Arguments arguments = evaluate_arguments(node);
        Lanes result = node.kind == Node::Call ? call(*node.function, arguments.values, node.location)
                                               : use_texture(node, arguments.values);
        write_back(node, arguments);
        return result;
    }
    default: return read(locate(node));
    }
}

Lanes Emitter::continue_chain(const Node& node, Lanes first) {
    if (node.kind == Node::Comma) return evaluate(*node.operands[1]);
    if (node.kind == Node::Operation) {
        Arguments arguments = evaluate_arguments(node, std::move(first));
        Lanes result = operate(node, arguments.values);
        write_back(node, arguments);
        return result;
    }
    Lanes picked;
    std::vector<Component> given;
    for (const uint32_t source : node.sources) {
        picked.push_back(first[source]);
        given.push_back(node.operands[0]->type->components[source]);
    }
    return converted(picked, given, node.type->components);
}

/// Converts runs of up to four components that share both their bases.
Lanes Emitter::converted(const Lanes& lanes, std::span<const Component> from, std::span<const Component> to) {
    Lanes result;
    for (size_t first = 0; first < lanes.size(); first = result.size()) {
        const Base from_base = from[first].type->base;
        const Base to_base = to[first].type->base;
        if (kind_of(from_base) == kind_of(to_base)) {
            result.push_back(lanes[first]);
            continue;
        }
        size_t count = 1;
        while (count < ir::max_width && first + count < lanes.size() && from[first + count].type == from[first].type &&
               to[first + count].type == to[first].type)
            ++count;
        unpack(convert(pack(std::span(lanes).subspan(first, count)), from_base, to_base), count, result);
    }
    return result;
}

Lanes Emitter::operate(const Node& node, std::vector<Lanes>& arguments) {
    const Intrinsic& intrinsic = *node.intrinsic;
    const Type& generic = *node.operands[0]->type;
    if (intrinsic.by_whole != nullptr) {
        const std::array types{&generic, node.operands.back()->type};
        return intrinsic.by_whole({out_, arguments, types});
    }
    // A matrix is worked on row by row.
    Lanes result;
    const uint32_t width = generic.size() <= ir::max_width ? generic.size() : generic.columns;
    for (uint32_t first = 0; first < generic.size(); first += width) {
        Operands operands{{}, generic.base, width};
        for (size_t n = 0; n < arguments.size(); ++n)
            operands[n] = pack(arguments[n].size() == 1 ? arguments[n] : std::span(arguments[n]).subspan(first, width));
        const Term row = intrinsic.by_vector(operands);
        unpack(row, node.type->size() * width / generic.size(), result);
        for (size_t n = 0; n < arguments.size(); ++n)
            if (node.operands[n]->kind == Node::Reference)
                for (unsigned i = 0; i < width; ++i) arguments[n][first + i] = out_.lane(operands[n].value(), i);
    }
    return result;
}

/// As in fxc, both sides are evaluated.
Lanes Emitter::choose(const Node& node) {
    const std::vector<Lanes> operands = evaluate_arguments(node).values;
    Lanes result;
    for (size_t first = 0; first < node.type->size(); first = result.size()) {
        const size_t width = node.type->components[first].columns;
        const auto row = [&](const Lanes& lanes) {
            return pack(lanes.size() == 1 ? lanes : std::span(lanes).subspan(first, width));
        };
        unpack(apply(ir::Op::Select, {row(operands[0]), row(operands[1]), row(operands[2])}), width, result);
    }
    return result;
}

Lanes Emitter::choose_lazily(const Node& node) {
    const Term test = term(evaluate(*node.operands[0])[0]);
    if (const auto known = test.constant()) return evaluate(*node.operands[known != 0U ? 1 : 2]);
    variables_.set(*node.result, zeros(*node.type));
    Branch branch = open_branch(test);
    variables_.set(*node.result, evaluate(*node.operands[1]));
    open_else(branch);
    variables_.set(*node.result, evaluate(*node.operands[2]));
    close_branch(branch);
    Lanes result = variables_.lanes(*node.result);
    variables_.forget(*node.result);
    return result;
}

Lanes Emitter::assign(const Node& node) {
    const Place place = locate(*node.operands[0]);
    const Lanes before = read(place);
    const Lanes after = evaluate_holding(*node.operands[1], before);
    write(place, after);
    return node.kind == Node::Assign ? after : before;
}

Lanes Emitter::evaluate_holding(const Node& node, Lanes held) {
    held_.push_back(std::move(held));
    Lanes result = evaluate(node);
    held_.pop_back();
    return result;
}

Emitter::Arguments Emitter::evaluate_arguments(const Node& node, std::optional<Lanes> first) {
    Arguments arguments;
    arguments.values.reserve(node.operands.size());
    if (first) arguments.values.push_back(std::move(*first));
    for (const Node* operand : std::span(node.operands).subspan(arguments.values.size())) {
        if (operand == nullptr || operand->kind != Node::Reference) {
            arguments.values.push_back(operand == nullptr ? Lanes{} : evaluate(*operand));
            continue;
        }
        use_budget(operand->type->size());
        arguments.places.push_back(locate(*operand->operands[0]));
        const Node* inwards = operand->operands[1];
        arguments.values.push_back(inwards != nullptr ? evaluate_holding(*inwards, read(arguments.places.back()))
                                                      : zeros(*operand->type));
    }
    // The other arguments of a method may have changed its object.
    if (node.kind == Node::Call && node.function->owner != nullptr && node.operands[0]->kind == Node::Reference)
        arguments.values[0] = read(arguments.places[0]);
    return arguments;
}

void Emitter::write_back(const Node& node, const Arguments& arguments) {
    auto place = arguments.places.begin();
    for (size_t n = 0; place != arguments.places.end(); ++n)
        if (node.operands[n] != nullptr && node.operands[n]->kind == Node::Reference)
            write(*place++, evaluate_holding(*node.operands[n]->operands[2], arguments.values[n]));
}

Lanes Emitter::call(const Function& function, std::vector<Lanes>& arguments, Location at) {
    if (function.body == nullptr && outside_ != Outside::Uniforms) throw NotConstant{};
    if (function.body == nullptr) diagnostics_.stop(at, "'{}' is declared but has no body", function.name);
    if (std::find(calls_.begin(), calls_.end(), &function) != calls_.end())
        diagnostics_.stop(at, "'{}' comes to call itself, and shaders have no recursion", function.name);
    const syntax::NestingGuard guard(depth_, diagnostics_, at, "calls and loops");

    use_budget(48 + arguments.size());
    calls_.push_back(&function);
    for (size_t n = 0; n < arguments.size(); ++n) bind(*function.parameters[n].variable, arguments[n]);
    Lanes unset = zeros(*function.result);
    // If every path returns, nobody sees this, but it still flows into phis. An alpha of 0 would hide that each path
    // gives 1.
    for (size_t n = 0; n < unset.size() && !function.body->falls_through; ++n)
        if (const Component part = function.result->components[n]; part.column == 3 && is_real(part.type->base))
            unset[n] = {out_.constant(1.0F)};
    variables_.set(*function.result_variable, unset);
    // A discard earlier in this expression must not be taken for one inside the call.
    const Term discarded_before = discarded();
    set_flag(discarded_, false);
    run(*function.body);
    variables_.set(discarded_, 0, {(!both(!discarded_before, !discarded())).value()});
    set_flag(returned_, false);
    calls_.pop_back();

    for (size_t n = 0; n < arguments.size(); ++n) {
        const Variable& parameter = *function.parameters[n].variable;
        if (function.parameters[n].is_out) arguments[n] = read(whole(parameter));
        variables_.forget(parameter);
    }
    Lanes result = variables_.lanes(*function.result_variable);
    variables_.forget(*function.result_variable);
    return result;
}

}  // namespace shd::semantics
