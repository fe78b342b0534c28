// Shapes flow forwards from link to link. A size for the output is the exception: it goes back to the link that scales,
// and the flow is repeated.
#include "graph/shapes.h"

#include <cmath>
#include <numeric>

#include "base/fault.h"
#include "image/colours.h"
#include "image/formats.h"
#include "image/views.h"
#include "ir/term.h"

namespace shd::graph {
namespace {

using Role = Texture::Role;

/// A shader's targets may hold this many pixels together, or this many of the caller's frames if that is more.
constexpr int64_t most_target_pixels = int64_t{1} << 26;
constexpr int64_t most_target_frames = 32;

int64_t area(const Shape& shape) { return int64_t{shape.width} * shape.height; }
bool same_size(const Shape& a, const Shape& b) { return a.width == b.width && a.height == b.height; }
Size size_of(const Shape& shape) { return {static_cast<double>(shape.width), static_cast<double>(shape.height)}; }

/// `matrix` takes a direction in the output to one in the input. Nothing is sited on the right, so that becomes the
/// centre.
Siting oriented(Siting siting, const Formula::Numbers& matrix) {
    const double across = matrix[0] * site_along(siting, 0) + matrix[2] * site_along(siting, 1);
    const double down = matrix[1] * site_along(siting, 0) + matrix[3] * site_along(siting, 1);
    if (down == 0) return across < 0 ? Siting::Left : Siting::Centre;
    if (down < 0) return across < 0 ? Siting::TopLeft : Siting::Top;
    return across < 0 ? Siting::BottomLeft : Siting::Bottom;
}

/// The pixel aspect with which `before`, scaled to the size of `after`, has the same shape on screen.
std::array<int, 2> scaled_pixel_aspect(const Shape& before, const Shape& after) {
    const auto [across, down] = before.tags.pixel_aspect;
    if (same_size(before, after) || std::min(across, down) <= 0) return before.tags.pixel_aspect;
    const double aspect = 1.0 * across * before.width * after.height / down / before.height / after.width;
    // A side that was rounded to an even number is no reason for odd pixels.
    const auto fits = [&](double usual) {
        return std::fabs(aspect / usual - 1) * std::min(after.width, after.height) <= 1.01;
    };
    if (fits(1)) return {1, 1};
    if (fits(1.0 * across / down)) return before.tags.pixel_aspect;
    constexpr int largest_term = 1000;
    for (int height = 1; height <= largest_term && aspect < largest_term; ++height)
        if (const double width = height * aspect; std::fabs(width - std::round(width)) < width / (2 * largest_term))
            return {static_cast<int>(std::lround(width)), height};
    return {1, 1};
}

std::vector<std::optional<Shape>> given_shapes(const Effect& effect, uint32_t link, const std::optional<Shape>& input,
                                               Oracle& oracle) {
    std::vector<std::optional<Shape>> shapes(effect.layout.textures.size());
    for (uint32_t n = 0; n < shapes.size(); ++n) {
        const BindingLayout::Texture& use = effect.layout.textures[n];
        if (use.role == Role::Input || use.role == Role::PreviousInput || use.role == Role::NextInput || use.cut)
            shapes[n] = input;
        else if (const auto picture = use.role == Role::Extra ? oracle.given({link, n}) : std::nullopt)
            shapes[n] = picture->shape;
    }
    return shapes;
}

/// A link that draws at a size which is not its own.
struct Scaling {
    size_t link = 0;
    OutputSize size;
};

/// The size goes to the last link that only scales, unless that has been given one, or a link after it has.
Scaling hand_back(const Chain& chain, std::pair<int, int> size, std::span<const Shape> natural, Oracle& oracle) {
    std::pair turned = size;
    for (auto n = static_cast<uint32_t>(chain.links.size()); n-- > 0;) {
        const std::optional<Shape> input = n > 0 ? natural[n - 1] : input_of(chain, oracle);
        if (chain.links[n]->reflection.scales && input && same_size(*input, natural[n])) return {n, turned};
        if (n == 0 || chain.links[n]->output_pass().extent) break;
        if (LinkShapes(chain, n, input, oracle).swaps_sides()) std::swap(turned.first, turned.second);
    }
    return {chain.links.size() - 1, size};
}

/// Between links the pixels are floats, so nothing is rounded or clamped, unless one keeps its planes or the next wants
/// them as stored.
Format format_after(const Chain& chain, size_t link, std::optional<Format> own, Format so_far) {
    const BindingLayout& layout = chain.links[link]->layout;
    if (chain.links[link + 1]->layout.sees_stored) return so_far;
    const bool keeps_planes = layout.space == Space::Planes || (layout.shifts && layout.suits_any_space);
    return keeps_planes && own ? *own : Format::GbrapF32;
}

std::optional<std::vector<Shape>> propagate(const Chain& chain, const Scaling& scaling, Oracle& oracle) {
    const OutputSize& size = scaling.size;
    std::optional<Shape> source = input_of(chain, oracle);
    Shape shape = source.value_or(Shape{});
    std::vector<Shape> shapes;
    for (uint32_t n = 0; n < chain.links.size(); ++n) {
        const Reflection& shader = chain.links[n]->reflection;
        const std::optional<Shape> own =
            within_link(chain, n, [&] { return LinkShapes(chain, n, source, oracle).natural_output(); });
        if (!own && !size) return std::nullopt;
        const Format so_far = shape.format;
        shape = own.value_or(shape);
        if (source && shape.format == source->format) shape.format = so_far;

        Shape unscaled = shader.scales && source ? *source : shape;
        if (size && (n == scaling.link || !source)) std::tie(shape.width, shape.height) = *size;
        if (source && chain.links[n]->crops && LinkShapes(chain, n, source, oracle).crops()) unscaled = shape;
        // Another shader may use its size for anything, so it leaves square pixels square.
        if (source && (shader.scales || unscaled.tags.pixel_aspect[0] != unscaled.tags.pixel_aspect[1]))
            shape.tags.pixel_aspect = scaled_pixel_aspect(unscaled, shape);
        Shape& drawn = shapes.emplace_back(shape);
        if (n + 1 < chain.links.size())
            drawn.format = format_after(chain, n, source ? std::optional(own->format) : std::nullopt, shape.format);
        source = drawn;
    }
    return shapes;
}

}  // namespace

LinkShapes::LinkShapes(const Effect& effect, std::optional<uint32_t> link, std::vector<std::optional<Shape>> known,
                       Oracle& oracle, const PlaneGeometry& plane)
    : effect_(effect), link_(link), textures_(std::move(known)), oracle_(oracle), plane_(plane) {}

LinkShapes::LinkShapes(const Chain& chain, uint32_t link, const std::optional<Shape>& input, Oracle& oracle)
    : LinkShapes(*chain.links[link], link, given_shapes(*chain.links[link], link, input, oracle), oracle) {}

uint32_t LinkShapes::scope_of(const Shape& output, const Shape& target) {
    const Shape& first = input() ? *input() : output;
    Scope scope{.effect = &effect_,
                .link = link_,
                .input = size_of(first),
                .output = size_of(output),
                .target = size_of(target),
                .textures = {},
                .levels = levels_of(yuv_encoding_of(first)),
                .plane = plane_,
                .scan = first.tags.scan,
                .subsampling = traits_of(first.format).subsampling,
                .input_colours = colours_of(first),
                .output_colours = colours_of(output)};
    for (size_t n = 0; n < textures_.size(); ++n) {
        const bool is_words = textures_[n] && effect_.layout.textures[n].is_words;
        scope.textures.push_back(size_of(is_words ? as_words(*textures_[n]) : textures_[n].value_or(Shape{})));
        if (is_words && scope.textures.back().width == 0)
            fail(Error::Cause::Shader, "'{}' is read as words, but its rows have fewer than 4 bytes",
                 effect_.module.textures[n].name);
    }
    return oracle_.add_scope(std::move(scope));
}

/// A `base` without a height is a row of counters.
Shape LinkShapes::resized(const std::optional<Extent>& extent, Shape base, uint32_t scope, std::string_view what) {
    if (!extent) return base;
    const Formula::Numbers numbers = oracle_.evaluate(extent->formula, scope);
    const auto side = [&](double number, int otherwise) {
        const double pixels = std::round(extent->is_scale ? number * otherwise : number);
        return number > 0 ? static_cast<int>(std::clamp(pixels, 1.0, 1e9)) : 0;
    };
    base.width = side(numbers[0], base.width);
    base.height = base.height != 0 ? side(numbers[1], base.height) : 1;
    check_shape({base.width, base.height}, what, Error::Cause::Shader);
    return base;
}

Formula::Numbers LinkShapes::orientation() {
    return effect_.orientation
               ? oracle_.evaluate_fixed(*effect_.orientation, scope_of(*input(), *input()), "how the output is turned")
               : Formula::Numbers{1, 0, 0, 1};
}

/// The shape that the input would have if its samples moved as the shader's orientation says.
Shape LinkShapes::oriented_input() {
    Shape shape = *input();
    if (!effect_.orientation) return shape;
    const Formula::Numbers matrix = orientation();
    Tags& tags = shape.tags;
    Traits traits = traits_of(shape.format);
    if (traits.subsampling != Traits::None) tags.siting = oriented(tags.siting, matrix);
    if (matrix[0] == 0) {
        std::swap(shape.width, shape.height);
        std::swap(tags.pixel_aspect[0], tags.pixel_aspect[1]);
        tags.scan = Scan::Progressive;
        if (std::exchange(traits.subsampling, Traits::None) == Traits::Across)
            shape.format = format_with(traits).value();
    } else if (matrix[3] < 0 && shape.height % 2 == 0 && tags.scan != Scan::Progressive) {
        tags.scan = tags.scan == Scan::TopFieldFirst ? Scan::BottomFieldFirst : Scan::TopFieldFirst;
    }
    return shape;
}

std::optional<Shape> LinkShapes::natural_output() {
    const std::optional<Extent>& extent = effect_.output_pass().extent;
    if (!input() && (!extent || extent->is_scale)) return std::nullopt;
    Shape shape = input().value_or(Shape{1, 1});
    const uint32_t scope = scope_of(shape, shape);
    if (input()) shape = oriented_input();
    if (input() && effect_.keeps_siting && oracle_.evaluate(*effect_.keeps_siting, scope)[0] != 0)
        shape.tags.siting = input()->tags.siting;
    shape.format = effect_.layout.output_format.value_or(shape.format);
    shape.tags = recoloured(shape.tags, effect_.layout.output_colours);
    if (effect_.scan) {
        const double scan = oracle_.evaluate(*effect_.scan, scope)[0];
        shape.tags.scan = scan == 1 ? Scan::TopFieldFirst : scan == 2 ? Scan::BottomFieldFirst : Scan::Progressive;
    }
    if (extent) oracle_.evaluate_fixed(extent->formula, scope, "the size of the output");
    return resized(extent, shape, scope, "the output");
}

bool LinkShapes::says(const std::optional<Formula>& formula, std::string_view what) {
    return formula && input() && oracle_.evaluate_fixed(*formula, scope_of(*input(), *input()), what)[0] != 0;
}

bool LinkShapes::draws_fields() { return says(effect_.per_field, "the rate of the output"); }
bool LinkShapes::crops() { return says(effect_.crops, "the shape of the output's pixels"); }
bool LinkShapes::swaps_sides() { return orientation()[0] == 0; }

bool LinkShapes::only_moves_samples(const Shape& output) {
    const Shape moved = oriented_input();
    const Traits::Subsampling subsampling = traits_of(input()->format).subsampling;
    const auto is_interlaced = [](const Shape& shape) { return shape.tags.scan != Scan::Progressive; };
    return same_size(moved, output) && traits_of(moved.format).subsampling == subsampling &&
           traits_of(output.format).subsampling == subsampling &&
           (subsampling == Traits::None ||
            (moved.tags.siting == output.tags.siting && is_interlaced(moved) == is_interlaced(output)));
}

Shape LinkShapes::fitted(uint32_t texture, const Shape& output) {
    return resized(effect_.extents[texture], output, scope_of(output, output), effect_.module.textures[texture].name);
}

void LinkShapes::size_targets(const Shape& output) {
    const auto& passes = effect_.passes;
    const bool sizes_output = std::any_of(passes.begin(), passes.end(), [](const CompiledPass& pass) {
        return pass.kind == CompiledPass::DrawsOutput && pass.extent;
    });
    const int64_t frame = std::max(sizes_output ? 0 : area(output), input() ? area(*input()) : 0);
    const int64_t allowed = std::max(most_target_pixels, most_target_frames * frame);
    int64_t pixels = 0;
    for (uint32_t n = 0; n < textures_.size(); ++n) {
        const BindingLayout::Texture& use = effect_.layout.textures[n];
        const std::string& name = effect_.module.textures[n].name;
        // Its mipmaps, with their atlas, are about as large as a texture.
        const auto count = [&](int copies) {
            if ((pixels += area(*textures_[n]) * (copies + (effect_.module.textures[n].levels != 1 ? 1 : 0))) > allowed)
                fail(Error::Cause::Shader, "with '{}', the targets together pass the limit of {} pixels", name,
                     allowed);
        };
        if (use.role != Role::Target && use.role != Role::Counters) {
            if (textures_[n]) count(use.is_fitted && use.role == Role::Extra ? 1 : 0);
            continue;
        }
        const Shape base = use.role == Role::Counters ? Shape{output.width, 0, words}
                                                      : drawable({output.width, output.height, use.format});
        // Its size may depend on those before it.
        textures_[n] = use.reduce           ? Shape{1, 1, Format::GbrapF32}
                       : effect_.extents[n] ? resized(effect_.extents[n], base, scope_of(output, output), name)
                                            : base;
        const bool needs_two =
            std::any_of(passes.begin(), passes.end(), [&](const CompiledPass& pass) { return pass.draws_over(n); });
        count(needs_two ? 2 : 1);
    }
}

Shape LinkShapes::target_of(const CompiledPass& pass, const Shape& output) {
    const bool reduces = effect_.reduces(pass);
    for (const uint32_t n : pass.targets)
        if (!same_size(*textures_[n], *textures_[pass.targets[0]]))
            fail(Error::Cause::Shader, "'{}' and '{}' are targets of one pass, so they must have one size",
                 effect_.module.textures[pass.targets[0]].name, effect_.module.textures[n].name);
    if (pass.kind == CompiledPass::DrawsTexture && !reduces) return *textures_[pass.targets[0]];
    if (pass.kind != CompiledPass::OnlyCounts && !reduces) return output;
    const Shape& base = input() ? *input() : output;
    return resized(pass.extent, {base.width, base.height, reduces ? Format::GbrapF32 : Format::Rgba},
                   scope_of(output, output), reduces ? "the reducing pass" : "the counting pass");
}

/// Tables, and pictures that the caller adds, may be read anywhere.
bool LinkShapes::is_pointwise(const Shape& output) {
    using namespace ir;
    if (!input() || !same_size(*input(), output)) return false;
    const auto comes_from_input = [&](uint32_t texture) {
        const Role role = effect_.layout.textures[texture].role;
        return role == Role::Target ? same_size(*textures_[texture], output) : role != Role::Extra;
    };
    for (const CompiledPass& pass : effect_.passes) {
        if (pass.kind == CompiledPass::OnlyCounts) continue;
        const Program& code = pass.code->scalar();
        Rewriter out(code, {});
        std::vector<Value> distances;
        for (const Value v : code.values()) {
            const Inst read = out[out.copy(v)];
            if (read.reads_mipmap() && comes_from_input(read.read().texture)) return false;
            for (uint32_t axis = 0; axis < 2 && read.kind == Kind::Texel && comes_from_input(read.read().texture);
                 ++axis) {
                const Term own(out, out.emit(axis == 0 ? Op::X : Op::Y));
                const Term coordinate(out, read.args[axis]);
                const Term size(out, out.leaf(Op::Uniform, Kind::Float, semantics::target_size_offset + axis));
                const Term distance = read.op == Op::Fetch
                                          ? coordinate - own
                                          : round_to_int((coordinate - centre_of(own, size)) * size * 64.0F);
                distances.push_back(distance.value());
            }
        }
        if (distances.empty()) continue;
        if (!same_size(target_of(pass, output), output)) return false;
        const Stage stage{.names = {}, .domain = domain_of(output), .scopes = {scope_of(output, output)}};
        const std::vector<bool> answers = oracle_.are_zero(out.program(), distances, stage);
        if (std::find(answers.begin(), answers.end(), false) != answers.end()) return false;
    }
    return true;
}

PlaneGeometry geometry_of(const Shape& input, const Shape& output, int plane, bool crops) {
    const std::array zoom{1.0 * output.width / input.width, 1.0 * output.height / input.height};
    PlaneGeometry geometry;
    for (size_t axis = 0; axis < 2; ++axis) {
        // Where the plane's coordinates 0 and 1 lie in those of the whole picture.
        const auto extent_in = [&](const Shape& shape) {
            const FormatInfo& format = info(shape.format);
            const size_t component = format.widest_in(plane);
            const int shift = format.shift(component, axis);
            const double pixels = axis == 0 ? shape.width : shape.height;
            const double start = 0.5 * shift * site_along(shape.tags.siting, axis) / pixels;
            return std::pair(start, (format.samples(shape, component, axis) << shift) / pixels);
        };
        const auto [input_start, input_length] = extent_in(input);
        const auto [output_start, output_length] = extent_in(output);
        geometry.scale[axis] = 1.0 / (1 << info(input.format).shift(info(input.format).widest_in(plane), axis));
        const double shown = crops ? zoom[axis] / std::ranges::max(zoom) : 1;
        geometry.map[axis] = shown * output_length / input_length;
        geometry.map[axis + 2] = ((1 - shown) / 2 + shown * output_start - input_start) / input_length;
    }
    return geometry;
}

std::optional<Shape> input_of(const Chain& chain, Oracle& oracle) {
    const std::optional<Picture> input = oracle.given({0, chain.links[0]->input});
    return input ? std::optional(input->shape) : std::nullopt;
}

std::optional<std::vector<Shape>> infer_shapes(const Chain& chain, OutputSize size, Oracle& oracle) {
    const size_t last = chain.links.size() - 1;
    const bool has_scaler = std::any_of(chain.links.begin(), chain.links.end() - 1,
                                        [](const auto& link) { return link->reflection.scales; });
    if (size && !has_scaler && input_of(chain, oracle)) return propagate(chain, {last, size}, oracle);

    auto natural = propagate(chain, {last, std::nullopt}, oracle);
    if (!size || (natural && std::pair(natural->back().width, natural->back().height) == size)) return natural;
    if (!natural) natural = propagate(chain, {last, size}, oracle);
    return propagate(chain, hand_back(chain, *size, *natural, oracle), oracle);
}

std::vector<Shape> infer_shapes(const Chain& chain, const Shape& output, Oracle& oracle) {
    // What a single shader would like does not matter, and need not even be possible.
    if (chain.links.size() == 1) return {output};
    std::vector<Shape> shapes = infer_shapes(chain, std::pair(output.width, output.height), oracle).value();
    shapes.back() = output;
    return shapes;
}

bool is_pointwise(const Chain& chain, std::span<const Shape> shapes, Oracle& oracle) {
    for (uint32_t n = 0; n < shapes.size(); ++n) {
        LinkShapes link(chain, n, n == 0 ? input_of(chain, oracle) : shapes[n - 1], oracle);
        within_link(chain, n, [&] { link.size_targets(shapes[n]); });
        if (!link.is_pointwise(shapes[n])) return false;
    }
    return true;
}

bool keeps_chroma_samples(const Chain& chain, std::span<const Shape> shapes, Oracle& oracle) {
    const auto subsampling = [](const Shape& shape) { return traits_of(shape.format).subsampling; };
    const std::optional<Shape> input = input_of(chain, oracle);
    if (!input || subsampling(shapes.back()) == Traits::None || subsampling(*input) != subsampling(shapes.back()))
        return false;
    Siting siting = input->tags.siting;
    for (uint32_t n = 0; n < shapes.size(); ++n) {
        const Effect& effect = *chain.links[n];
        LinkShapes link(chain, n, n == 0 ? input : shapes[n - 1], oracle);
        const bool turns_planes = effect.orientation && n + 1 < shapes.size() && subsampling(shapes[n]) != Traits::None;
        const bool keeps_them = within_link(chain, n, [&] {
            link.size_targets(shapes[n]);
            return effect.layout.shifts ? same_size(link.natural_output().value(), shapes[n])
                   : turns_planes       ? link.only_moves_samples(shapes[n])
                                        : link.is_pointwise(shapes[n]);
        });
        if (!keeps_them) return false;
        if (turns_planes) siting = shapes[n].tags.siting;
    }
    return siting == shapes.back().tags.siting;
}

std::optional<uint32_t> link_per_field(const Chain& chain, Oracle& oracle) {
    std::optional<uint32_t> found;
    for (uint32_t n = 0; n < chain.links.size(); ++n) {
        if (!chain.links[n]->per_field) continue;
        if (!within_link(chain, n,
                         [&] { return LinkShapes(chain, n, input_of(chain, oracle), oracle).draws_fields(); }))
            continue;
        if (found)
            reject("only one link can draw a frame for each field, not both {} and {}", chain.title_of(*found),
                   chain.title_of(n));
        found = n;
    }
    return found;
}

}  // namespace shd::graph
