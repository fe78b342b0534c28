// A reduction is a tree of ordinary stages, first down the columns and then along the one row that is left. So its
// order is the same for any number of threads, and every back end has it. Each sum carries its rounding errors in a
// second float (Knuth's TwoSum), which makes it about as exact as a double.
#include "graph/reduction.h"

#include "image/formats.h"
#include "ir/float_math.h"

namespace shd::graph {
namespace {

using namespace ir;
using Reduce = BindingLayout::Reduce;

constexpr int32_t fan_in = 16;
constexpr uint32_t planes_of_floats = 4;
/// Terms are scaled down by a power of two, which is exact, so that no sum of them overflows.
constexpr float term_scale = 1.0F / most_pixels;

bool adds_up(Reduce kind) { return kind == Reduce::Sum || kind == Reduce::Mean; }

/// One level of the tree. Its sources and its targets are four planes of values, and then four of errors.
struct TreeLevel {
    Reduce kind;
    size_t axis;
    int32_t length;  ///< of the source along that
    bool has_errors;

    Program program() const {
        Builder out(Rules::exact());
        const Term zero(out, out.constant(0.0F));
        for (uint32_t plane = 0; plane < planes_of_floats; ++plane) {
            Term value = tap(out, plane, 0);
            Term error = has_errors ? tap(out, planes_of_floats + plane, 0) : zero;
            for (int32_t n = 1; n < std::min(fan_in, length); ++n) {
                const Term next = tap(out, plane, n);
                if (!adds_up(kind)) {
                    value = kind == Reduce::Min ? min_number(value, next) : max_number(value, next);
                    continue;
                }
                const Term sum = value + next;
                const Term taken = sum - value;
                const Term of_value = value - (sum - taken);
                error = error + (of_value + (next - taken));
                if (has_errors) error = error + tap(out, planes_of_floats + plane, n);
                value = sum;
            }
            apply(Op::Store, {value}, plane);
            apply(Op::Store, {select(is_nan(error), 0.0F, error)}, planes_of_floats + plane);  // as an infinite sum has
        }
        return std::move(out).finish();
    }

    /// Past the end, it is what changes nothing.
    Term tap(Builder& out, uint32_t plane, int32_t n) const {
        std::array at{Term(out, out.emit(Op::X)), Term(out, out.emit(Op::Y))};
        const Term index = at[axis] * fan_in + n;
        at[axis] = min(index, length - 1);
        Term value = load(Kind::Float, first_plane_of(0) + plane, at[0], at[1]);
        if (adds_up(kind) && !has_errors) value = value * term_scale;
        const bool is_always_inside = (length - 1) % fan_in >= n;
        return adds_up(kind) && !is_always_inside ? select(index < length, value, 0.0F) : value;
    }
};

/// Stores the values and the errors as they are, and then the result that passes read.
Program root_program(float divisor) {
    Builder out(Rules::exact());
    const Term origin(out, out.constant(0));
    for (uint32_t plane = 0; plane < planes_of_floats; ++plane) {
        const Term value = load(Kind::Float, first_plane_of(0) + plane, origin, origin);
        const Term error = load(Kind::Float, first_plane_of(0) + planes_of_floats + plane, origin, origin);
        apply(Op::Store, {value}, plane);
        apply(Op::Store, {error}, planes_of_floats + plane);
        apply(Op::Store, {(value + error) / divisor}, 2 * planes_of_floats + plane);
    }
    return std::move(out).finish();
}

}  // namespace

Total add_reduction(Graph& graph, uint32_t values, Reduce kind, uint32_t result) {
    const std::string name = graph.pictures[result].name;
    Shape shape = graph.pictures[values].shape;
    const double divisor =
        (kind == Reduce::Mean ? 1.0 * shape.width * shape.height : 1) * (adds_up(kind) ? term_scale : 1);
    std::vector<uint32_t> latest{values};
    const auto add_stage = [&](Program program, Picture::Kind kept, std::optional<uint32_t> also) {
        const Stage& before = graph.stages.back();
        Stage stage{.names = {"reduce " + name},
                    .domain = domain_of(shape),
                    .level = std::min(before.level, passes::Level::Precise),
                    .program = std::move(program),
                    .scopes = before.scopes,
                    .uniform_count = before.uniform_count,
                    .sources = {{}}};
        const auto append = [](std::vector<Buffer>& buffers, uint32_t picture) {
            for (uint8_t plane = 0; plane < planes_of_floats; ++plane) buffers.push_back({picture, plane});
        };
        for (const uint32_t picture : latest) append(stage.sources, picture);
        latest = {graph.add({name + " so far", shape, kept}), graph.add({name + " errors", shape, kept})};
        for (const uint32_t picture : latest) append(stage.targets, picture);
        if (also) append(stage.targets, *also);
        graph.stages.push_back(std::move(stage));
    };
    do {
        int& side = shape.height > 1 ? shape.height : shape.width;
        const TreeLevel level{kind, shape.height > 1 ? 1U : 0U, side, latest.size() > 1};
        side = (side + fan_in - 1) / fan_in;
        add_stage(level.program(), Picture::Temporary, std::nullopt);
    } while (shape.width > 1 || shape.height > 1);
    add_stage(root_program(static_cast<float>(divisor)), Picture::Whole, result);
    return {.name = "", .pictures = {latest[0], latest[1]}, .divisor = divisor};
}

}  // namespace shd::graph
