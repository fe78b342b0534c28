#include "shdc/chain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <random>

#include "media/failure.h"

namespace shd::command {
namespace {

Image every_colour() {
    constexpr int levels = 64;
    Image cube({512, 512});
    std::byte* next = cube.bytes().data();
    for (int n = 0; n < levels * levels * levels; ++n)
        for (const int level : {n % levels, n / levels % levels, n / levels / levels, levels - 1})
            *next++ = static_cast<std::byte>(level * 255 / (levels - 1));
    return cube;
}

/// The pixel aspect with which `before`, scaled to the size of `after`, has the same shape on screen.
std::array<int, 2> scaled_pixel_aspect(const Shape& before, const Shape& after) {
    if (before.width == after.width && before.height == after.height) return before.tags.pixel_aspect;
    const auto [across, down] = before.tags.pixel_aspect;
    const double aspect = 1.0 * across * before.width * after.height / down / before.height / after.width;
    // A side that was rounded to an even number is no reason for odd pixels.
    const auto fits = [&](double usual) {
        return std::fabs(aspect / usual - 1) * std::min(after.width, after.height) <= 1.01;
    };
    if (fits(1)) return {1, 1};
    if (fits(1.0 * across / down)) return before.tags.pixel_aspect;
    return media::Resolution{.across = 1, .down = aspect}.pixel_aspect();
}

}  // namespace

Chain::Chain(const Request& request, std::span<const Script> scripts, std::span<const Shader> shaders,
             media::Ratio rate)
    : request_(request), scripts_(scripts), rate_(rate) {
    if (request.run.backend == Backend::Auto && best_backend() == Backend::Interpreter)
        media::tell("warning",
                    "the system refuses executable memory, so the shader runs on the much slower interpreter");
    for (const auto& [name, value] : request.parameters) assignments_.push_back({name, value});
    for (const auto& [name, path] : request.textures) add_texture(name, path);
    for (size_t n = 0; n < shaders.size(); ++n) complete_textures(scripts[n], shaders[n].reflection());
    for (size_t n = 0; n < shaders.size(); ++n)
        links_.push_back({shaders[n], bind(n, shaders[n]), Resident(request.run)});
    for (const Assignment& assignment : assignments_)
        if (!assignment.is_taken) throw media::Misuse("{}", fmt::join(assignment.refusals, ". "));
}

void Chain::add_texture(const std::string& name, const std::string& path) {
    Assignment& texture = assignments_.emplace_back(Assignment{name, "", media::open_source(path, {})});
    if (!texture.source->stream.has_times()) texture.source->stream.tick = rate_.inverse();
    texture.source->read(texture.frame);
    texture.picture = texture.resident.emplace(request_.run).receive(texture.frame.view);
    texture.has_next = texture.source->read(texture.next);
}

/// Loads the pictures that a shader suggests for textures that the request leaves unset.
void Chain::complete_textures(const Script& script, const Reflection& shader) {
    for (const Texture& texture : shader.textures) {
        if (script.is_given(texture, request_)) continue;
        if (const auto path = script.files.find_picture(texture)) add_texture(script.name + "." + texture.name, *path);
        else if (texture.is_optional && shader.host != Host::Native)
            media::tell("warning", "{0} reads the texture '{1}', which is transparent black without -t {1}=FILE",
                        script.options.name, texture.name);
    }
}

std::optional<std::string_view> Chain::name_within(size_t link, const Assignment& assignment) const {
    const std::string_view name = assignment.name;
    const auto is_for = [&](const Script& script) { return name.starts_with(script.name + "."); };
    if (is_for(scripts_[link])) return name.substr(scripts_[link].name.size() + 1);
    return std::any_of(scripts_.begin(), scripts_.end(), is_for) ? std::nullopt : std::optional(name);
}

void Chain::assign(Assignment& assignment, size_t link, Bindings& bindings) {
    const std::optional<std::string_view> name = name_within(link, assignment);
    if (!name) return;
    const Result<> result =
        assignment.source ? bindings.set_texture(*name, assignment.picture) : bindings.set(*name, assignment.text);
    if (result) {
        assignment.is_taken = true;
        return;
    }
    const std::string refusal = fmt::format("{}: {}", scripts_[link].name, result.error().message);
    if (result.error().cause != Error::Cause::UnknownName) throw media::Misuse("{}", refusal);
    if (!assignment.is_taken) assignment.refusals.push_back(refusal);
}

Bindings Chain::bind(size_t link, const Shader& shader) {
    Bindings bindings(shader);
    for (Assignment& assignment : assignments_) assign(assignment, link, bindings);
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
        if (!is_new) continue;
        texture.picture = texture.resident->receive(texture.frame.view);
        for (size_t n = 0; n < links_.size(); ++n) assign(texture, n, links_[n].bindings);
    }
}

/// A single frame has no course to run, and shows the shader's default.
void Chain::set_length(std::optional<int64_t> frames) {
    length_ = frames.value_or(std::max<int64_t>(std::llround(rate_.times(1)), 2));
    for (size_t n = 0; n < links_.size() && length_ > 1; ++n) {
        for (const Parameter& parameter : links_[n].shader.reflection().parameters) {
            const auto sets_it = [&](const Assignment& given) { return name_within(n, given) == parameter.name; };
            if (!parameter.is_progress || std::any_of(assignments_.begin(), assignments_.end(), sets_it)) continue;
            progress_.emplace_back(n, &parameter);
            if (!frames)
                media::tell("note",
                            "the input does not say its length, so {} takes a second; --frames :N says how long",
                            parameter.name);
        }
    }
}

void Chain::set_progress(double progress) {
    for (const auto& [link, parameter] : progress_) take(links_[link].bindings.set(*parameter, progress));
}

/// To an MPC shader alpha is a spare channel, which the next one reads as it was left.
bool Chain::hands_on_alpha(size_t link) const {
    const auto is_mpc = [&](size_t n) { return n < links_.size() && links_[n].shader.reflection().host == Host::Mpc; };
    return is_mpc(link) && is_mpc(link + 1);
}

/// Between shaders the pixels are floats, so nothing is rounded or clamped. One that works by plane keeps its planes.
Shape Chain::connect(const std::optional<ImageView>& input) {
    input_ = input ? std::optional(input->shape) : std::nullopt;
    std::optional<ImageView> source = input;
    Shape shape = input_.value_or(Shape{});
    std::optional<ImageView> with_real_alpha;
    for (size_t n = 0; n < links_.size(); ++n) {
        Link& link = links_[n];
        if (source) take(link.bindings.set_input(*source));
        link.alpha = request_.run.alpha;
        if (n == 0 || !hands_on_alpha(n - 1)) with_real_alpha = source;
        else if (with_real_alpha) take(link.bindings.set_texture("shd_alpha", *with_real_alpha));
        else if (link.alpha != Alpha::Shader) link.alpha = Alpha::Opaque;
        if (hands_on_alpha(n)) link.alpha = Alpha::Shader;
        const bool is_last = &link == &links_.back();
        const Result<Shape> own = link.shader.output_shape(link.bindings);
        if (!own && !source && !request_.size)
            throw media::Misuse("name an input with -i, or give the output a --size");
        const Format so_far = shape.format;
        if (own || source) shape = take(own);
        if (source && shape.format == source->shape.format) shape.format = so_far;
        const bool only_scales = link.shader.reflection().scales;
        const Shape unscaled = only_scales && source ? source->shape : shape;
        if (request_.size && (is_last || !source)) std::tie(shape.width, shape.height) = *request_.size;
        // Another shader may use its size for anything, so it leaves square pixels square.
        if (source && (only_scales || !media::has_square_pixels(unscaled)))
            shape.tags.pixel_aspect = scaled_pixel_aspect(unscaled, shape);
        if (is_last) break;
        Shape between = shape;
        if (link.shader.reflection().space != Space::Planes || !source) between.format = Format::GbrapF32;
        else between.format = own->format;
        source = link.result.reshape(between);
    }
    return shape;
}

/// A single shader decides this itself, but one in a chain cannot see both ends.
bool Chain::repeats_chroma(const Shape& output) {
    const Traits::Subsampling subsampling = traits_of(output.format).subsampling;
    if (links_.size() == 1 || !input_ || subsampling == Traits::None ||
        traits_of(input_->format).subsampling != subsampling || input_->tags.siting != output.tags.siting)
        return false;
    return std::all_of(links_.begin(), links_.end(), [&](Link& link) {
        return take(link.shader.is_pointwise(link.bindings, &link == &links_.back() ? output : link.result.shape()));
    });
}

void Chain::draw(int64_t frame, double seconds, const MutableImageView& output) {
    for (Link& link : links_) link.bindings.set_time(frame, seconds);
    RunOptions options = request_.run;
    if (!options.chroma && repeats_chroma(output.shape)) options.chroma = Filter::Point;
    for (Link& link : links_) {
        options.alpha = link.alpha;
        take(link.shader.run(link.bindings, &link == &links_.back() ? output : link.result.view(), options));
    }
}

void Chain::run(int64_t frame, double seconds, const MutableImageView& output) {
    advance_textures(seconds);
    if (length_ > 1)
        set_progress(
            std::min(static_cast<double>(frame - request_.first_frame) / static_cast<double>(length_ - 1), 1.0));
    draw(frame, seconds, output);
}

bool Chain::makes_transparency(const std::optional<ImageView>& input) {
    const auto computes_alpha = [](const Link& link) {
        return link.shader.reflection().computes_alpha && link.shader.reflection().space != Space::Planes;
    };
    const bool may_compute =
        request_.run.alpha == Alpha::Shader ||
        (request_.run.alpha == Alpha::Auto && std::any_of(links_.begin(), links_.end(), computes_alpha));
    if (!may_compute && !(input && traits_of(input->shape.format).has_alpha)) return false;

    const auto shows_through = [&](const std::optional<ImageView>& picture, int64_t frame) {
        const Shape shape = connect(picture);
        Image result({shape.width, shape.height});
        set_progress(0.5);
        draw(frame, rate_.inverse().times(frame), result.view());
        // The trial must leave no history.
        for (size_t n = 0; n < links_.size(); ++n) links_[n].bindings = bind(n, links_[n].shader);
        for (size_t at = 3; at < result.bytes().size(); at += 4)
            if (result.bytes()[at] != std::byte{255}) return true;
        return false;
    };
    if (shows_through(input, 0)) return true;
    if (!may_compute) return false;
    constexpr int64_t later_frame = 37;
    const Image colours = every_colour();
    return shows_through(input ? std::optional(colours.view()) : std::nullopt, later_frame);
}

std::vector<Shader> compile_and_report(std::span<const Script> scripts) {
    std::vector<Shader> shaders;
    for (const Script& script : scripts) shaders.push_back(script.compile_and_report());
    return shaders;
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
    return frame;
}

Shape requested_shape(const Request& request, Shape natural) {
    natural.format = request.out.format.value_or(natural.format);
    natural.tags.matrix = request.out_matrix.value_or(natural.tags.matrix);
    if (request.out_range) natural.tags.range = request.out_range;
    return natural;
}

}  // namespace shd::command
