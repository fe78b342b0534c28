// Abstract interpretation of the whole graph, with intervals, and with affine forms so that a + (1 - a) is 1. Whatever
// depends on no picture is simply computed. A trial render would be simpler, but it sees only one picture at one time.
// The arithmetic is taken as that of real numbers, so the answer is the same at every level of optimisation. Those have
// no NaN, which lets a weighted mean of ones be 1 without a proof that some weight is above 0.
#include "graph/opacity.h"

#include <cmath>

#include "graph/rewrites.h"
#include "image/formats.h"
#include "ir/analysis.h"
#include "ir/range.h"
#include "passes/sums.h"

namespace shd::graph {
namespace {

using namespace ir;
using Interval = ir::Range;

constexpr Interval any_number{-0x1p60, 0x1p60, false};
/// Far less than a code, and far more than rounding.
constexpr double negligible = 0x1p-14;
constexpr size_t most_terms = 1024;
/// Each finds what the constants of the one before have made plain.
constexpr int most_rounds = 8;
/// Past this, values count as unknown. A step copies one instruction, or interprets it for so many pixels.
constexpr uint64_t steps_for_stage = 50'000'000;
constexpr uint64_t pixels_per_step = 16;

/// A buffer's floats or integers, or if those are packed, each of their bytes.
struct Content {
    Interval whole = any_number;
    std::optional<std::array<Interval, 4>> bytes{};
};

bool is_point(Interval interval) {
    return interval.high - interval.low <= negligible * std::min(1.0, std::fabs(interval.high));
}

/// The values that depend on no picture and no time, and are used by some that do.
std::vector<Value> find_closed(const Program& program) {
    Program anywhere = program;
    for (Inst& inst : anywhere.insts)
        if (inst.op == Op::X || inst.op == Op::Y) inst = {Op::Const, Kind::Int};
    const Regions regions(program);
    const ValueMap<Rate> rates = find_rates(anywhere, regions);
    const auto is_closed = [&](Value v) {
        return rates[v] == PerFrame && !regions.parent[v] && program[v].kind != Kind::None;
    };
    std::vector<Value> closed;
    for (const Value v : program.values())
        for (const Value arg : program[v].operands())
            if (!is_closed(v) && !program[v].loads_pixels() && is_closed(arg) && program[arg].op != Op::Const)
                closed.push_back(arg);
    std::sort(closed.begin(), closed.end());
    closed.erase(std::unique(closed.begin(), closed.end()), closed.end());
    return closed;
}

/// Bounds the one value that a stage's program stores.
class Estimator {
public:
    Estimator(const Stage& stage, std::span<const Content> contents, const Oracle& oracle)
        : stage_(stage), contents_(contents), limits_(oracle.limits()) {
        oracle.gather(stage.scopes, uniforms_);
    }

    Interval estimate(Value value) {
        program_ = stage_.program;
        for (Inst& inst : program_.insts) {
            if (inst.has(OpFlag::SideEffect)) inst = {Op::Const, Kind::Int};
            if (inst.op == Op::Uniform) inst = {Op::Const, inst.kind, 1, uniforms_[inst.imm]};
        }
        program_.insts.push_back({Op::Store, Kind::None, 1, 0, {value}});
        // Computing comes last, since constants may leave nothing to compute.
        for (int round = 1;; ++round) {
            program_ = optimise_scalar(program_, passes::Level::Fast);
            if (round == most_rounds || (!find_constants(false) && !find_constants(true))) break;
        }
        if (intervals_.size() != program_.size()) find_constants(true);
        return intervals_[program_.insts.back().args[0]];
    }

private:
    Interval interval_of(const Inst& inst) const {
        const Inst& operand = inst.arity() > 0 ? program_[inst.args[0]] : inst;
        const Content* const loaded =
            operand.loads_pixels() ? &contents_[stage_.sources[operand.memory().plane].index()] : nullptr;
        if (inst.op == Op::AsFloat) return loaded != nullptr ? loaded->whole : any_number;
        if (inst.op == Op::Byte && loaded != nullptr && loaded->bytes)
            return (*loaded->bytes)[program_[inst.args[1]].imm];
        if (inst.op == Op::FNe && inst.args[0] == inst.args[1]) return {0, 0, false};
        if (inst.op == Op::Exit) return intervals_[inst.args[0]];

        std::array<Interval, 4> operands;
        for (size_t n = 0; n < operands.size() && n < inst.arity(); ++n) operands[n] = intervals_[inst.args[n]];
        Interval result = range_of(inst.op == Op::Phi ? Inst{Op::Select, inst.kind} : inst, operands);
        if (inst.loads_pixels() && inst.memory().bytes() < 4) {
            const Interval stored = contents_[stage_.sources[inst.memory().plane].index()].whole;
            result = {std::max(result.low, stored.low), std::min(result.high, stored.high)};
        }
        return {std::max(result.low, any_number.low), std::min(result.high, any_number.high), false};
    }

    /// Computes a value at each pixel at which it may differ.
    Interval sweep(Value value, Rate rate) {
        if (!use_budget(program_.size())) return any_number;
        Program alone = program_;
        for (Inst& inst : alone.insts) {
            if (inst.has(OpFlag::SideEffect)) inst = {Op::Const, Kind::Int};
            if (inst.op == Op::Y)
                inst = rate == PerRow ? Inst{Op::X, Kind::Int} : Inst{Op::Uniform, Kind::Int, 1, stage_.uniform_count};
        }
        alone.insts.push_back({Op::Store, Kind::None, 1, 0, {value}});
        alone = passes::remove_dead_code(alone);
        const uint32_t length = rate == PerFrame ? 1 : stage_.domain[rate == PerRow ? 1 : 0];
        const uint32_t rows = rate == PerPixel ? stage_.domain[1] : 1;
        if (!use_budget(uint64_t{alone.size()} * length * rows / pixels_per_step)) return any_number;

        const TableProgram table(std::move(alone));
        TableCache cache;
        Interval found{Interval::infinity, -Interval::infinity, false};
        std::vector<uint32_t> uniforms = uniforms_;
        for (uint32_t& y = uniforms.emplace_back(0); y < rows; ++y) {
            cache.update(table, uniforms, length, limits_);
            for (const uint32_t word : cache.tables().words) {
                const double number = program_[value].kind == Kind::Float ? double{std::bit_cast<float>(word)}
                                                                          : static_cast<int32_t>(word);
                if (std::isnan(number)) return any_number;
                found = {std::min(found.low, number), std::max(found.high, number), false};
            }
        }
        return found;
    }

    bool use_budget(uint64_t steps) {
        if (steps > budget_) return false;
        budget_ -= steps;
        return true;
    }

    /// Whether each term of a sum of two affine forms is only what rounding has left of a term and its opposite.
    static bool cancels(const passes::Sum& sum, const passes::Sum& first) {
        return std::ranges::all_of(sum.terms, [&](const auto& term) {
            const auto before = first.terms.find(term.first);
            return before != first.terms.end() && std::fabs(term.second) <= 0x1p-20 * std::fabs(before->second);
        });
    }

    /// If one affine form is a multiple of the other, as a weighted sum of ones is of its weights.
    static std::optional<double> ratio_of(const passes::Sum& a, const passes::Sum& b) {
        const auto same_value = [](const auto& x, const auto& y) { return x.first == y.first; };
        if (b.terms.empty() || !std::ranges::equal(a.terms, b.terms, same_value)) return std::nullopt;
        const double ratio = a.terms.begin()->second / b.terms.begin()->second;
        const auto agree = [&](double x, double y) { return std::fabs(x - ratio * y) <= negligible * std::fabs(x); };
        const auto terms_agree = [&](const auto& x, const auto& y) { return agree(x.second, y.second); };
        if (!agree(a.constant, b.constant) || !std::ranges::equal(a.terms, b.terms, terms_agree)) return std::nullopt;
        return ratio;
    }

    /// Replaces the values that prove constant, and returns whether there were any.
    bool find_constants(bool computes) {
        const passes::Sums sums =
            passes::find_sums(program_, [](Value, const passes::Sum& sum) { return sum.terms.size() <= most_terms; });
        const auto sum_of = [&](Value v) { return sums[v].value_or(passes::Sum{{{v, 1}}}); };
        const std::vector<Value> closed = computes ? find_closed(program_) : std::vector<Value>();
        const ValueMap<Rate> rates = find_rates(program_, Regions(program_));
        intervals_ = ValueMap<Interval>(program_);
        std::vector<Value> constants;
        for (const Value v : program_.values()) {
            const Inst& inst = program_[v];
            Interval& interval = intervals_[v] =
                std::binary_search(closed.begin(), closed.end(), v) ? sweep(v, rates[v]) : interval_of(inst);
            std::optional<double> number;
            if (sums[v] && (inst.op == Op::FAdd || inst.op == Op::FSub) && cancels(*sums[v], sum_of(inst.args[0])))
                number = sums[v]->constant;
            if (inst.op == Op::FDiv && !number) number = ratio_of(sum_of(inst.args[0]), sum_of(inst.args[1]));
            if (number) interval = {*number, *number, false};
            if (is_point(interval) && inst.kind != Kind::None && inst.op != Op::Const && inst.op != Op::Carried)
                constants.push_back(v);
        }
        for (const Value v : constants) {
            const double number = (intervals_[v].low + intervals_[v].high) / 2;
            const Kind kind = program_[v].kind;
            program_.insts[v.index] = {Op::Const, kind, 1,
                                       kind == Kind::Float ? std::bit_cast<uint32_t>(static_cast<float>(number))
                                                           : static_cast<uint32_t>(static_cast<int32_t>(number))};
        }
        return !constants.empty();
    }

    const Stage& stage_;
    std::span<const Content> contents_;
    const jit::Limits& limits_;
    uint64_t budget_ = steps_for_stage;
    std::vector<uint32_t> uniforms_;
    Program program_;
    ValueMap<Interval> intervals_;
};

Content content_of(const Stage& stage, const Inst& store, Estimator& estimator) {
    const Inst& value = stage.program[store.args[0]];
    if (store.op != Op::Store) return {};
    if (value.op == Op::Const && store.memory().bytes() == 4) return {};
    if (value.op != Op::PackBytes) return {estimator.estimate(value.op == Op::AsInt ? value.args[0] : store.args[0])};
    Content content{.bytes = std::array<Interval, 4>{}};
    for (size_t n = 0; n < content.bytes->size(); ++n) {
        const Interval code = estimator.estimate(value.args[n]);
        (*content.bytes)[n] = {std::clamp(code.low, 0.0, 255.0), std::clamp(code.high, 0.0, 255.0), false};
    }
    return content;
}

/// An earlier input of a link has the bounds of the present one, though not its pixels.
void recall_inputs(const Graph& graph, const Stage& stage, std::span<Content> contents) {
    for (const Buffer source : stage.sources)
        for (const Carry& carry : graph.carries) {
            const Picture* const picture = source ? &graph.pictures[source.picture] : nullptr;
            if (picture != nullptr && picture->kind == Picture::Remembered && picture->slot.link == carry.to.link &&
                picture->slot.texture == carry.to.texture)
                contents[source.index()] = contents[Buffer{carry.picture, source.plane}.index()];
        }
}

/// The output is of floats.
double least_alpha(const Chain& chain, const Settings& settings, Oracle& oracle) {
    Graph graph = propagate_known_channels(lower(build(chain, settings, oracle), oracle), oracle);

    // Only what alpha needs is looked at.
    const auto output = static_cast<uint32_t>(std::ranges::find(graph.pictures, Picture::Output, &Picture::kind) -
                                              graph.pictures.begin());
    const Buffer alpha{output, info(Format::GbrapF32).components[3].plane};
    std::erase_if(graph.carries,
                  [](const Carry& carry) { return carry.hands_over || carry.to.texture == Slot::output; });
    for (uint32_t n = 0; n < graph.pictures.size(); ++n)
        if (graph.pictures[n].kind == Picture::Whole && std::ranges::count(graph.carries, n, &Carry::picture) == 0)
            graph.pictures[n].kind = Picture::Temporary;
    const uint32_t unseen = graph.add({"colour", settings.output});
    for (Stage& stage : graph.stages)
        for (Buffer& target : stage.targets)
            if (target.picture == output && target != alpha) target.picture = unseen;
    graph = remove_unused(std::move(graph));

    std::vector<Content> contents(graph.buffer_count());
    for (const Stage& stage : graph.stages) {
        recall_inputs(graph, stage, contents);
        Estimator estimator(stage, contents, oracle);
        for (const Inst& store : stage.program.insts) {
            if (!store.is_store()) continue;
            const Buffer target = stage.targets[store.memory().plane];
            const std::optional<uint32_t> bits = stage.program.constant_bits(store.args[0]);
            const double number = std::bit_cast<float>(bits.value_or(0));
            contents[target.index()] = bits && traits_of(graph.pictures[target.picture].shape.format).depth == 32
                                           ? Content{{number, number, false}}
                                           : content_of(stage, store, estimator);
        }
    }
    return contents[alpha.index()].whole.low;
}

bool has_cut(const std::shared_ptr<const Effect>& link) {
    return std::ranges::any_of(link->layout.textures, [](const auto& texture) { return texture.cut.has_value(); });
}

}  // namespace

bool is_opaque(const Chain& chain, Settings settings, Oracle& oracle) {
    settings.output.format = Format::GbrapF32;
    settings.is_timeless = true;
    if (least_alpha(chain, settings, oracle) < least_opaque_alpha) return false;
    settings.is_after_cuts = true;
    return std::ranges::none_of(chain.links, has_cut) || least_alpha(chain, settings, oracle) >= least_opaque_alpha;
}

}  // namespace shd::graph
