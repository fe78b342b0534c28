#include "exec/recompile.h"

#include "base/parameters.h"
#include "graph/shapes.h"
#include "hosts/host.h"
#include "image/formats.h"

namespace shd {
namespace {

/// All that a host's macros may tell of a frame.
Shape frame_of(const Shape& input, const Shape& drawn, const Shape& output) {
    const Traits traits = traits_of(output.format);
    Shape frame{drawn.width, drawn.height,
                traits.depth > 8              ? Format::Rgba64
                : traits.model == Traits::Yuv ? Format::Yuv444p
                                              : Format::Rgba};
    if (const Transfer transfer = input.tags.colours.transfer; transfer == Transfer::Pq || transfer == Transfer::Hlg)
        frame.tags.colours.transfer = transfer;
    return frame;
}

Occasion::File file_of(const Effect& effect, std::span<const uint32_t> words) {
    Occasion::File file{effect.sized_source->options.name, &effect.sized_source->text};
    for (const size_t n : effect.uniform_of_parameter) {
        const semantics::Uniform& uniform = effect.module.uniforms[n];
        file.values.emplace_back(uniform.name, to_number(words[uniform.offset], uniform.base));
    }
    return file;
}

}  // namespace

bool needs_recompiling(const Chain& chain) {
    return std::ranges::any_of(chain.links, [](const auto& link) { return link->sized_source.has_value(); });
}

std::vector<Recompiled> plan_recompiling(const Chain& chain, const graph::StreamState& state, const Shape& output) {
    graph::Oracle oracle(state);
    const std::vector<Shape> shapes = infer_shapes(chain, output, oracle);
    std::vector<Recompiled> plan;
    for (size_t n = 0; n < shapes.size(); ++n) {
        const Effect& effect = *chain.links[n];
        const bool joins = effect.sized_source && rules_of(effect.reflection.host).joins_neighbours;
        const Shape input = n == 0 ? input_of(chain, oracle).value_or(shapes[0]) : shapes[n - 1];
        if (!joins || n == 0 || chain.links[n - 1]->reflection.host != effect.reflection.host)
            plan.push_back({n, {.input = joins ? input : Shape{}}});
        Occasion& occasion = plan.back().occasion;
        if (effect.sized_source)
            occasion.frame = joins ? Shape{shapes[n].width, shapes[n].height} : frame_of(input, shapes[n], output);
        if (joins) occasion.files.push_back(file_of(effect, state.links[n].words));
    }
    return plan;
}

std::vector<std::shared_ptr<const Effect>> recompile(const Chain& chain, std::span<const Recompiled> plan) {
    std::vector<std::shared_ptr<const Effect>> links;
    for (const auto& [origin, occasion] : plan) {
        const std::optional<KeptSource>& source = chain.links[origin]->sized_source;
        links.push_back(occasion == Occasion{}
                            ? chain.links[origin]
                            : std::make_shared<Effect>(source->text, source->options, level_for(source->options),
                                                       nullptr, occasion));
    }
    return links;
}

}  // namespace shd
