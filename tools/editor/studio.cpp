#include "editor/studio.h"

#include <cmath>

#include "media/stb.h"
#include "shdc/chain.h"

namespace shd::editor {
namespace {

using command::Json;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds longest_preview{10};
constexpr int64_t largest_preview = int64_t{1} << 26;

template <class Action> double milliseconds_of(Action action) {
    const Clock::time_point start = Clock::now();
    action();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void check_fits(const Shape& shape, std::string_view what) {
    if (int64_t{shape.width} * shape.height > largest_preview)
        throw media::Failure("{} is {}x{}, but the editor shows at most {} pixels", what, shape.width, shape.height,
                             largest_preview);
}

bool remembers(const Reflection& shader) {
    return std::any_of(shader.textures.begin(), shader.textures.end(), [](const Texture& texture) {
        return texture.role == Texture::Role::PreviousInput || texture.role == Texture::Role::PreviousOutput;
    });
}

/// One that lies in another file, or nowhere, has no line.
Json problem(const Diagnostic& diagnostic, const std::string& own_file) {
    Json json{{"severity", diagnostic.severity == Diagnostic::Severity::Error ? "error" : "warning"},
              {"message", diagnostic.message},
              {"line", diagnostic.line},
              {"column", diagnostic.column}};
    if (diagnostic.file != own_file && !diagnostic.file.empty()) json["file"] = diagnostic.file;
    return json;
}

/// As text, since JSON has no NaN.
Json pixel_at(const ImageView& picture, std::array<int, 2> at) {
    static const Shader pick =
        *compile("Texture2D picture; int2 at; float4 main() : COLOR { return picture.Load(int3(at, 0)); }");
    Bindings bindings(pick);
    *bindings.set_input(picture);
    *bindings.set("at", {static_cast<double>(at[0]), static_cast<double>(at[1])});
    std::array<float, 4> pixel{};
    *pick.run(bindings, MutableImageView::packed({1, 1, Format::RgbaF32}, pixel.data()));
    Json numbers;
    for (const float number : pixel)
        numbers.push_back(std::fabs(number) < 1000 ? fmt::format("{:.3f}", number) : fmt::format("{:.2g}", number));
    return numbers;
}

}  // namespace

Studio::Studio(const command::Request& request, Document& document, const std::string& input)
    : request_(request), document_(document), input_(input, request.in) {
    check_fits(input_.stream().shape, input);
    for (const auto& [name, path] : document.textures())
        textures_.emplace_back(name, Clip(path, media::InputOptions{}));
}

void Studio::set_picture(const std::string& texture, Clip picture) {
    check_fits(picture.stream().shape, picture.name());
    ++pictures_set_;
    floats_.reset();
    std::erase_if(textures_, [&](const auto& old) { return old.first == texture; });
    if (texture.empty()) input_ = std::move(picture);
    else textures_.emplace_back(texture, std::move(picture));
}

Shader Studio::compile(const std::string& text) {
    const std::string includes = document_.includes_revision();
    if (!compiled_ || compiled_->text != text || compiled_->includes_revision != includes) {
        if (compiled_ && compiled_->includes_revision != includes) suggested_.clear();
        std::optional<Document::Compiled> shaders;
        const double milliseconds = milliseconds_of([&] { shaders = document_.compile(text); });
        compiled_ = {text, includes, *shaders, milliseconds};
        floats_.reset();
    }
    return compiled_->shaders.whole;
}

/// Values and textures that the text no longer takes are passed over, since it is being typed.
Studio::Shot Studio::set_up(const Shader& shader, const Scene& scene) {
    Shot shot{shader, Bindings(shader)};
    for (const auto& [name, value] : scene.values) std::ignore = shot.bindings.set(name, value);
    // A shader that remembers needs the frame before, and that is cheapest to read first.
    if (remembers(shader.reflection())) input_.at(std::max<int64_t>(scene.frame - 1, 0));
    go_to(scene.frame, shot);
    shot.shape = *shader.output_shape(shot.bindings, request_.size);
    shot.shape = {shot.shape.width, shot.shape.height, Format::Rgba, {.matrix = shot.shape.tags.matrix}};
    check_fits(shot.shape, "the output");
    return shot;
}

void Studio::go_to(int64_t frame, Shot& shot) {
    const Clip::Frame input = shot.frames.emplace_back(input_.at(frame));
    *shot.bindings.set_input(input->view);
    if (command::reads_next_frame(shot.shader) && !input_.is_still())
        *shot.bindings.set_next_input(shot.frames.emplace_back(input_.at(frame + 1))->view);
    if (!input_.is_still()) shot.bindings.set_duration(input_.stream().duration().value_or(INFINITY));
    const double seconds = input_.stream().tick.times(input_.is_still() ? frame : input->time);
    shot.bindings.set_time(input_.is_still() ? frame : input->number, seconds);

    const auto bind = [&](const std::string& name, Clip& clip) {
        const media::Stream& stream = clip.stream();
        const int64_t due =
            !stream.has_times() ? frame : static_cast<int64_t>((seconds + 0.001) * stream.rate.times(1));
        const Clip::Frame shown = shot.frames.emplace_back(clip.at(due));
        if (shot.bindings.set_texture(name, shown->view)) shot.files[name] = clip.name();
        if (const auto& shaper = shown->description.shaper)
            std::ignore = shot.bindings.set_texture(name + "_shaper", shaper->view());
    };
    for (const Texture& texture : shot.shader.reflection().textures) {
        const auto names_it = [&](const auto& given) { return given.first == texture.name; };
        if (std::any_of(textures_.begin(), textures_.end(), names_it)) continue;
        if (const auto path = document_.find_picture(texture))
            bind(texture.name, suggested_.try_emplace(*path, *path, media::InputOptions{}).first->second);
    }
    for (auto& [name, clip] : textures_) bind(name, clip);
}

double Studio::draw(int64_t frame, Shot& shot, Image& target, const RunOptions& options) {
    const auto run = [&] { *shot.shader.run(shot.bindings, target.view(), options); };
    if (!input_.is_still()) frame = input_.at(frame)->number;
    if (frame > 0 && remembers(shot.shader.reflection())) {
        go_to(frame - 1, shot);
        run();
        go_to(frame, shot);
    }
    return milliseconds_of(run);
}

RunOptions Studio::limited(const std::stop_token& stop) const {
    RunOptions options = request_.run;
    options.stop = stop;
    options.deadline = Clock::now() + longest_preview;
    return options;
}

Json Studio::describe_input(int64_t frame) {
    const Clip::Frame shown = input_.at(frame);
    const media::Stream& stream = input_.stream();
    return {{"name", input_.name()},
            {"key", fmt::format("{}:{}", pictures_set_, shown->number)},
            {"width", shown->view.shape.width},
            {"height", shown->view.shape.height},
            {"frames", stream.frames ? Json(*stream.frames) : Json()},
            {"rate", stream.rate.times(1)}};
}

Studio::Preview Studio::preview(const Scene& scene, const std::stop_token& stop) {
    Preview preview{{{"textures", Json::object()}, {"problems", Json::array()}}};
    const auto add_remark = [&](std::string_view severity, const std::string& message) {
        preview.facts["problems"].push_back({{"severity", severity}, {"message", message}, {"line", 0}, {"column", 0}});
    };
    std::vector<Diagnostic> problems;
    std::string guess;
    try {
        const Shader shader = compile(scene.text);
        const Reflection& edited = compiled_->shaders.edited.reflection();
        problems = edited.warnings;
        preview.facts["shader"] = command::to_json(shader.reflection());
        if (!edited.host_evidence.empty())
            guess = fmt::format("running with --host {}, because {}", name_of(edited.host), edited.host_evidence);
        Shot shot = set_up(shader, scene);
        preview.facts["textures"] = shot.files;
        for (Json& parameter : preview.facts["shader"]["parameters"])
            for (const double number : *shot.bindings.get(parameter["name"].get<std::string>()))
                parameter["value"].push_back(command::number_json(number));

        const RunOptions options = limited(stop);
        const double preparing = milliseconds_of([&] { *shader.prepare(shot.bindings, shot.shape, options); });
        if (!std::exchange(compiled_->is_prepared, true)) compiled_->milliseconds += preparing;
        Image output(shot.shape);
        const double drawing = draw(scene.frame, shot, output, options);
        preview.output = std::make_shared<Image>(std::move(output));
        preview.facts["output"] = {
            {"width", shot.shape.width},
            {"height", shot.shape.height},
            {"backend", name_of(options.backend == Backend::Auto ? best_backend() : options.backend)},
            {"compile_ms", compiled_->milliseconds},
            {"frame_ms", drawing}};
    } catch (const Error& error) {
        if (error.cause == Error::Cause::Cancelled) throw;
        if (!error.diagnostics.empty()) problems = error.diagnostics;
        else if (error.cause != Error::Cause::Deadline) add_remark("error", error.message);
        else add_remark("error", fmt::format("the preview was stopped after {} seconds", longest_preview.count()));
    } catch (const media::Failure& failure) {
        add_remark("error", failure.what());
    }
    for (const Diagnostic& each : problems)
        preview.facts["problems"].push_back(problem(each, document_.script().options.name));
    preview.facts["input"] = describe_input(scene.frame);
    if (!input_.damage().empty()) add_remark("warning", input_.damage());
    if (!guess.empty()) add_remark("note", guess);
    return preview;
}

Image Studio::input(int64_t frame) { return command::converted(input_.at(frame)->view, Format::Rgba); }

Json Studio::probe(const Scene& scene, std::array<int, 2> in, std::array<int, 2> out, const std::stop_token& stop) {
    Shot shot = set_up(compile(scene.text), scene);
    if (!floats_ || floats_->first != scene) {
        floats_.reset();
        shot.shape.format = Format::RgbaF32;
        Image floats(shot.shape);
        draw(scene.frame, shot, floats, limited(stop));
        floats_ = {scene, std::move(floats)};
    }
    return {{"input", pixel_at(input_.at(scene.frame)->view, in)}, {"output", pixel_at(floats_->second.view(), out)}};
}

std::string Studio::listing(const Scene& scene, Stage stage) {
    Shot shot = set_up(compile(scene.text), scene);
    return *shot.shader.dump(stage, shot.bindings, shot.shape, request_.run);
}

std::string Studio::png(const Scene& scene) {
    Shot shot = set_up(compile(scene.text), scene);
    Image output(shot.shape);
    draw(scene.frame, shot, output, request_.run);
    return media::encode_with_stb(output.view(), ".png");
}

}  // namespace shd::editor
