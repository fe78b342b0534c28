// Builds the obvious graph, in static single assignment: each pass draws a new picture, even into a target that it has
// drawn before, so no stage overwrites what another reads. Making it fast is left to the rewrites.
#include "graph/build.h"

#include <fmt/format.h>

#include "graph/variants.h"
#include "image/formats.h"
#include "pixels/writing.h"

namespace shd::graph {
namespace {

using Role = Texture::Role;

/// A picture of the graph as a pass sees it: whole, or one plane as a picture of its own.
struct View {
    uint32_t picture = 0;
    Shape shape;
    int plane = -1;

    View plane_alone(int n) const { return {picture, shd::plane_alone(shape, n), n}; }
    Buffer buffer(int n) const { return {picture, static_cast<uint8_t>(std::max(plane, 0) + n)}; }
};

/// By texture.
using Views = std::vector<std::optional<View>>;

std::vector<std::optional<Shape>> shapes_of(const Views& views) {
    std::vector<std::optional<Shape>> shapes;
    for (const std::optional<View>& view : views) shapes.push_back(view ? std::optional(view->shape) : std::nullopt);
    return shapes;
}

/// The pass for any time, and for any progress of a transition.
ir::Program timeless(const Effect& effect, ir::Program program, std::span<const uint32_t> uniforms) {
    std::vector<std::optional<uint32_t>> known(uniforms.begin(), uniforms.end());
    for (size_t n = 0; n < effect.module.uniforms.size(); ++n)
        if (effect.layout.uniforms[n].description.is_progress) known[effect.module.uniforms[n].offset].reset();
    for (ir::Inst& inst : program.insts)
        if (inst.op == ir::Op::Uniform && (effect.follows_clock[inst.imm] || !known[inst.imm]))
            inst.op = ir::Op::Argument;
    return optimise_scalar(passes::for_uniforms(program, known), effect.level);
}

/// One run of an effect's passes: for a link, for one of its planes, or to convert its format.
struct Part {
    const Effect& effect;
    std::optional<uint32_t> link;
    std::string name;
    Views views;
    View output;
    Settings settings;
    PlaneGeometry plane{};
};

/// A link's passes share a budget. Lowering makes about three tables of each coordinate, more for chroma, and most for
/// v210.
uint32_t most_loop_tables(const Part& part, const Shape& target) {
    constexpr size_t budget = 1 << 25;
    size_t growth = 1;
    for (const std::optional<View>& view : part.views)
        if (view && traits_of(view->shape.format).subsampling != Traits::None)
            growth = std::max<size_t>(growth, view->shape.format == Format::V210 ? 8 : 3);
    return static_cast<uint32_t>(budget / growth / std::max<size_t>(part.effect.passes.size(), 2) /
                                 std::max(target.width, target.height));
}

/// Zero is black in RGB, but not in a plane of YUV.
bool may_read_border(const Part& part) {
    const auto has_border = [](const SamplerState& sampler) {
        return std::ranges::count(sampler.address, semantics::Address::Border) > 0;
    };
    const auto fetches = [](const CompiledPass& pass) { return pass.code->scalar().has(ir::Op::Fetch); };
    return std::ranges::any_of(part.effect.passes, fetches) ||
           (part.settings.address ? part.settings.address == Address::Border
                                  : std::ranges::any_of(part.effect.layout.samplers, has_border));
}

class GraphBuilder {
public:
    GraphBuilder(const Chain& chain, Oracle& oracle) : chain_(chain), oracle_(oracle) {}

    Graph build(Settings settings) && {
        const std::vector<Shape> shapes = infer_shapes(chain_, settings.output, oracle_);
        if (!settings.chroma && repeats_chroma(shapes)) settings.chroma = Filter::Point;
        std::optional<View> source = given({0, chain_.links[0]->input}, "input");
        std::optional<View> with_real_alpha;
        for (uint32_t n = 0; n < shapes.size(); ++n) {
            const bool is_last = n + 1 == shapes.size();
            const View output = add({.name = is_last ? "output" : chain_.title_of(n),
                                     .shape = drawable(shapes[n]),
                                     .kind = is_last ? Picture::Output : Picture::Temporary});
            Part part{*chain_.links[n], n, chain_.title_of(n), given_views(n, source), output, settings};
            if (n == 0 || !hands_on_alpha(n - 1)) with_real_alpha = source;
            else if (with_real_alpha) part.views[*part.effect.alpha_source] = with_real_alpha;
            else if (settings.alpha != Alpha::Shader) part.settings.alpha = Alpha::Opaque;
            if (hands_on_alpha(n)) part.settings.alpha = Alpha::Shader;
            source = within_link(chain_, n, [&] { return add_link(std::move(part)); });
        }
        return std::move(graph_);
    }

    Graph build_function(const Settings& settings) && {
        const Effect& effect = *chain_.links[0];
        const View no_picture{0, {1, 1}};
        add_passes({effect, 0, effect.signature.name, given_views(0, given({0, effect.input}, "input")), no_picture,
                    settings});
        Stage& stage = graph_.stages[0];
        stage.domain = domain_of(settings.output);
        uint32_t number = 0;
        for (const auto& [values, buffers] :
             {std::pair(&effect.signature.inputs, &stage.sources), {&effect.signature.outputs, &stage.targets}})
            for (const Signature::Value& value : *values)
                for (size_t n = 0; n < value.kinds.size(); ++n)
                    buffers->push_back(add({value.name, settings.output, Picture::Array, {0, number++}}).buffer(0));
        return std::move(graph_);
    }

private:
    View add(Picture picture) {
        const Shape shape = picture.shape;
        return {graph_.add(std::move(picture)), shape};
    }

    void keep_whole(const View& view) {
        Picture::Kind& kind = graph_.pictures[view.picture].kind;
        if (kind == Picture::Temporary) kind = Picture::Whole;
    }

    void carry(const View& view, Slot to, bool hands_over = false) {
        keep_whole(view);
        graph_.carries.push_back({view.picture, to, hands_over});
    }

    std::optional<View> given(Slot slot, std::string name) {
        std::optional<Picture> picture = oracle_.given(slot);
        if (!picture) return std::nullopt;
        picture->name = std::move(name);
        return add(*picture);
    }

    std::optional<View> remembered(Slot slot, std::string name) {
        const std::optional<Shape> shape = oracle_.remembered(slot);
        if (!shape) return std::nullopt;
        const auto strides = column_strides_of(layout_of(*shape));
        return add({std::move(name), *shape, Picture::Remembered, slot, strides});
    }

    Views given_views(uint32_t link, const std::optional<View>& input) {
        const Effect& effect = *chain_.links[link];
        Views views(effect.layout.textures.size());
        for (uint32_t n = 0; n < views.size(); ++n)
            if (effect.layout.textures[n].role == Role::Extra)
                views[n] = given({link, n}, effect.module.textures[n].name);
        views[effect.input] = input;
        return views;
    }

    /// To an MPC shader alpha is a spare channel, which the next one reads as it was left.
    bool hands_on_alpha(size_t link) const {
        return link + 1 < chain_.links.size() && chain_.links[link]->alpha_source &&
               chain_.links[link + 1]->alpha_source;
    }

    /// A single link decides this itself, but one of several cannot see both ends.
    bool repeats_chroma(std::span<const Shape> shapes) {
        const std::optional<Shape> input = input_of(chain_, oracle_);
        const Traits::Subsampling subsampling = traits_of(shapes.back().format).subsampling;
        return shapes.size() > 1 && input && subsampling != Traits::None &&
               traits_of(input->format).subsampling == subsampling && input->tags.siting == shapes.back().tags.siting &&
               is_pointwise(chain_, shapes, oracle_);
    }

    /// Returns what the next link reads.
    View add_link(Part part) {
        const View output = part.output;
        if (part.effect.layout.suits_any_space && can_filter_planes(part)) return add_plane_filter(std::move(part));
        if (works_by_plane(part)) {
            add_planes(std::move(part));
        } else {
            add_history(part);
            add_passes(std::move(part));
        }
        return output;
    }

    /// On the first frame the previous input is the present one, and there is no previous output.
    void add_history(Part& part) {
        const std::optional<View> input = part.views[part.effect.input];
        std::optional<Slot> oldest_input;
        std::optional<Slot> output;
        for (uint32_t n = 0; n < part.views.size(); ++n) {
            const BindingLayout::Texture& use = part.effect.layout.textures[n];
            const std::string& name = part.effect.module.textures[n].name;
            const auto recall = [&](Slot slot, const std::optional<View>& present) {
                if (!part.settings.is_timeless) return remembered(slot, name);
                return present ? std::optional(add({name, present->shape, Picture::Remembered, slot})) : std::nullopt;
            };
            if (use.role == Role::PreviousOutput)
                part.views[n] = recall(*(output = {*part.link, Slot::output}), part.output);
            if (use.role != Role::PreviousInput) continue;
            const Slot slot{.link = *part.link, .texture = part.effect.input, .age = use.age - 1};
            if (!(part.views[n] = recall(slot, input))) part.views[n] = input;
            oldest_input = std::max(oldest_input, std::optional(slot));
        }
        if (oldest_input && input) carry(*input, *oldest_input);
        if (output) carry(part.output, *output);
    }

    bool works_by_plane(const Part& part) {
        const std::optional<View>& input = part.views[part.effect.input];
        if (part.effect.layout.space != Space::Planes || !input) return false;
        const Shape& source = input->shape;
        const Shape& output = part.output.shape;
        if (source.plane_count() == 1 && !encoding_of(source).is_yuv) return false;
        // A shader that only moves pixels needs no planes, and takes them only where they need no conversion.
        return !part.effect.orientation ||
               (has_plain_planes(source.format) && source.format == output.format &&
                encoding_of(source) == encoding_of(output) &&
                LinkShapes(part.effect, part.link, shapes_of(part.views), oracle_).only_moves_samples(output));
    }

    void convert(const Part& link, const View& from, const View& to) {
        const Effect& effect = converter(link.effect.level);
        add_passes(
            {effect, std::nullopt, fmt::format("convert to {}", name_of(to.shape.format)), {from}, to, link.settings});
    }

    void make_input_planar(Part& part) {
        View& source = *part.views[part.effect.input];
        Shape planar = source.shape;
        planar.format = format_with(traits_of(planar.format)).value_or(planar.format);
        if (planar == source.shape) return;
        const View packed = std::exchange(source, add({part.name + " input", planar}));
        convert(part, packed, source);
    }

    void add_each_plane(Part part) {
        add_history(part);
        const Shape input = part.views[part.effect.input]->shape;
        for (int plane = 0; plane < input.plane_count(); ++plane) {
            Part single = part;
            single.name += fmt::format(" plane {}", plane);
            single.output = part.output.plane_alone(plane);
            single.plane = geometry_of(input, part.output.shape, plane);
            for (std::optional<View>& view : single.views)
                if (view && view->shape.format == input.format) view = view->plane_alone(plane);
            add_passes(std::move(single));
        }
    }

    void add_planes(Part part) {
        const View& source = *part.views[part.effect.input];
        if (!has_plain_planes(source.shape.format)) make_input_planar(part);
        const View output = part.output;
        const Shape own{output.shape.width, output.shape.height, source.shape.format, source.shape.tags};
        const bool fits = own.format == output.shape.format && encoding_of(own) == encoding_of(output.shape);
        if (!fits) part.output = add({part.name + " planes", own});
        add_each_plane(part);
        if (!fits) convert(part, part.output, output);
    }

    /// A plane has no alpha to be weighted by, and only the input and its past are sure to have the same planes.
    static bool can_filter_planes(const Part& part) {
        const BindingLayout& layout = part.effect.layout;
        for (size_t n = 0; n < part.views.size(); ++n)
            if (layout.textures[n].role == Role::PreviousOutput || (n != part.effect.input && part.views[n]))
                return false;
        const std::optional<View>& input = part.views[part.effect.input];
        return input && !may_read_border(part) && traits_of(input->shape.format).model != Traits::Rgb &&
               !traits_of(input->shape.format).has_alpha &&
               (layout.scales || domain_of(input->shape) == domain_of(part.output.shape));
    }

    /// The planes that a filter draws. One that scales resamples chroma once, to what the chain will need.
    Shape filtered_planes(const Part& part) const {
        const Shape& input = part.views[part.effect.input]->shape;
        const Shape& last = part.settings.output;
        Traits traits = traits_of(input.format);
        Shape planes{part.output.shape.width, part.output.shape.height, {}, input.tags};
        if (part.effect.layout.scales && !part.settings.chroma && traits.model == Traits::Yuv &&
            input.tags.scan == Scan::Progressive) {
            const bool stays_on_planes = std::all_of(chain_.links.begin() + *part.link + 1, chain_.links.end(),
                                                     [](const auto& link) { return link->layout.suits_any_space; });
            traits.subsampling = stays_on_planes ? traits_of(last.format).subsampling : Traits::None;
            planes.tags.siting = last.tags.siting;
        }
        planes.format = unrounded(traits.model, traits.subsampling, info(input.format).code_bits);
        return planes;
    }

    /// Whether the samples of `planes`, once rounded, are those of `output`.
    static bool rounds_to(const Shape& planes, const Shape& output) {
        const Traits traits = traits_of(planes.format);
        return output.format == format_with({traits.model, info(planes.format).code_bits, false, traits.subsampling}) &&
               encoding_of(output) == encoding_of(planes) &&
               (traits.subsampling == Traits::None ||
                (output.tags.siting == planes.tags.siting && output.tags.scan == planes.tags.scan));
    }

    View add_plane_filter(Part part) {
        Part unpacking = part;
        unpacking.settings.chroma.reset();
        make_input_planar(unpacking);
        part.views = std::move(unpacking.views);

        const View output = part.output;
        const Shape planes = filtered_planes(part);
        const bool is_direct = rounds_to(planes, output.shape);
        if (!is_direct) part.output = add({part.name + " planes", planes});
        add_each_plane(part);
        const size_t next = *part.link + 1;
        if (is_direct || (next < chain_.links.size() && chain_.links[next]->layout.suits_any_space)) return part.output;
        convert(part, part.output, output);
        return output;
    }

    void settle_cuts(Part& part) {
        for (size_t n = 0; n < part.views.size(); ++n) {
            const std::optional<BindingLayout::Cut>& cut = part.effect.layout.textures[n].cut;
            if (!cut) continue;
            const Shape& output = part.output.shape;
            const uint32_t scope =
                LinkShapes(part.effect, part.link, shapes_of(part.views), oracle_).scope_of(output, output);
            const bool has_cut =
                part.settings.is_timeless ? part.settings.is_after_cuts : oracle_.is_at_least(cut->word, 0.5F, scope);
            part.views[n] = part.views[has_cut && part.views[cut->to] ? cut->to : cut->from];
        }
    }

    void add_passes(Part part) {
        const Effect& effect = part.effect;
        const Shape& output = part.settings.output = part.output.shape;
        settle_cuts(part);
        LinkShapes shapes(effect, part.link, shapes_of(part.views), oracle_, part.plane);
        shapes.size_targets(output);
        const VariantChooser chooser(effect, shapes, part.settings, part.output.plane >= 0, oracle_);

        // A target that is read before it is drawn has the pixels of the frame before.
        std::vector<Slot> remembered_targets;
        const auto picture_of = [&](uint32_t texture) -> Picture {
            return {part.name + "." + effect.module.textures[texture].name, *shapes.texture(texture)};
        };
        const auto need = [&](uint32_t texture) {
            const Role role = effect.layout.textures[texture].role;
            if (part.views[texture] || (role != Role::Target && role != Role::Counters)) return;
            Picture picture = picture_of(texture);
            picture.kind = role == Role::Counters ? Picture::Counters : Picture::Remembered;
            picture.slot = {*part.link, texture, part.output.plane};
            if (role == Role::Target) remembered_targets.push_back(picture.slot);
            part.views[texture] = add(std::move(picture));
        };

        for (const CompiledPass& pass : effect.passes) {
            std::for_each(pass.reads.begin(), pass.reads.end(), need);
            std::for_each(pass.counts.begin(), pass.counts.end(), need);
            const Shape target = shapes.target_of(pass, output);
            Stage stage = stage_of(part, pass, target, shapes.scope_of(output, target), chooser);
            if (pass.kind == CompiledPass::DrawsTexture)
                draw(std::move(stage), *(part.views[pass.target] = add(picture_of(pass.target))));
            else if (pass.kind != CompiledPass::DrawsOutput) graph_.stages.push_back(std::move(stage));
            else draw(counting_transparency(std::move(stage), part), part.output);
        }
        for (const Slot slot : remembered_targets)
            if (const View& last = *part.views[slot.texture]; graph_.pictures[last.picture].kind != Picture::Remembered)
                carry(last, slot, true);
    }

    ir::Program program_of(const Part& part, const PassCode& code, const Shape& target, uint32_t scope) {
        if (part.settings.is_timeless) {
            std::vector<uint32_t> uniforms;
            oracle_.gather({&scope, 1}, uniforms);
            return timeless(part.effect, code.scalar(), uniforms);
        }
        if (!code.has_choices()) return code.scalar();
        ir::Program program = *oracle_.specialise(code, scope);
        const bool is_too_long = std::ranges::any_of(program.insts, &ir::Inst::is_counted_loop) &&
                                 !oracle_.has_short_loops(program, scope, most_loop_tables(part, target));
        return is_too_long ? passes::without_counted_loops(std::move(program)) : program;
    }

    /// It lacks its targets.
    Stage stage_of(const Part& part, const CompiledPass& pass, const Shape& target, uint32_t scope,
                   const VariantChooser& chooser) {
        const Effect& effect = part.effect;
        const std::string& own_name = effect.module.passes[pass.number].name;
        Stage stage{.names = {effect.passes.size() == 1 ? part.name
                              : own_name.empty()        ? fmt::format("{}.{}", part.name, pass.number + 1)
                                                        : fmt::format("{}.{}", part.name, own_name)},
                    .domain = domain_of(target),
                    .level = effect.level,
                    .program = program_of(part, *pass.code, target, scope),
                    .scopes = {scope},
                    .uniform_count = static_cast<uint32_t>(effect.module.words.size()),
                    .sources = std::vector<Buffer>(effect.first_array_plane()),
                    .counters = std::vector<Buffer>(part.views.size()),
                    .variant = chooser.variant_of(pass, target, scope)};
        const auto connect = [&](uint32_t texture, TextureBinding& binding) {
            const std::optional<View>& view = part.views[texture];
            if (!view) return;
            binding.key.column_strides = graph_.pictures[view->picture].column_strides;
            for (int n = 0; n < view->shape.plane_count(); ++n)
                stage.sources[binding.first_plane + n] = view->buffer(n);
            if (!effect.layout.textures[texture].is_words) return;
            binding.key.column_strides = {};
            stage.sources[binding.first_plane].as_words = true;
            keep_whole(*view);
        };
        for (const uint32_t n : pass.reads) connect(n, stage.variant->textures[n]);
        if (auto& key = stage.variant->target; key && key->alpha == TargetKey::Kept)
            connect(chooser.alpha_texture(), key->kept_alpha);
        for (const uint32_t n : pass.counts) stage.counters[n] = part.views[n]->buffer(0);
        return stage;
    }

    Stage counting_transparency(Stage stage, const Part& part) {
        const Picture& picture = graph_.pictures[part.output.picture];
        if (!part.settings.counts_transparency || picture.kind != Picture::Output || part.output.plane >= 0 ||
            traits_of(picture.shape.format).has_alpha)
            return stage;
        const View counter = add({"transparency", {1, 1, words}, Picture::Counters});
        graph_.transparency_counter = counter.picture;
        stage.variant->target->transparency_counter = static_cast<uint32_t>(stage.counters.size());
        stage.counters.push_back(counter.buffer(0));
        return stage;
    }

    /// Adds a pass's stage, and those that pack its chroma.
    void draw(Stage pass, const View& target) {
        pass.targets.resize(first_plane_of_codes);
        for (int n = 0; n < target.shape.plane_count(); ++n) pass.targets[n] = target.buffer(n);
        const PixelKey key = pass.variant->target->pixels;
        if (traits_of(key.format).subsampling == Traits::None) return graph_.stages.push_back(std::move(pass));

        const auto planes_of = [](const View& codes) {
            return std::vector{codes.buffer(0), codes.buffer(1), codes.buffer(2)};
        };
        const std::string name = graph_.pictures[target.picture].name;
        View codes = add({name + " codes", {target.shape.width, target.shape.height, float_codes}});
        const auto reading_codes = [&](std::string own_name, std::array<uint32_t, 2> domain, ir::Program program,
                                       std::vector<Buffer> targets) {
            return Stage{.names = {std::move(own_name)},
                         .domain = domain,
                         .level = pass.level,
                         .program = std::move(program),
                         .scopes = pass.scopes,
                         .uniform_count = pass.uniform_count,
                         .sources = {{}, codes.buffer(0), codes.buffer(1), codes.buffer(2)},
                         .targets = std::move(targets)};
        };
        const std::array<uint32_t, 2> grid = packing_grid(target.shape);
        const std::vector<Buffer> planes = pass.targets;
        for (const Buffer plane : planes_of(codes)) pass.targets.push_back(plane);
        graph_.stages.push_back(pass);
        if (filters_chroma_rows(key)) {
            const View rows =
                add({name + " chroma rows", {target.shape.width, static_cast<int>(grid[1]), float_codes}});
            graph_.stages.push_back(
                reading_codes("filter chroma rows", domain_of(rows.shape), chroma_rows_program(key), planes_of(rows)));
            codes = rows;
        }
        graph_.stages.push_back(
            reading_codes("pack " + std::string(name_of(key.format)), grid, packing_program(key), planes));
        const bool pairs_rows_of_fields = key.is_interlaced && traits_of(key.format).subsampling == Traits::Both;
        graph_.stages.back().averages_chroma =
            !key.filters_chroma && key.format != Format::V210 && !pairs_rows_of_fields;
    }

    const Chain& chain_;
    Oracle& oracle_;
    Graph graph_;
};

}  // namespace

Graph build(const Chain& chain, const Settings& settings, Oracle& oracle) {
    return GraphBuilder(chain, oracle).build(settings);
}

Graph build_function(const Chain& function, const Settings& settings, Oracle& oracle) {
    return GraphBuilder(function, oracle).build_function(settings);
}

}  // namespace shd::graph
