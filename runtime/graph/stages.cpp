// Stages are in static single assignment: each pass draws a new picture, even into a target that it has drawn before,
// so no stage overwrites what another reads.
#include "graph/stages.h"

#include <fmt/format.h>

#include "graph/mipmaps.h"
#include "graph/reduction.h"
#include "pixels/writing.h"
#include "semantics/mipmaps.h"

namespace shd::graph {
namespace {

/// The pass for any time, and for any progress of a transition.
ir::Program timeless(const Effect& effect, ir::Program program, std::vector<std::optional<uint32_t>> known) {
    for (size_t n = 0; n < effect.module.uniforms.size(); ++n)
        if (effect.layout.uniforms[n].description.is_progress) known[effect.module.uniforms[n].offset].reset();
    for (ir::Inst& inst : program.insts)
        if (inst.op == ir::Op::Uniform && (effect.follows_clock[inst.imm] || !known[inst.imm]))
            inst.op = ir::Op::Argument;
    return optimise_scalar(passes::for_uniforms(program, known), effect.level);
}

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

void connect_target(Stage& pass, const View& target, uint32_t colour) {
    const uint32_t first = semantics::first_plane_of_colour(colour);
    pass.targets.resize(std::max<size_t>(pass.targets.size(), first + ir::planes_per_texture));
    for (int n = 0; n < target.shape.plane_count(); ++n) pass.targets[first + n] = target.buffer(n);
}

}  // namespace

LinkShapes Part::shapes(Oracle& oracle) const {
    std::vector<std::optional<Shape>> known;
    for (const std::optional<View>& view : views) known.push_back(view ? std::optional(view->shape) : std::nullopt);
    return {effect, link, std::move(known), oracle, plane};
}

View StageBuilder::add(Picture picture) {
    const Shape shape = picture.shape;
    return {graph_.add(std::move(picture)), shape};
}

void StageBuilder::keep_whole(const View& view) {
    Picture::Kind& kind = graph_.pictures[view.picture].kind;
    if (kind == Picture::Temporary) kind = Picture::Whole;
}

void StageBuilder::carry(const View& view, Slot to, bool hands_over) {
    keep_whole(view);
    graph_.carries.push_back({view.picture, to, hands_over});
}

void StageBuilder::settle_cuts(Part& part) {
    for (size_t n = 0; n < part.views.size(); ++n) {
        const std::optional<BindingLayout::Cut>& cut = part.effect.layout.textures[n].cut;
        if (!cut) continue;
        const Shape& output = part.output.shape;
        const uint32_t scope = part.shapes(oracle_).scope_of(output, output);
        const bool has_cut =
            part.settings.is_timeless ? part.settings.is_after_cuts : oracle_.is_at_least(cut->word, 0.5F, scope);
        part.views[n] = part.views[has_cut && part.views[cut->to] ? cut->to : cut->from];
    }
}

Views StageBuilder::add_passes(Part part) {
    const Effect& effect = part.effect;
    const Shape& output = part.settings.output = part.output.shape;
    settle_cuts(part);
    LinkShapes shapes = part.shapes(oracle_);
    shapes.size_targets(output);
    const VariantChooser chooser(effect, shapes, part.settings, part.output.plane >= 0, oracle_);

    // A target that is read before it is drawn has the pixels of the frame before.
    std::vector<Slot> remembered_targets;
    const auto picture_of = [&](uint32_t texture) -> Picture {
        return {part.name + "." + effect.module.textures[texture].name, *shapes.texture(texture)};
    };
    const auto need = [&](uint32_t texture) {
        const Texture::Role role = effect.layout.textures[texture].role;
        if (part.views[texture] || (role != Texture::Role::Target && role != Texture::Role::Counters)) return;
        Picture picture = picture_of(texture);
        picture.kind = role == Texture::Role::Counters ? Picture::Counters : Picture::Remembered;
        picture.slot = {*part.link, texture, part.output.plane};
        if (role == Texture::Role::Target) remembered_targets.push_back(picture.slot);
        part.views[texture] = add(std::move(picture));
    };

    for (const CompiledPass& pass : effect.passes) {
        std::for_each(pass.reads.begin(), pass.reads.end(), need);
        std::for_each(pass.counts.begin(), pass.counts.end(), need);
        const Shape target = shapes.target_of(pass, output);
        Stage stage = stage_of(part, pass, target, shapes.scope_of(output, target), chooser);
        connect_mipmaps(stage, part);
        for (const uint32_t n : pass.targets) part.views[n] = add(picture_of(n));
        for (uint32_t n = 1; n < pass.targets.size(); ++n) connect_target(stage, *part.views[pass.targets[n]], n);
        if (effect.reduces(pass)) {
            reduce(std::move(stage), target, part, pass.targets[0]);
        } else if (pass.kind == CompiledPass::DrawsTexture) {
            draw(std::move(stage), *part.views[pass.targets[0]]);
        } else if (pass.kind == CompiledPass::DrawsOutput) {
            draw(counting_transparency(std::move(stage), part), part.output, part.settings.dithers);
        } else {
            graph_.stages.push_back(std::move(stage));
        }
    }
    for (const Slot slot : remembered_targets)
        if (const View& last = *part.views[slot.texture]; graph_.pictures[last.picture].kind != Picture::Remembered)
            carry(last, slot, true);
    return std::move(part.views);
}

void StageBuilder::reduce(Stage pass, const Shape& drawn, const Part& part, uint32_t texture) {
    const uint32_t result = part.views[texture]->picture;
    const View values = add({graph_.pictures[result].name + " values", drawn});
    draw(std::move(pass), values);
    Total total = add_reduction(graph_, values.picture, *part.effect.layout.textures[texture].reduce, result);
    const semantics::Texture& declared = part.effect.module.textures[texture];
    total.name = (chain_.links.size() > 1 ? chain_.reflection.links[*part.link] + "." : "") + declared.name +
                 (part.output.plane >= 0 ? fmt::format(".plane{}", part.output.plane) : "");
    total.channels = declared.channels;
    if (part.is_ahead) return;
    std::erase_if(graph_.totals, [&](const Total& earlier) { return earlier.name == total.name; });
    graph_.totals.push_back(std::move(total));
}

ir::Program StageBuilder::program_of(const Part& part, const PassCode& code, const Shape& target, uint32_t scope) {
    if (part.settings.is_timeless) return timeless(part.effect, code.scalar(), oracle_.fixed_words(scope));
    if (!code.has_choices()) return code.scalar();
    ir::Program program = *oracle_.specialise(code, scope);
    const bool is_too_long = std::ranges::any_of(program.insts, &ir::Inst::is_counted_loop) &&
                             !oracle_.has_short_loops(program, scope, most_loop_tables(part, target));
    return is_too_long ? passes::without_counted_loops(std::move(program)) : program;
}

/// It lacks its targets.
Stage StageBuilder::stage_of(const Part& part, const CompiledPass& pass, const Shape& target, uint32_t scope,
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
        for (int n = 0; n < view->shape.plane_count(); ++n) stage.sources[binding.first_plane + n] = view->buffer(n);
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

/// The program has been specialised, so it reads mipmaps only if these parameters may lead it there.
void StageBuilder::connect_mipmaps(Stage& stage, const Part& part) {
    for (const ir::Inst& inst : stage.program.insts) {
        if (!inst.reads_mipmap()) continue;
        const uint32_t texture = inst.read().texture;
        const std::optional<View>& view = part.views[texture];
        TextureBinding& binding = stage.variant->textures[texture];
        if (!view || binding.last_level > 0 || part.effect.layout.textures[texture].is_words) continue;
        const int last_level =
            semantics::last_level(view->shape.width, view->shape.height, part.effect.module.textures[texture].levels);
        if (last_level == 0) continue;
        auto atlas = std::ranges::find_if(atlases_, [&](const Atlas& each) {
            return each.of == view->buffer(0) && each.key == binding.key && each.last_level == last_level;
        });
        if (atlas == atlases_.end())
            atlas = atlases_.insert(
                atlas,
                {view->buffer(0), binding.key, last_level,
                 add_mipmaps(graph_, stage, texture, {graph_.pictures[view->picture].name, view->shape}, last_level)});
        binding.mipmaps = static_cast<uint32_t>(stage.sources.size());
        binding.last_level = last_level;
        for (uint8_t plane = 0; plane < ir::planes_per_texture; ++plane)
            stage.sources.push_back({atlas->picture, plane});
    }
}

Stage StageBuilder::counting_transparency(Stage stage, const Part& part) {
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
void StageBuilder::draw(Stage pass, const View& target, bool dithers) {
    connect_target(pass, target, 0);
    pass.variant->target->pixels.dithers =
        dithers && !traits_of(target.shape.format).is_float && graph_.pictures[target.picture].kind == Picture::Output;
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
        const View rows = add({name + " chroma rows", {target.shape.width, static_cast<int>(grid[1]), float_codes}});
        graph_.stages.push_back(
            reading_codes("filter chroma rows", domain_of(rows.shape), chroma_rows_program(key), planes_of(rows)));
        codes = rows;
    }
    graph_.stages.push_back(
        reading_codes("pack " + std::string(name_of(key.format)), grid, packing_program(key), planes));
    const bool pairs_rows_of_fields = key.is_interlaced && traits_of(key.format).subsampling == Traits::Both;
    graph_.stages.back().averages_chroma = !key.filters_chroma && key.format != Format::V210 && !pairs_rows_of_fields;
}

}  // namespace shd::graph
