#include "editor/studio.h"

#include <algorithm>
#include <cmath>

#include "media/stb.h"
#include "shdc/chain.h"

namespace shd::editor {
namespace {

constexpr std::chrono::seconds longest_preview{10};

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

Studio::Compiled& Studio::compile(const std::string& text) {
    const std::string includes = document_.includes_revision();
    const bool adds_lut = pictures_.adds_lut();
    if (!compiled_ || compiled_->text != text || compiled_->includes_revision != includes ||
        compiled_->adds_lut != adds_lut) {
        if (compiled_ && compiled_->includes_revision != includes) pictures_.refresh();
        std::optional<Document::Compiled> shaders;
        const double milliseconds = milliseconds_of([&] { shaders = document_.compile(text, adds_lut); });
        compiled_ = {text, includes, adds_lut, *shaders, milliseconds};
        floats_.reset();
    }
    return *compiled_;
}

Shot Studio::connected(const Scene& scene) {
    Shot shot(request_, compile(scene.text).shaders, pictures_, scene);
    shot.connect();
    return shot;
}

RunOptions Studio::limited(const std::stop_token& stop) const {
    RunOptions options = request_.run;
    options.stop = stop;
    options.deadline = std::chrono::steady_clock::now() + longest_preview;
    return options;
}

/// What it has found out when it throws stays in the preview.
void Studio::draw(const Scene& scene, const std::stop_token& stop, Preview& preview) {
    Compiled& compiled = compile(scene.text);
    const auto add = [&](Json problem) { preview.facts["problems"].push_back(std::move(problem)); };
    const Reflection& edited = compiled.shaders.links[document_.edited()].reflection();
    for (const Diagnostic& warning : edited.warnings) add(describe_problem(warning, document_.script().options.name));
    if (!edited.host_evidence.empty())
        add(describe_remark(
            "note", fmt::format("running with --host {}, because {}", name_of(edited.host), edited.host_evidence)));

    Shot shot(request_, compiled.shaders, pictures_, scene);
    preview.facts["shader"] = describe_shader(document_, compiled.shaders, pictures_, shot);
    shot.connect();
    if (shot.lacks_history())
        add(describe_remark("note", "the shader can build on earlier frames, and the preview does not draw them all"));
    const RunOptions options = limited(stop);
    const double preparing = milliseconds_of([&] { shot.prepare(options); });
    if (!std::exchange(compiled.is_prepared, true)) compiled.milliseconds += preparing;
    const bool is_opaque = pictures_.input().stream().kind == media::Stream::Video && shot.is_opaque(options);
    preview.output = std::make_shared<Image>(shot.draw(Format::Rgba, options));
    preview.facts["output"] = {
        {"width", preview.output->shape().width},
        {"height", preview.output->shape().height},
        {"aspect", ratio_of(shot.pixel_aspect())},
        {"is_opaque_video", is_opaque},
        {"first_frame", shot.first_frame()},
        {"backend", name_of(options.backend == Backend::Auto ? best_backend() : options.backend)},
        {"compile_ms", compiled.milliseconds},
        {"frame_ms", shot.milliseconds()}};
}

/// The limit on iterations points at every loop, of which those in the text are the likely cause.
void Studio::report(const Error& error, Json& problems) const {
    const std::string& own_file = document_.script().options.name;
    Json errors = Json::array();
    for (const Diagnostic& each : error.diagnostics) {
        const auto says_it_here = [&](const Diagnostic& other) {
            return other.file == own_file && other.message == each.message;
        };
        if (each.file == own_file || std::ranges::none_of(error.diagnostics, says_it_here))
            errors.push_back(describe_problem(each, own_file));
    }
    if (error.cause == Error::Cause::Deadline)
        errors.push_back(
            describe_remark("error", fmt::format("the preview was stopped after {} seconds", longest_preview.count())));
    if (errors.empty()) errors.push_back(describe_remark("error", error.message));
    problems.insert(problems.begin(), errors.begin(), errors.end());
}

/// What may explain why a pasted shader does not compile.
std::string Studio::rule_for_text() const {
    if (document_.script().options.is_snippet)
        return "the editor was started with -e, so this is statements and no whole shader, and only -p makes "
               "parameters";
    if (request_.compile.host == Host::Auto) return "";
    return fmt::format("the editor was started with --host {}; without that, it recognises the host",
                       name_of(request_.compile.host));
}

Studio::Preview Studio::preview(const Scene& scene, const std::stop_token& stop) {
    Preview preview{{{"problems", Json::array()}}};
    try {
        draw(scene, stop, preview);
    } catch (const Error& error) {
        if (error.cause == Error::Cause::Cancelled) throw;
        report(error, preview.facts["problems"]);
        if (const std::string rule = rule_for_text(); !rule.empty() && !preview.facts.contains("shader"))
            preview.facts["problems"].push_back(describe_remark("note", rule));
    } catch (const media::Failure& failure) {
        report({Error::Cause::Argument, failure.what()}, preview.facts["problems"]);
    }
    preview.facts["input"] = describe_input(pictures_, scene.frame);
    if (const std::string& damage = pictures_.input().damage(); !damage.empty())
        preview.facts["problems"].push_back(describe_remark("warning", damage));
    return preview;
}

Image Studio::input(int64_t frame) { return command::converted(pictures_.input().at(frame)->view, Format::Rgba); }

Json Studio::probe_input(int64_t frame, std::array<int, 2> at) {
    return pixel_at(pictures_.input().at(frame)->view, at);
}

Json Studio::probe_output(const Scene& scene, std::array<int, 2> at, const std::stop_token& stop) {
    compile(scene.text);
    if (!floats_ || floats_->scene != scene || floats_->pictures_revision != pictures_.revision()) {
        floats_.reset();
        Image picture = connected(scene).draw(Format::RgbaF32, limited(stop));
        floats_ = {scene, pictures_.revision(), std::move(picture)};
    }
    return pixel_at(floats_->picture.view(), at);
}

std::string Studio::listing(const Scene& scene, Stage stage) { return connected(scene).dump(stage, request_.run); }

/// The best of a few frames, since the first allocates and any may be interrupted.
Json Studio::profile(Scene scene, const std::stop_token& stop) {
    constexpr int most_frames = 5;
    constexpr double most_milliseconds = 100;
    scene.target.clear();
    std::vector<StageTime> times;
    RunOptions options = limited(stop);
    options.profile = &times;
    Shot shot = connected(scene);
    Json stages = Json::array();
    double spent = 0;
    for (int frame = 0; frame < most_frames && spent < most_milliseconds; ++frame) {
        spent += milliseconds_of([&] { shot.draw(Format::Rgba, options); });
        for (size_t n = 0; n < times.size(); ++n)
            if (stages[n].is_null() || times[n].milliseconds < stages[n]["ms"].get<double>())
                stages[n] = {{"name", times[n].name}, {"ms", times[n].milliseconds}};
    }
    return stages;
}

std::string Studio::png(const Scene& scene) {
    return media::encode_with_stb(connected(scene).draw(Format::Rgba, request_.run).view(), ".png");
}

}  // namespace shd::editor
