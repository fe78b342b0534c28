// The part of `Instance` that works out the size and format of everything.
#include <bit>
#include <cmath>

#include "fault.h"
#include "instance.h"
#include "views.h"

namespace shd {
namespace {

using Role = Texture::Role;

/// A shader's targets may hold this many pixels together, or this many of the caller's frames if that is more.
constexpr int64_t most_target_pixels = int64_t{1} << 26;
constexpr int64_t most_target_frames = 32;

int64_t area(const Shape& shape) { return int64_t{shape.width} * shape.height; }
bool same_size(const Shape& a, const Shape& b) { return a.width == b.width && a.height == b.height; }

/// `turn` takes a direction in the output to one in the input. Nothing is sited on the right, so that becomes the
/// centre.
Siting turned(Siting siting, const Formula::Numbers& turn) {
    const double across = turn[0] * site_along(siting, 0) + turn[2] * site_along(siting, 1);
    const double down = turn[1] * site_along(siting, 0) + turn[3] * site_along(siting, 1);
    if (down == 0) return across < 0 ? Siting::Left : Siting::Centre;
    if (down < 0) return across < 0 ? Siting::TopLeft : Siting::Top;
    return across < 0 ? Siting::BottomLeft : Siting::Bottom;
}

}  // namespace

Shape Instance::evaluate(const std::optional<Extent>& extent, TableCache& cache, Shape base, std::string_view what) {
    if (!extent) return base;
    const Formula::Numbers numbers = extent->formula.evaluate(words_, cache);
    const auto side = [&](double number, int otherwise) {
        const double pixels = std::round(extent->is_scale ? number * otherwise : number);
        return number > 0 ? static_cast<int>(std::clamp(pixels, 1.0, 1e9)) : 0;
    };
    base.width = side(numbers[0], base.width);
    if (base.height != 0) base.height = side(numbers[1], base.height);
    check_shape({base.width, std::max(base.height, 1)}, what, Error::Cause::Shader);
    return base;
}

/// The shape that the input would have if its samples moved as the shader's orientation says.
Shape Instance::turned_input() {
    Shape shape = input()->shape;
    if (!effect_->orientation) return shape;
    const Formula::Numbers turn = effect_->orientation->evaluate(words_, orientation_);
    Tags& tags = shape.tags;
    Traits traits = traits_of(shape.format);
    if (traits.subsampling != Traits::None) tags.siting = turned(tags.siting, turn);
    if (turn[0] == 0) {
        std::swap(shape.width, shape.height);
        std::swap(tags.pixel_aspect[0], tags.pixel_aspect[1]);
        tags.scan = Scan::Progressive;
        if (std::exchange(traits.subsampling, Traits::None) == Traits::Across)
            shape.format = format_with(traits).value();
    } else if (turn[3] < 0 && shape.height % 2 == 0 && tags.scan != Scan::Progressive) {
        tags.scan = tags.scan == Scan::TopFieldFirst ? Scan::BottomFieldFirst : Scan::TopFieldFirst;
    }
    return shape;
}

Shape Instance::output_shape() {
    size_t last = passes_.size() - 1;
    while (effect_->passes[last].kind != Effect::Pass::DrawsOutput) --last;
    const std::optional<Extent>& extent = effect_->passes[last].extent;
    if (!input() && (!extent || extent->is_scale)) reject("with no input, the output needs a size");
    Shape shape = input() ? input()->shape : Shape{1, 1};
    supply_uniforms(shape, shape);
    if (input()) shape = turned_input();
    if (input() && effect_->keeps_siting && effect_->keeps_siting->evaluate(words_, keeps_siting_)[0] != 0)
        shape.tags.siting = input()->shape.tags.siting;
    shape.format = effect_->contract.output_format.value_or(shape.format);
    return evaluate(extent, passes_[last].extent, shape, "the output");
}

/// Whether each chroma sample of the output is one of the input's.
bool Instance::only_moves_samples(const Shape& output) {
    const Shape moved = turned_input();
    const Traits::Subsampling subsampling = traits_of(input()->shape.format).subsampling;
    const auto is_interlaced = [](const Shape& shape) { return shape.tags.scan != Scan::Progressive; };
    return same_size(moved, output) && traits_of(moved.format).subsampling == subsampling &&
           traits_of(output.format).subsampling == subsampling &&
           (subsampling == Traits::None ||
            (moved.tags.siting == output.tags.siting && is_interlaced(moved) == is_interlaced(output)));
}

void Instance::begin_frame(const Shape& output) {
    supply_uniforms(output, output);
    const auto& passes = effect_->passes;
    const bool sizes_output = std::any_of(passes.begin(), passes.end(), [](const Effect::Pass& pass) {
        return pass.kind == Effect::Pass::DrawsOutput && pass.extent;
    });
    const int64_t frame = std::max(sizes_output ? 0 : area(output), input() ? area(input()->shape) : 0);
    const int64_t allowed = std::max(most_target_pixels, most_target_frames * frame);
    int64_t pixels = 0;
    for (uint32_t n = 0; n < textures_.size(); ++n) {
        const Contract::Texture& use = effect_->contract.textures[n];
        TextureState& state = textures_[n];
        const auto remembered = [](const Surface& earlier) {
            return earlier.is_empty() ? std::nullopt : std::optional<ImageView>(earlier.view());
        };
        if (const auto& cut = use.cut) {
            const bool is_due = std::bit_cast<float>(words_[cut->word]) >= 0.5F && textures_[cut->to].picture;
            set_picture(n, textures_[is_due ? cut->to : cut->from].picture);
        }
        if (use.role == Role::PreviousOutput) set_picture(n, remembered(earlier_output_));
        if (use.role == Role::PreviousInput)
            set_picture(n, earlier_inputs_[0].is_empty() ? input() : remembered(earlier_inputs_[use.age - 1]));
        if (use.role != Role::Target && use.role != Role::Counters) continue;

        // A buffer is one row of words.
        const bool counts = use.role == Role::Counters;
        Shape shape = evaluate(effect_->extents[n], state.extent,
                               {output.width, counts ? 0 : output.height, counts ? Format::Rgba : use.format},
                               effect_->module.textures[n].name);
        if (counts) shape.height = 1;
        const bool has_spare = std::any_of(passes.begin(), passes.end(), [&](const Effect::Pass& pass) {
            return pass.kind == Effect::Pass::DrawsTexture && pass.target == n && pass.reads_its_target();
        });
        if ((pixels += area(shape) * (has_spare ? 2 : 1)) > allowed)
            fail(Error::Cause::Shader, "with '{}', the targets together pass the limit of {} pixels",
                 effect_->module.textures[n].name, allowed);
        set_picture(n, ImageView{shape});  // later sizes may depend on it
    }
    // Only now is it known that they all fit.
    for (uint32_t n = 0; n < textures_.size(); ++n) {
        const Role role = effect_->contract.textures[n].role;
        if (role != Role::Target && role != Role::Counters) continue;
        Surface& own = textures_[n].own;
        own.reshape(textures_[n].picture->shape, device_);
        if (role == Role::Counters) own.clear();
        set_picture(n, own.view());
    }
}

Shape Instance::shape_of_pass(size_t n, const Shape& output) {
    const Effect::Pass& pass = effect_->passes[n];
    if (pass.kind == Effect::Pass::DrawsOutput) return output;
    if (pass.kind == Effect::Pass::DrawsTexture) return textures_[pass.target].own.shape();
    const Shape& base = input() ? input()->shape : output;
    return evaluate(pass.extent, passes_[n].extent, {base.width, base.height}, "the counting pass");
}

bool Instance::is_pointwise(const Shape& output) {
    check_shape(output, "the output");
    begin_frame(output);
    return reads_own_pixels(output);
}

/// Tables, and pictures that the caller adds, may be read anywhere.
bool Instance::reads_own_pixels(const Shape& output, const jit::Limits& limits) {
    if (!input() || !same_size(input()->shape, output)) return false;
    const auto comes_from_input = [&](uint32_t texture) {
        const Role role = effect_->contract.textures[texture].role;
        return role == Role::Target ? same_size(textures_[texture].own.shape(), output) : role != Role::Extra;
    };
    for (size_t n = 0; n < passes_.size(); ++n) {
        const Effect::Pass& pass = effect_->passes[n];
        if (pass.kind == Effect::Pass::OnlyCounts) continue;
        const Shape target = shape_of_pass(n, output);
        supply_uniforms(output, target);
        const PassCode::OwnPixel& question = pass.code->own_pixel();
        question.probe.ask(passes_[n].own_pixel, words_,
                           {static_cast<uint32_t>(target.width), static_cast<uint32_t>(target.height)}, limits);
        for (size_t read = 0; read < question.textures.size(); ++read)
            if (comes_from_input(question.textures[read]) &&
                !(same_size(target, output) && passes_[n].own_pixel.answers[read]))
                return false;
    }
    return true;
}

}  // namespace shd
