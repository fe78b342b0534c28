#include "shdc/chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "media/failure.h"
#include "media/files.h"
#include "media/pictures.h"

namespace shd::command {
namespace {

void take_assignment(const Result<>& result) {
    if (!result) throw media::Misuse("{}", result.error().message);
}

/// Whoever gives one name two values, where several links have it, most likely meant one for each.
void check_repeats(std::string_view option, const Request::Assignments& given, std::span<const Script> scripts,
                   std::span<const Shader> links) {
    for (auto first = given.begin(); first != given.end(); ++first) {
        const auto second = std::find_if(first, given.end(), [&](const auto& other) {
            return other.first == first->first && other.second != first->second;
        });
        std::vector<size_t> takers;
        std::string_view own;
        for (size_t n = 0; n < links.size() && second != given.end(); ++n) {
            const std::optional<std::string_view> name = name_within(scripts, n, first->first);
            if (!name || !has_name(links[n], *name)) continue;
            takers.push_back(n);
            own = *name;
        }
        if (takers.size() < 2) continue;
        const auto form = [&](size_t link, const std::string& value) {
            return scripts[link].options.is_snippet ? fmt::format("{} {}={}", option, name_in_link(link, own), value)
                                                    : fmt::format("{}:{}={}", scripts[link].options.name, own, value);
        };
        throw media::Misuse("{} {} has two values, but it goes to every link that has it; give each its own, as in "
                            "'{} ... {}'",
                            option, first->first, form(takers[0], first->second), form(takers[1], second->second));
    }
}

/// A view for questions that depend only on its format.
ImageView without_unused_alpha(ImageView picture) {
    if (traits_of(picture.shape.format).has_alpha && !media::shows_through(picture))
        picture.shape.format = Format::Rgb24;
    return picture;
}

}  // namespace

Chain::Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> links, media::Ratio rate)
    : request_(request),
      scripts_(scripts),
      links_(links.begin(), links.end()),
      shader_(take(chain(links))),
      bindings_(shader_),
      rate_(rate) {
    if (request.run.backend == Backend::Auto && best_backend() == Backend::Interpreter)
        media::tell("warning",
                    "the system refuses executable memory, so the shader runs on the much slower interpreter");
    check_repeats("-p", request.parameters, scripts, links);
    check_repeats("-t", request.textures, scripts, links);
    for (const auto& [name, value] : request.parameters) assignments_.push_back({name, value});
    for (const auto& [name, path] : request.textures) add_texture(name, path);
    for (size_t n = 0; n < links.size(); ++n) {
        add_settings(n, links[n]);
        complete_textures(n, links[n].reflection());
    }
    bindings_ = bind(shader_);
}

Chain::Chain(const Request& request, const Chain& model, media::Ratio rate)
    : request_(request),
      scripts_(model.scripts_),
      links_(model.links_),
      shader_(model.shader_),
      bindings_(shader_),
      rate_(rate) {
    for (const Assignment& each : model.assignments_) {
        if (each.has_next) add_source(each.name, each.text, media::open_source(each.text, {}));
        else
            assignments_.push_back({.name = each.name,
                                    .text = each.text,
                                    .source = each.source,
                                    .frame = {each.frame.view},
                                    .picture = each.picture});
    }
    bindings_ = bind(shader_);
}

void Chain::add_texture(const std::string& name, const std::string& path) {
    for (size_t n = 0; n < links_.size() && media::extension_of(path) == ".cube"; ++n)
        for (const Texture& texture : links_[n].reflection().textures)
            if (name_within(scripts_, n, name) == texture.name &&
                media::is_picture_extension(media::extension_of(texture.default_file)))
                throw media::Misuse("'{}' takes a picture that is laid out like {}; the library's lut applies a .cube",
                                    texture.name, texture.default_file);
    add_source(name, path, media::open_source(path, {}));
    const std::shared_ptr<const Image> shaper = assignments_.back().frame.description.shaper;
    const std::string shaper_name = name + "_shaper";
    if (names_texture(shader_, shaper_name)) {
        // One pixel stands for none, and takes the place of any that a plainer name has given.
        media::Frame frame{.view = {}, .pixels = shaper ? *shaper : Image({1, 1})};
        frame.view = frame.pixels.view();
        add_source(shaper_name, path, media::still(std::move(frame)));
    } else if (shaper && names_texture(shader_, name)) {
        throw media::Misuse("{} has a 1D table or a domain, for which the shader needs a texture '{}', as lut has",
                            path, shaper_name);
    }
}

void Chain::add_source(const std::string& name, const std::string& path, std::unique_ptr<media::Source> source) {
    Assignment& texture = assignments_.emplace_back(Assignment{name, path, std::move(source)});
    if (!texture.source->stream.has_times()) texture.source->stream.tick = rate_.inverse();
    texture.source->read(texture.frame);
    texture.picture = texture.resident.emplace(request_.run).receive(texture.frame.view);
    texture.has_next = texture.source->read(texture.next);
}

void Chain::add_settings(size_t link, const Shader& shader) {
    for (const auto& [name, value] : scripts_[link].settings) {
        if (names_texture(shader, name)) add_texture(name_in_link(link, name), value);
        else assignments_.push_back({name_in_link(link, name), value});
    }
}

bool Chain::is_assigned(size_t link, std::string_view name) const {
    return std::ranges::any_of(assignments_,
                               [&](const Assignment& each) { return name_within(scripts_, link, each.name) == name; });
}

/// Loads the pictures that a shader suggests for textures that the request leaves unset.
void Chain::complete_textures(size_t link, const Reflection& shader) {
    const Script& script = scripts_[link];
    for (const Texture& texture : shader.textures) {
        if (is_assigned(link, texture.name)) continue;
        if (const auto path = script.files.find_picture(texture)) add_texture(name_in_link(link, texture.name), *path);
        else if (shader.host == Host::ReShade && texture.name == "depth" && texture.is_optional)
            media::tell("note", "{} reads a game's depth, which is flat without -t depth=FILE", script.options.name);
        else if (texture.is_optional && !texture.default_file.empty())
            media::tell(
                "warning",
                "{0} names the picture {2}, which was not found, so '{1}' is transparent black without -t {1}=FILE",
                script.options.name, texture.name, texture.default_file);
        else if (texture.is_optional && shader.host != Host::Native)
            media::tell("warning", "{0} reads the texture '{1}', which is transparent black without -t {1}=FILE",
                        script.options.name, texture.name);
    }
}

Bindings Chain::bind(const Shader& shader) const {
    Bindings bindings(shader);
    if (alignment_) take(bindings.set("shd_alignment", *alignment_));
    for (const Assignment& each : assignments_)
        take_assignment(each.source ? bindings.set_texture(each.name, each.picture)
                                    : bindings.set(each.name, each.text));
    return bindings;
}

/// Each shows the frame that is due, and holds its last one.
void Chain::advance_textures(double seconds) {
    constexpr double rounding_of_times = 0.001;
    for (Assignment& texture : assignments_) {
        bool is_new = false;
        while (texture.has_next &&
               texture.source->stream.tick.times(texture.next.time) <= seconds + rounding_of_times) {
            std::swap(texture.frame, texture.next);
            texture.has_next = texture.source->read(texture.next);
            is_new = true;
        }
        const media::Frame& shown = texture.frame;
        if (request_.report && shown.number > 0 && !texture.has_next &&
            texture.source->stream.tick.times(shown.time + shown.duration) <= seconds + rounding_of_times)
            media::tell("warning", "{} ends before the input, so the rest of the report is against its last frame",
                        texture.text);
        if (is_new) texture.picture = texture.resident->receive(texture.frame.view);
        // Even an old frame is set again, since it may have to win over a new one of a plainer name.
        if (texture.source) take(bindings_.set_texture(texture.name, texture.picture));
    }
}

/// A single frame has no course to run, and shows the shader's default.
void Chain::set_length(std::optional<int64_t> frames) {
    length_ = frames.value_or(std::max<int64_t>(std::llround(rate_.times(1)), 2));
    for (size_t n = 0; n < links_.size() && length_ > 1; ++n) {
        for (const Parameter& parameter : links_[n].reflection().parameters) {
            if (!parameter.is_progress || is_assigned(n, parameter.name)) continue;
            progress_.push_back(name_in_link(n, parameter.name));
            if (!frames)
                media::tell("note",
                            "the input does not say its length, so {} takes a second; --frames :N says how long",
                            parameter.name);
        }
    }
}

bool Chain::reads_duration() const {
    const auto reads_it = [](const Assignment& each) {
        return !each.source && each.text.find("shd_duration") != std::string::npos;
    };
    return shader_.reflection().reads_duration || std::ranges::any_of(assignments_, reads_it);
}

/// Only linear space converts a texture. One that has a place for a shaper is a LUT, and no picture.
void Chain::warn_of_mixed_ranges(const Shape& input, const Shape& output) const {
    const auto is_hdr = [](const Shape& shape) {
        return shape.tags.colours.transfer == Transfer::Pq || shape.tags.colours.transfer == Transfer::Hlg;
    };
    const auto is_linear = [](const Shader& link) { return link.reflection().space == Space::Linear; };
    for (const Assignment& each : assignments_)
        if (each.source && is_hdr(each.picture.shape) != is_hdr(input) && is_hdr(input) == is_hdr(output) &&
            std::ranges::none_of(links_, is_linear) && !each.name.ends_with("_shaper") &&
            !names_texture(shader_, each.name + "_shaper"))
            media::tell("warning",
                        "only one of {} and the input is HDR, and their codes are mixed as they are; --space linear "
                        "converts them",
                        each.text);
}

/// Those of the first compilation have been shown.
void Chain::warn_of_occasion(const Shape& output) {
    if (std::ranges::none_of(links_, [](const Shader& link) { return link.reflection().host == Host::Mpv; })) return;
    for (const Diagnostic& each : take(shader_.warnings(bindings_, output)))
        if (std::ranges::count(shader_.reflection().warnings, each.text, &Diagnostic::text) == 0)
            media::tell("warning", "{}:{}: {}", each.file, each.line, each.message);
}

bool Chain::mixes_fields() const {
    const auto scales = [](const Shader& link) { return link.reflection().scales; };
    const bool last_link_scales = request_.size && std::ranges::none_of(links_, scales);
    return !(last_link_scales ? links_.back() : shader_).reflection().heeds_fields;
}

int Chain::fields() { return take(shader_.draws_fields(bindings_)) ? 2 : 1; }

Shape Chain::connect(const std::optional<ImageView>& input, const std::optional<ImageView>& next) {
    if (input) take(bindings_.set_input(*input));
    if (next) take(bindings_.set_next_input(*next));
    if (input && !is_assigned(0, "shd_alignment"))
        take(bindings_.set("shd_alignment", *(alignment_ = alignment_for(request_.out, input->shape))));
    Result<Shape> shape = shader_.output_shape(bindings_, request_.size);
    if (!shape && !input && !request_.size && shape.error().cause == Error::Cause::Argument)
        throw media::Misuse("name an input with -i, or give the output a --size");
    if (shape && input) warn_of_mixed_ranges(input->shape, *shape);
    if (shape && std::exchange(latest_shape_, *shape) != *shape) warn_of_occasion(*shape);
    return take(std::move(shape));
}

void Chain::run(int64_t frame, double seconds, const MutableImageView& output, const RunOptions& options) {
    advance_textures(seconds);
    for (const std::string& name : progress_)
        take(bindings_.set(name, std::min(static_cast<double>(frame - request_.first_frame * fields()) /
                                              static_cast<double>(length_ - 1),
                                          1.0)));
    bindings_.set_time(frame, seconds);
    take(shader_.run(bindings_, output, options));
}

bool Chain::is_opaque(const std::optional<ImageView>& input, bool trusts_look) const {
    Bindings bindings = bind(shader_);
    for (const Assignment& each : assignments_)
        if (each.source && !each.source->stream.has_alpha && (trusts_look || !each.has_next))
            take(bindings.set_texture(each.name, without_unused_alpha(each.frame.view)));
    if (input) take(bindings.set_input(trusts_look ? without_unused_alpha(*input) : *input));
    return take(shader_.is_opaque(bindings, take(shader_.output_shape(bindings, request_.size)), request_.run));
}

std::string name_in_link(size_t link, std::string_view name) { return fmt::format("{}.{}", link + 1, name); }

int alignment_for(const media::OutputOptions& output, const Shape& input) {
    const Format usual = media::is_picture_file(output) ? Format::Rgba
                         : media::is_video_file(output) ? media::as_yuv(input.format)
                                                        : input.format;
    return traits_of(output.format.value_or(usual)).subsampling != Traits::None ? 2 : 1;
}

/// The frames are long, so that what adapts by the second is done as soon as what adapts by the frame.
void settle(const Shader& shader, Bindings& bindings, const MutableImageView& output, const RunOptions& options) {
    constexpr double seconds_each = 0.1;
    for (int n = 1; n <= frames_to_settle; ++n) {
        bindings.set_time(n, n * seconds_each);
        take(shader.run(bindings, output, options));
    }
}

bool reads_next_frame(const Shader& shader) {
    return std::ranges::count(shader.reflection().textures, Texture::Role::NextInput, &Texture::role) > 0;
}

bool names_texture(const Shader& shader, std::string_view name) {
    const Image pixel({1, 1});
    return static_cast<bool>(Bindings(shader).set_texture(name, pixel.view()));
}

bool has_name(const Shader& shader, std::string_view name) {
    return Bindings(shader).get(name) || names_texture(shader, name);
}

Image converted(const ImageView& picture, Format format) {
    const Shader copy = take(compile("pixel", {.is_snippet = true}));
    Bindings bindings(copy);
    take(bindings.set_input(picture));
    Image result({picture.shape.width, picture.shape.height, format});
    take(copy.run(bindings, result.view(), {.threads = 1}));
    return result;
}

media::Frame sample_input(const Request& request) {
    media::Frame frame;
    if (request.input) {
        media::open_source(*request.input, request.in)->read(frame);
        return frame;
    }
    const auto [width, height] = request.in.size.value_or(request.size.value_or(std::pair(1920, 1080)));
    Image noise({width, height});
    std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same frame each time
    for (std::byte& byte : noise.bytes()) byte = static_cast<std::byte>(random() >> 8);
    frame.pixels = converted(noise.view(), request.in.format.value_or(Format::Rgba));
    frame.view = frame.pixels.view();
    frame.view.shape.tags.colours = request.in.colours;
    frame.view.shape.tags.scan = request.in.scan.value_or(Scan::Progressive);
    return frame;
}

Shape requested_shape(const Request& request, Shape natural) {
    natural.format = request.out.format.value_or(natural.format);
    ColourSpace& colours = natural.tags.colours;
    const auto [transfer, primaries, peak] = request.out_colours;
    if (transfer != Transfer::Unspecified) colours.transfer = transfer;
    if (primaries != Primaries::Unspecified) {
        colours.primaries = primaries;
        if ((primaries == Primaries::Bt2020) != (natural.tags.matrix == Matrix::Bt2020))
            natural.tags.matrix = primaries == Primaries::Bt2020 ? Matrix::Bt2020 : Matrix::Bt709;
    }
    natural.tags.matrix = request.out_matrix.value_or(natural.tags.matrix);
    if (request.out_range) natural.tags.range = request.out_range;
    return natural;
}

}  // namespace shd::command
