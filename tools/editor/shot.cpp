#include "editor/shot.h"

#include <algorithm>
#include <cmath>

#include "shdc/chain.h"

namespace shd::editor {
namespace {

Shape as_shown(const Shape& natural, Format format) {
    return {natural.width, natural.height, format, {.matrix = natural.tags.matrix}};
}

}  // namespace

/// Values that the text no longer takes are passed over, since it is being typed.
Shot::Shot(const command::Request& request, const Document::Compiled& shaders, Pictures& pictures, const Scene& scene)
    : request_(request),
      shaders_(shaders),
      pictures_(pictures),
      scene_(scene),
      bindings_(shaders.whole),
      frame_(scene.frame) {
    Clip& input = pictures.input();
    input.at(first_frame());  // which is cheapest to read first
    const Clip::Frame shown = input.at(frame_);
    if (!input.is_still()) frame_ = shown->number;
    const bool is_video = input.stream().kind == media::Stream::Video && !input.is_still();
    *bindings_.set("shd_alignment", command::alignment_for({.path = is_video ? "a.mov" : "a.png"}, shown->view.shape));
    set_progress();
    for (const auto& [name, value] : scene.values)
        if (const Result<> taken = bindings_.set(name, value); !taken) refusals_[name] = taken.error().message;
}

void Shot::set_progress() {
    const int64_t last = pictures_.input().stream().frames.value_or(1) - 1;
    for (size_t n = 0; n < shaders_.links.size() && last > 0; ++n)
        for (const Parameter& parameter : shaders_.links[n].reflection().parameters)
            if (parameter.is_progress)
                *bindings_.set(command::name_in_link(n, parameter.name),
                               static_cast<double>(frame_) / static_cast<double>(last));
}

std::optional<std::string> Shot::refusal_of(const std::string& name) const {
    return refusals_.contains(name) ? std::optional(refusals_.at(name)) : std::nullopt;
}

bool Shot::settles() const { return shaders_.whole.reflection().needs_to_settle && pictures_.input().is_still(); }

/// Each link that looks at the frame before needs one more.
int64_t Shot::first_frame() const {
    const auto looks_back = [](const Shader& link) {
        const Reflection& shader = link.reflection();
        return shader.feeds_back ||
               std::ranges::count(shader.textures, Texture::Role::PreviousInput, &Texture::role) > 0;
    };
    return settles() ? frame_ : std::max<int64_t>(frame_ - std::ranges::count_if(shaders_.links, looks_back), 0);
}

bool Shot::lacks_history() const { return shaders_.whole.reflection().feeds_back && first_frame() > 0 && !settles(); }

void Shot::connect() {
    go_to(frame_);
    shape_ = *shaders_.whole.output_shape(bindings_, request_.size);
    check_fits(shape_, "the output");
}

void Shot::go_to(int64_t frame) {
    Clip& clip = pictures_.input();
    const Clip::Frame input = frames_.emplace_back(clip.at(frame));
    *bindings_.set_input(input->view);
    if (command::reads_next_frame(shaders_.whole) && !clip.is_still())
        *bindings_.set_next_input(frames_.emplace_back(clip.at(frame + 1))->view);
    const media::Stream& stream = clip.stream();
    if (!clip.is_still()) bindings_.set_duration(stream.duration().value_or(INFINITY));
    else bindings_.set_duration(stream.rate.inverse().times(frame_ + 1));
    const double seconds = stream.tick.times(clip.is_still() ? frame : input->time);
    bindings_.set_time(frame, seconds);
    for (size_t n = 0; n < shaders_.links.size(); ++n)
        for (const Texture& texture : shaders_.links[n].reflection().textures)
            if (Clip* const found = pictures_.find(n, texture))
                bind(command::name_in_link(n, texture.name), *found, frame, seconds);
}

/// A texture may have changed its role since it was given a picture.
void Shot::bind(const std::string& name, Clip& clip, int64_t frame, double seconds) {
    const media::Stream& stream = clip.stream();
    const int64_t due = !stream.has_times() ? frame : static_cast<int64_t>((seconds + 0.001) * stream.rate.times(1));
    const Clip::Frame shown = frames_.emplace_back(clip.at(due));
    if (!bindings_.set_texture(name, shown->view)) return;
    if (const auto& shaper = shown->description.shaper;
        shaper && !bindings_.set_texture(name + "_shaper", shaper->view()))
        throw media::Failure("{} has a 1D table or a domain, for which the shader needs a second texture, as lut has",
                             clip.name());
}

/// Few programs heed the pixel aspect of a picture, so there a new size is meant as a new shape.
std::array<int, 2> Shot::pixel_aspect() const {
    const media::Frame& input = *frames_.front();
    const bool is_square = media::has_square_pixels(input.view.shape) && input.description.stored;
    return is_square || !scene_.target.empty() ? std::array{1, 1} : shape_.tags.pixel_aspect;
}

bool Shot::is_opaque(const RunOptions& options) { return *shaders_.whole.is_opaque(bindings_, shape_, options); }

void Shot::prepare(const RunOptions& options) {
    *shaders_.whole.prepare(bindings_, as_shown(shape_, Format::Rgba), options);
}

std::string Shot::dump(Stage stage, const RunOptions& options) {
    return *shaders_.whole.dump(stage, bindings_, as_shown(shape_, Format::Rgba), options);
}

Image Shot::draw(Format format, const RunOptions& given) {
    Image output(as_shown(shape_, format));
    Capture capture{scene_.target};
    RunOptions options = given;
    if (!capture.target.empty()) options.capture = &capture;
    const auto run = [&] { *shaders_.whole.run(bindings_, output.view(), options); };
    if (settles()) command::settle(shaders_.whole, bindings_, output.view(), options);
    for (int64_t earlier = first_frame(); earlier < frame_; ++earlier) {
        go_to(earlier);
        run();
    }
    go_to(frame_);
    milliseconds_ = milliseconds_of(run);
    if (capture.target.empty()) return output;
    if (capture.picture.bytes().empty())
        throw media::Failure("with these values, nothing draws the target {}", capture.target);
    return command::converted(capture.picture.view(), format);
}

}  // namespace shd::editor
