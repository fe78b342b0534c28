// Partial evaluation of control flow alone. Putting the values in too would fold a little more, but each move of a
// slider would then need new code.
#include <algorithm>
#include <set>
#include <tuple>

#include "ir/analysis.h"
#include "ir/builder.h"
#include "passes/passes.h"

namespace shd::passes {
namespace {

using namespace ir;

/// Past this, the time to compile outweighs what unrolling saves.
constexpr uint32_t largest_unrolled_program = 24000;
/// A counted loop keeps its plain loads when rolled. Unrolled, its taps can share work, which is worth so many
/// instructions.
constexpr uint32_t largest_unrolled_counted_loop = 2000;
/// Reads whose coordinates need a pixel share no work, and are long once they are lowered.
constexpr size_t most_unrolled_gathers = 8;
/// Of instructions in all attempts to unroll, kept or not.
constexpr size_t most_visits = 1'000'000;

/// Copies a program while running the part of it that the known uniforms settle. What that computes is
/// used to choose paths, and hardly enters the copy, which so serves other values too.
class Specialiser {
public:
    Specialiser(const Program& in, std::span<const std::optional<uint32_t>> uniforms)
        : in_(in),
          regions_(in),
          rates_(find_rates(in, regions_)),
          uniforms_(uniforms),
          out_(in, {}),
          known_(in),
          rates_now_(in),
          unrolled_(in) {}

    Program run() && {
        for (const Value v : in_.values())
            if (in_[v].has(Leaf)) copy(v);
        copy_range({0}, {in_.size()});
        return std::move(out_).finish();
    }

private:
    void copy_range(Value first, Value end) {
        for (Value v = first; v < end; ++v) {
            const Inst& inst = in_[v];
            const Value a = inst.args[0];
            const Value region = regions_.parent[v];
            if (inst.op == Op::If && known_[a]) {
                if (*known_[a] == 0) v = regions_.middle[v] ? regions_.middle[v] : regions_.end[v];
            } else if ((inst.op == Op::Else || inst.op == Op::EndIf) && known_[in_[region].args[0]]) {
                v = regions_.end[region];
            } else if (inst.op == Op::Next && unrolled_[region]) {
                continue;  // `advance` takes them all at once
            } else if (inst.op == Op::Loop && unroll(v)) {
                v = regions_.end[v];
            } else if (is_worth_deciding(v) && known_[a]) {
                alias(v, inst.args[*known_[a] != 0 ? 1 : 2]);
            } else if (inst.op == Op::Exit && unrolled_[regions_.parent[a]]) {
                alias(v, a);
            } else if (!inst.has(Leaf)) {
                copy(v);
            }
        }
    }

    /// A choice between values of the frame costs nothing as it is, and would only make more variants.
    bool is_worth_deciding(Value v) const {
        return in_[v].op == Op::Phi || (in_[v].op == Op::Select && rates_[v] != PerFrame);
    }

    void alias(Value v, Value same) {
        out_.replace(v, out_.renamed(same));
        known_[v] = known_[same];
        rates_now_[v] = rates_now_[same];
    }

    void copy(Value v) {
        out_.copy(v);
        known_[v] = evaluate(in_[v]);
        ++copied_;
        const Inst& inst = in_[v];
        if (info(inst.op).evaluate != nullptr) {
            rates_now_[v] = PerFrame;
            for (const Value arg : inst.operands()) rates_now_[v] = rates_now_[v] | rates_now_[arg];
        } else {
            rates_now_[v] = rates_[v];
        }
        if (inst.kind == Kind::Texel)
            ++(rates_now_[inst.args[0]] == PerPixel || rates_now_[inst.args[1]] == PerPixel ? gathers_ : taps_);
    }

    std::optional<uint32_t> evaluate(const Inst& inst) const {
        if (inst.op == Op::Const) return inst.imm;
        if (inst.op == Op::Uniform) return uniforms_[inst.imm];
        std::array<const uint32_t*, 4> operands{};
        for (size_t n = 0; n < inst.arity(); ++n) {
            if (!known_[inst.args[n]]) return std::nullopt;
            operands[n] = &*known_[inst.args[n]];
        }
        if (inst.op == Op::Load && inst.imm == uniform_plane) return uniforms_[*operands[0]];
        if (info(inst.op).evaluate == nullptr) return std::nullopt;
        uint32_t result = 0;
        info(inst.op).evaluate(&result, operands.data(), 1);
        return result;
    }

    /// Each read of an unrolled loop has coordinates of its own, which can be inspected.
    bool unroll(Value loop) {
        const Value test = regions_.middle[loop];
        const Value end = regions_.end[loop];
        unrolled_[loop] = false;
        const auto is_read = [](const Inst& inst) { return inst.kind == Kind::Texel; };
        if (visits_ > most_visits || rates_[test] != PerFrame || refused_.contains(loop)) return false;
        visits_ += end.index - loop.index;
        if (std::none_of(&in_[loop], &in_[end], is_read)) return false;

        const Value mark = out_.position();
        const size_t copied_before = copied_;
        const size_t taps_before = taps_;
        const size_t gathers_before = gathers_;
        const auto is_too_long = [&] {
            const bool only_gathers = taps_ == taps_before && gathers_ - gathers_before > most_unrolled_gathers;
            return only_gathers || out_.position().index >= largest_unrolled_program || visits_ > most_visits ||
                   (in_[loop].is_counted_loop() && copied_ - copied_before > largest_unrolled_counted_loop);
        };
        std::vector<Value> variables;
        for (Value v{loop.index + 1}; in_[v].op == Op::Carried; ++v) variables.push_back(v);
        for (const Value v : variables) start(v);
        unrolled_[loop] = true;
        for (; !is_too_long(); visits_ += end.index - loop.index) {
            copy_range({loop.index + 1 + static_cast<uint32_t>(variables.size())}, test);
            const std::optional<uint32_t> repeats = known_[in_[test].args[0]];
            if (!repeats) break;
            if (*repeats == 0) return true;
            copy_range({test.index + 1}, end);
            advance(variables);
        }
        out_.roll_back(mark);
        refused_.insert(loop);
        return unrolled_[loop] = false;
    }

    bool is_tested(Value variable) const {
        const Value test = regions_.middle[regions_.parent[variable]];
        return std::any_of(&in_[variable], &in_[test], [&](const Inst& inst) {
            return inst.op == Op::IGt && std::ranges::count(inst.operands(), variable) > 0;
        });
    }

    /// A counter that starts a little below zero mostly starts at a radius, which has decided the trips anyway. As a
    /// constant, it lets the taps on both sides share their weights. Any other start there has only so many values.
    void start(Value variable) {
        constexpr int32_t largest_radius = 64;
        alias(variable, in_[variable].args[0]);
        const auto first = static_cast<int32_t>(known_[variable].value_or(0));
        if (in_[variable].kind == Kind::Int && first < 0 && first >= -largest_radius && is_tested(variable))
            out_.replace(variable, out_.constant(first));
    }

    void advance(std::span<const Value> variables) {
        std::vector<std::tuple<Value, std::optional<uint32_t>, Rate>> nexts;
        for (const Value v : variables) {
            const Value next = in_[regions_.end[v]].args[1];
            nexts.emplace_back(out_.renamed(next), known_[next], rates_now_[next]);
        }
        for (size_t n = 0; n < variables.size(); ++n) {
            Value renamed;
            std::tie(renamed, known_[variables[n]], rates_now_[variables[n]]) = nexts[n];
            out_.replace(variables[n], renamed);
        }
    }

    const Program& in_;
    Regions regions_;
    ValueMap<Rate> rates_;
    std::span<const std::optional<uint32_t>> uniforms_;
    Rewriter out_;
    ValueMap<std::optional<uint32_t>> known_;
    ValueMap<Rate> rates_now_;  ///< on the paths that have been taken
    ValueMap<bool> unrolled_;
    std::set<Value> refused_;
    size_t visits_ = 0;
    // A refused attempt counts in these too, so that the loops around it stay rolled.
    size_t copied_ = 0;
    size_t taps_ = 0;
    size_t gathers_ = 0;
};

}  // namespace

Program specialise(const Program& in, std::span<const std::optional<uint32_t>> uniforms) {
    return Specialiser(in, uniforms).run();
}

}  // namespace shd::passes
