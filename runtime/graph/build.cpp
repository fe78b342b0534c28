// Builds the obvious graph, link by link, with the conversions of planes and colours that each needs around its passes.
// Making it fast is left to the rewrites.
#include "graph/build.h"

#include <fmt/format.h>

#include "base/fault.h"
#include "graph/stages.h"
#include "image/colours.h"
#include "image/formats.h"

namespace shd::graph {
namespace {

using Role = Texture::Role;

/// Zero is black in RGB, but not in a plane of YUV.
bool may_read_border(const Part& part) {
    const auto has_border = [](const SamplerState& sampler) {
        return std::ranges::count(sampler.address, semantics::Address::Border) > 0;
    };
    const auto fetches = [](const CompiledPass& pass) {
        return pass.code->scalar().has(ir::Op::Fetch) || pass.code->scalar().has(ir::Op::FetchMip);
    };
    return std::ranges::any_of(part.effect.passes, fetches) ||
           (part.settings.address ? part.settings.address == Address::Border
                                  : std::ranges::any_of(part.effect.layout.samplers, has_border));
}

class GraphBuilder {
public:
    GraphBuilder(const Chain& chain, const Settings& settings, Oracle& oracle)
        : chain_(chain), settings_(settings), oracle_(oracle) {}

    Graph build() && {
        shapes_ = infer_shapes(chain_, settings_.output, oracle_);
        if (!settings_.chroma && has_steps() && keeps_chroma_samples(chain_, shapes_, oracle_))
            settings_.chroma = Filter::Point;
        add_links(given({0, chain_.links[0]->input}, "input"), static_cast<uint32_t>(shapes_.size()));
        // Up to the link that draws each field, both see the same frame before.
        if (const std::optional<uint32_t> link = link_per_field(chain_, oracle_))
            for (Carry& carry : graph_.carries)
                carry.awaits_second_field =
                    carry.to.link < link || (carry.to.link == link && carry.to.texture == chain_.links[*link]->input);
        return std::move(graph_);
    }

    Graph build_function() && {
        const Settings& settings = settings_;
        const Effect& effect = *chain_.links[0];
        const View no_picture{0, {1, 1}};
        stages_.add_passes({effect, 0, effect.signature.name, given_views(0, given({0, effect.input}, "input")),
                            no_picture, settings});
        Stage& stage = graph_.stages[0];
        stage.domain = domain_of(settings.output);
        uint32_t number = 0;
        for (const auto& [values, buffers] :
             {std::pair(&effect.signature.inputs, &stage.sources), {&effect.signature.outputs, &stage.targets}})
            for (const Signature::Value& value : *values)
                for (size_t n = 0; n < value.kinds.size(); ++n)
                    buffers->push_back(
                        stages_.add({value.name, settings.output, Picture::Array, {0, number++}}).buffer(0));
        return std::move(graph_);
    }

private:
    std::optional<View> given(Slot slot, std::string name) {
        std::optional<Picture> picture = oracle_.given(slot);
        if (!picture) return std::nullopt;
        picture->name = std::move(name);
        picture->shape.tags.colours = colours_of(picture->shape);
        return stages_.add(*picture);
    }

    std::optional<View> remembered(Slot slot, std::string name) {
        const std::optional<Shape> shape = oracle_.remembered(slot);
        if (!shape) return std::nullopt;
        const auto strides = column_strides_of(layout_of(*shape));
        return stages_.add({std::move(name), *shape, Picture::Remembered, slot, strides});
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

    /// Otherwise the one link sees both ends, and decides by itself how chroma is resampled.
    bool has_steps() {
        const BindingLayout& layout = chain_.links[0]->layout;
        const ColourSpace made =
            amended(colours_of(input_of(chain_, oracle_).value_or(shapes_[0])), layout.output_colours);
        return shapes_.size() > 1 || layout.shifts || layout.space == Space::Linear ||
               !are_alike(made, amended(made, shapes_[0].tags.colours));
    }

    /// Adds the links before `end`, and returns what the next one reads.
    std::optional<View> add_links(std::optional<View> source, uint32_t end) {
        const bool is_ahead = end < shapes_.size();
        ColourSpace colours = colours_of(source ? source->shape : shapes_.back());
        std::optional<View> with_real_alpha;
        for (uint32_t n = 0; n < end; ++n) {
            const bool is_last = n + 1 == shapes_.size();
            const std::string name = chain_.title_of(n) + (is_ahead ? " of the next frame" : "");
            colours = amended(colours, chain_.links[n]->layout.output_colours);
            Shape shape = drawable(shapes_[n]);
            shape.tags.colours = is_last ? amended(colours, shape.tags.colours) : colours;
            const View output =
                stages_.add({is_last ? "output" : name, shape, is_last ? Picture::Output : Picture::Temporary});
            Part part{*chain_.links[n], n, name, given_views(n, source), output, settings_, {}, is_ahead};
            if (n == 0 || !hands_on_alpha(n - 1)) with_real_alpha = source;
            else if (with_real_alpha) part.views[*part.effect.alpha_source] = with_real_alpha;
            else if (settings_.alpha != Alpha::Shader) part.settings.alpha = Alpha::Opaque;
            if (hands_on_alpha(n)) part.settings.alpha = Alpha::Shader;
            add_next_input(part);
            source = within_link(chain_, n, [&] { return add_with_colours(std::move(part), colours); });
            if (!is_ahead && !is_last && is_captured(n, "output")) capture(*source, chain_.links[n]->level);
        }
        return source;
    }

    /// The links before this one run once more, on the next frame.
    void add_next_input(Part& part) {
        const auto& textures = part.effect.layout.textures;
        if (std::ranges::count(textures, Role::NextInput, &BindingLayout::Texture::role) == 0) return;
        for (uint32_t n = 0; n < part.link; ++n)
            if (const Effect& earlier = *chain_.links[n];
                earlier.spans_frames() || earlier.reads_any(earlier.follows_clock) || oracle_.is_animated(n))
                reject("{} reads the next frame, so it must come before {}, which changes from frame to frame",
                       part.name, chain_.title_of(n));
        std::optional<View> next = part.views[part.effect.input];
        const std::optional<Picture> picture = oracle_.given({0, chain_.next_input()});
        const bool has_next = picture && picture->shape == input_of(chain_, oracle_);
        if (has_next) next = add_links(given({0, chain_.next_input()}, "next input"), *part.link);
        for (size_t n = 0; n < textures.size(); ++n)
            if (textures[n].role == Role::NextInput && (has_next || !textures[n].is_optional)) part.views[n] = next;
    }

    View add_floats(std::string name, Shape like, const ColourSpace& colours) {
        like.format = Format::GbrapF32;
        like.tags.colours = colours;
        return stages_.add({std::move(name), like});
    }

    void convert_colours(const Part& link, const View& from, const View& to) {
        check_convertible(from.shape.tags.colours);
        check_convertible(to.shape.tags.colours);
        Part part{colour_converter(link.effect.level), std::nullopt, "convert colours", {from}, to, link.settings};
        part.settings.alpha = Alpha::Shader;
        stages_.add_passes(std::move(part));
    }

    void decode_to_light(Part& part, Primaries primaries) {
        for (size_t n = 0; n < part.views.size(); ++n) {
            std::optional<View>& view = part.views[n];
            if (!view || part.effect.layout.textures[n].is_data) continue;
            const ColourSpace light = as_light(view->shape.tags.colours, primaries);
            if (are_alike(light, view->shape.tags.colours)) continue;
            const View coded =
                std::exchange(*view, add_floats(graph_.pictures[view->picture].name + " as light", view->shape, light));
            convert_colours(part, coded, *view);
        }
    }

    /// `made` is what the link produces. One that works on light leaves it to a conversion to encode that.
    View add_with_colours(Part part, ColourSpace made) {
        const View output = part.output;
        if (part.effect.layout.space == Space::Linear) {
            decode_to_light(part, made.primaries);
            made = as_light(made, made.primaries);
        }
        if (are_alike(made, output.shape.tags.colours)) return add_link(std::move(part));
        part.output = add_floats(part.name + " unconverted", output.shape, made);
        const View drawn = add_link(part);
        const size_t next = *part.link + 1;
        if (next < chain_.links.size() && chain_.links[next]->layout.space == Space::Linear) return drawn;
        convert_colours(part, drawn, output);
        return output;
    }

    void fit_pictures(Part& part) {
        for (uint32_t n = 0; n < part.views.size(); ++n) {
            std::optional<View>& view = part.views[n];
            if (!view || !part.effect.layout.textures[n].is_fitted) continue;
            const Shape wanted = part.shapes(oracle_).fitted(n, part.output.shape);
            if (domain_of(wanted) == domain_of(view->shape)) continue;
            const Effect& effect = resizer(part.effect.level);
            const std::string name = graph_.pictures[view->picture].name;
            Part scaling{effect,
                         std::nullopt,
                         "resize " + name,
                         Views(effect.layout.textures.size()),
                         add_floats(name + " resized", wanted, view->shape.tags.colours),
                         {.output = wanted, .alpha = Alpha::Shader}};
            scaling.views[effect.input] = std::exchange(*view, scaling.output);
            stages_.add_passes(std::move(scaling));
        }
    }

    /// Returns what the next link reads.
    View add_link(Part part) {
        fit_pictures(part);
        const View output = part.output;
        if (part.effect.layout.suits_any_space && can_filter_planes(part)) return add_plane_filter(std::move(part));
        if (works_by_plane(part)) {
            add_planes(std::move(part));
        } else {
            const auto whole = [](const Shape& shape) { return Shape{shape.width, shape.height}; };
            if (part.shapes(oracle_).crops())
                part.plane = geometry_of(whole(part.views[part.effect.input]->shape), whole(output.shape), 0, true);
            add_history(part);
            add_own_passes(part);
        }
        return output;
    }

    bool is_captured(uint32_t link, std::string_view target) const {
        return !settings_.captured.empty() && !graph_.capture &&
               chain_.name_within(link, settings_.captured).value_or(settings_.captured) == target;
    }

    void capture(const View& view, passes::Level level) {
        const Shape shape{view.shape.width, view.shape.height, Format::RgbaF32, view.shape.tags};
        const View copy = stages_.add({"capture", shape, Picture::Whole});
        stages_.add_passes(
            {converter(level), std::nullopt, "capture", {view}, copy, {.output = shape, .alpha = Alpha::Shader}});
        graph_.capture = copy.picture;
    }

    /// Those of the link's own effect. Where that runs for each plane, a target is captured from the first.
    void add_own_passes(const Part& part) {
        const Views views = stages_.add_passes(part);
        for (uint32_t n = 0; n < views.size() && !part.is_ahead; ++n)
            if (views[n] && part.effect.layout.textures[n].role == Role::Target &&
                is_captured(*part.link, part.effect.module.textures[n].name))
                capture(*views[n], part.effect.level);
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
                return present ? std::optional(stages_.add({name, present->shape, Picture::Remembered, slot}))
                               : std::nullopt;
            };
            if (use.role == Role::PreviousOutput)
                part.views[n] = recall(*(output = {*part.link, Slot::output}), part.output);
            if (use.role != Role::PreviousInput) continue;
            const Slot slot{.link = *part.link, .texture = part.effect.input, .age = use.age - 1};
            if (!(part.views[n] = recall(slot, input))) part.views[n] = input;
            oldest_input = std::max(oldest_input, std::optional(slot));
        }
        if (oldest_input && input) stages_.carry(*input, *oldest_input);
        if (output) stages_.carry(part.output, *output);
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
                encoding_of(source) == encoding_of(output) && part.shapes(oracle_).only_moves_samples(output));
    }

    void convert(const Part& link, const View& from, const View& to) {
        const Effect& effect = converter(link.effect.level);
        stages_.add_passes(
            {effect, std::nullopt, fmt::format("convert to {}", name_of(to.shape.format)), {from}, to, link.settings});
    }

    void make_input_planar(Part& part) {
        for (size_t n = 0; n < part.views.size(); ++n) {
            std::optional<View>& source = part.views[n];
            if (!source || (n != part.effect.input && part.effect.layout.textures[n].role != Role::NextInput)) continue;
            Shape planar = source->shape;
            planar.format = format_with(traits_of(planar.format)).value_or(planar.format);
            if (planar == source->shape || traits_of(planar.format).model == Traits::Gray) continue;
            const View packed = std::exchange(*source, stages_.add({part.name + " input", planar}));
            convert(part, packed, *source);
        }
    }

    void add_each_plane(Part part) {
        add_history(part);
        const Shape input = part.views[part.effect.input]->shape;
        for (int plane = 0; plane < input.plane_count(); ++plane) {
            Part single = part;
            single.name += fmt::format(" plane {}", plane);
            single.output = part.output.plane_alone(plane);
            single.plane = geometry_of(input, part.output.shape, plane, part.shapes(oracle_).crops());
            for (std::optional<View>& view : single.views)
                if (view && view->shape.format == input.format) view = view->plane_alone(plane);
            add_own_passes(single);
        }
    }

    void add_planes(Part part) {
        const View& source = *part.views[part.effect.input];
        if (!has_plain_planes(source.shape.format)) make_input_planar(part);
        const View output = part.output;
        Shape own{output.shape.width, output.shape.height, source.shape.format, source.shape.tags};
        if (part.effect.scan) own.tags.scan = output.shape.tags.scan;
        const bool fits = own.format == output.shape.format && encoding_of(own) == encoding_of(output.shape);
        if (!fits) part.output = stages_.add({part.name + " planes", own});
        add_each_plane(part);
        if (!fits) convert(part, part.output, output);
    }

    /// A plane has no alpha to be weighted by, and only the frames of the input are sure to have the same planes.
    bool can_filter_planes(const Part& part) {
        const BindingLayout& layout = part.effect.layout;
        for (size_t n = 0; n < part.views.size(); ++n)
            if (layout.textures[n].role == Role::PreviousOutput ||
                (layout.textures[n].role == Role::Extra && part.views[n]))
                return false;
        const std::optional<View>& input = part.views[part.effect.input];
        return input && !may_read_border(part) && traits_of(input->shape.format).model != Traits::Rgb &&
               !traits_of(input->shape.format).has_alpha &&
               (layout.scales || domain_of(input->shape) == domain_of(part.output.shape) || shifts_planes(part));
    }

    /// A shift of interlaced 4:2:0 may take a row of chroma to the other field.
    bool shifts_planes(const Part& part) {
        LinkShapes shapes = part.shapes(oracle_);
        return part.effect.layout.shifts && shapes.input()->tags.scan == Scan::Progressive &&
               domain_of(shapes.natural_output().value()) == domain_of(part.output.shape);
    }

    /// The planes that a filter draws. One that scales resamples chroma once, to what the chain will need.
    Shape filtered_planes(const Part& part) const {
        const Shape& input = part.views[part.effect.input]->shape;
        const Shape& last = part.settings.output;
        Traits traits = traits_of(input.format);
        Shape planes{part.output.shape.width, part.output.shape.height, {}, input.tags};
        if (part.effect.scan) planes.tags.scan = part.output.shape.tags.scan;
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
        if (!is_direct) part.output = stages_.add({part.name + " planes", planes});
        add_each_plane(part);
        const size_t next = *part.link + 1;
        const bool hands_on_planes = next < chain_.links.size() && chain_.links[next]->layout.suits_any_space;
        part.output.shape.tags.colours = output.shape.tags.colours;
        if (is_direct || hands_on_planes) return part.output;
        convert(part, part.output, output);
        return output;
    }

    const Chain& chain_;
    Settings settings_;
    Oracle& oracle_;
    std::vector<Shape> shapes_;  ///< of each link's output
    Graph graph_;
    StageBuilder stages_{chain_, graph_, oracle_};
};

}  // namespace

Graph build(const Chain& chain, const Settings& settings, Oracle& oracle) {
    return GraphBuilder(chain, settings, oracle).build();
}

Graph build_function(const Chain& function, const Settings& settings, Oracle& oracle) {
    return GraphBuilder(function, settings, oracle).build_function();
}

}  // namespace shd::graph
