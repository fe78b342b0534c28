// Each level is a bilinear sample of the one before, as a GPU makes it. A buffer has only one writer, so the atlas
// grows from its small end: each level is put on top of those after it, which together have less than half its pixels.
#include "graph/mipmaps.h"

#include <fmt/format.h>

#include "pixels/reading.h"
#include "semantics/mipmaps.h"

namespace shd::graph {
namespace {

using namespace ir;

constexpr uint32_t float_planes = 4;

std::array<Term, 2> centre_in(Builder& out, const Shape& level) {
    return {centre_of({out, out.emit(Op::X)}, static_cast<float>(level.width)),
            centre_of({out, out.emit(Op::Y)}, static_cast<float>(level.height))};
}

void store_channel(Term value, size_t n) {
    apply(Op::Store, {as_int(value)}, info(Format::GbrapF32).components[n].plane);
}

/// The picture may have any format, so this is left to be lowered.
Program first_level(uint32_t texture, const Shape& level) {
    Builder out;
    const auto [u, v] = centre_in(out, level);
    const Term texel = apply(Op::Sample, {u, v}, std::bit_cast<uint32_t>(Read{static_cast<uint8_t>(texture)}));
    for (uint32_t n = 0; n < float_planes; ++n)
        store_channel({out, out.emit({Op::Channel, Kind::Float, 1, n, {texel.value()}})}, n);
    return std::move(out).finish();
}

Program next_level(const Shape& before, const Shape& level) {
    Builder out(Rules::exact());
    const auto [u, v] = centre_in(out, level);
    TextureReader reader(out, first_plane_of(0),
                         {Term(out, out.constant(before.width)), Term(out, out.constant(before.height))});
    const Rgba colour = reader.sample(u, v, {}, false, [](Term) { return false; });
    for (size_t n = 0; n < colour.size(); ++n) store_channel(colour[n], n);
    return std::move(out).finish();
}

/// The first source, and from the row `gap` on the second.
Program stacked(const Shape& upper, const Shape& lower, int gap) {
    Builder out(Rules::exact());
    const Term x(out, out.emit(Op::X));
    const Term y(out, out.emit(Op::Y));
    const std::array above{x, min(y, upper.height - 1)};
    const std::array below{min(x, lower.width - 1), max(y - gap, 0)};
    for (uint32_t plane = 0; plane < float_planes; ++plane) {
        const Term first = load(Kind::Int, first_plane_of(0) + plane, above[0], above[1]);
        const Term second = load(Kind::Int, first_plane_of(1) + plane, below[0], below[1]);
        apply(Op::Store, {select(y < gap, first, second)}, plane);
    }
    return std::move(out).finish();
}

}  // namespace

uint32_t add_mipmaps(Graph& graph, const Stage& reader, uint32_t texture, const Picture& picture, int last_level) {
    const auto shape_of = [&](uint32_t n) { return graph.pictures[n].shape; };
    const auto add_stage = [&](const std::string& name, const Shape& shape, Program program,
                               std::initializer_list<uint32_t> sources) {
        const uint32_t drawn = graph.add({picture.name + " " + name, shape});
        Stage stage{.names = {"make " + graph.pictures[drawn].name},
                    .domain = domain_of(shape),
                    .level = reader.level,
                    .program = std::move(program),
                    .scopes = reader.scopes,
                    .uniform_count = reader.uniform_count,
                    .sources = {{}}};
        for (const uint32_t source : sources)
            for (uint8_t plane = 0; plane < float_planes; ++plane) stage.sources.push_back({source, plane});
        for (uint8_t plane = 0; plane < float_planes; ++plane) stage.targets.push_back({drawn, plane});
        graph.stages.push_back(std::move(stage));
        return drawn;
    };
    const auto level_shape = [&](int n) {
        return Shape{semantics::side_of_level(picture.shape.width, n),
                     semantics::side_of_level(picture.shape.height, n), Format::GbrapF32};
    };

    std::vector levels{add_stage("level 1", level_shape(1), first_level(texture, level_shape(1)), {})};
    graph.stages.back().sources = reader.sources;
    graph.stages.back().variant = Variant{.textures = reader.variant->textures, .samplers = {{}}};
    for (int n = 2; n <= last_level; ++n)
        levels.push_back(add_stage(fmt::format("level {}", n), level_shape(n),
                                   next_level(level_shape(n - 1), level_shape(n)), {levels.back()}));

    uint32_t atlas = levels.back();
    for (int n = last_level - 1; n >= 1; --n) {
        const int gap =
            semantics::top_of_level(picture.shape.height, n + 1) - semantics::top_of_level(picture.shape.height, n);
        const Shape whole{level_shape(n).width, gap + shape_of(atlas).height, Format::GbrapF32};
        atlas = add_stage(fmt::format("levels from {}", n), whole, stacked(level_shape(n), shape_of(atlas), gap),
                          {levels[n - 1], atlas});
    }
    return atlas;
}

}  // namespace shd::graph
