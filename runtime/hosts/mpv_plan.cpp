// The player's way from planes to the screen. At each stage the passes that hook it run in the order of their files.
#include "hosts/mpv_plan.h"

#include <cmath>
#include <map>
#include <set>

#include "image/formats.h"

namespace shd::mpv {
namespace {

/// GLSL for an affine map of colours, such as `decode`, applied to `value`.
template <class Map> std::string affine(std::string_view value, Map map) {
    ir::Builder out;
    const auto at = [&](size_t axis) {
        Rgba colour;
        for (size_t n = 0; n < colour.size(); ++n) colour[n] = {out, out.constant(n == axis ? 1.0F : 0.0F)};
        colour = map(colour);
        std::array<double, 3> numbers{};
        for (size_t n = 0; n < numbers.size(); ++n) numbers[n] = std::bit_cast<float>(colour[n].constant().value());
        return numbers;
    };
    const std::array origin = at(3);
    std::string matrix;
    for (size_t axis = 0; axis < 3; ++axis)
        for (size_t n = 0; n < 3; ++n) matrix += (matrix.empty() ? "" : ", ") + float_text(at(axis)[n] - origin[n]);
    return fmt::format("(mat3({}) * {} + vec3({}, {}, {}))", matrix, value, float_text(origin[0]),
                       float_text(origin[1]), float_text(origin[2]));
}

bool hooks(std::span<const File> files, std::string_view stage) {
    return std::ranges::any_of(files, [&](const File& file) {
        return std::ranges::any_of(file.hooks,
                                   [&](const Hook& hook) { return std::ranges::count(hook.stages, stage) > 0; });
    });
}

class Planner {
public:
    Planner(std::span<const File> files, const Shape& input, Pair output, syntax::Diagnostics& diagnostics)
        : files_(files),
          input_(input),
          source_size_{1.0 * input.width, 1.0 * input.height},
          output_(output),
          diagnostics_(diagnostics) {}

    Plan run() && {
        const Traits traits = traits_of(input_.format);
        plan_.sees_yuv = traits.model == Traits::Yuv && needs_planes(files_);
        Plane main = read_planes();
        main = run_stage("MAIN", run_stage("MAINPRESUB", main));
        plan_.size_before_scaler = main.size;
        main = run_stage("OUTPUT", run_stage("PREOUTPUT", scale(main), false), false);

        std::vector<std::pair<std::string_view, Plane>> bound{{"HOOKED", main}};
        if ((plan_.computes_alpha = alpha_.has_value())) bound.emplace_back("ALPHA", *alpha_);
        const ColourEncoding stored = encoding_of(input_);
        const std::string colour =
            !plan_.sees_yuv ? "HOOKED_texOff(0).rgb" : affine("HOOKED_texOff(0).rgb", [&](Rgba rgb) {
                Rgba codes = encode(rgb, {}, stored);
                for (ir::Term& code : codes) code = code / stored.largest();
                return codes;
            });
        plan_.steps.push_back(
            {.expression = fmt::format("vec4({}, {})", colour, alpha_ ? aligned("ALPHA", *alpha_, {}) + ".x" : "1"),
             .bound = bound});

        for (const File& file : files_)
            for (const Hook& hook : file.hooks)
                if (!has_run_.contains(&hook))
                    plan_.skipped.emplace_back(&hook, reasons_.contains(&hook)
                                                          ? reasons_[&hook]
                                                          : fmt::format("this input has no stage {}", hook.stages[0]));
        return std::move(plan_);
    }

private:
    /// Reads a plane at the place of the picture that this pixel has, in a pass whose own texels are `shift` off.
    static std::string aligned(std::string_view name, const Plane& plane, Pair shift, Pair span = {1, 1}) {
        const Pair start{plane.offset[0] / plane.size[0] - shift[0] * span[0],
                         plane.offset[1] / plane.size[1] - shift[1] * span[1]};
        return fmt::format("{}_tex(shd_uv * {} + {})", name, pair_text(span), pair_text(start));
    }

    size_t slot_for(std::string_view name, Pair size) {
        const auto found = std::ranges::find(plan_.slots, std::pair(name, size));
        if (found == plan_.slots.end()) plan_.slots.emplace_back(name, size);
        return std::ranges::find(plan_.slots, std::pair(name, size)) - plan_.slots.begin();
    }

    /// The name has a space, so that no pass can save under it.
    Plane draw(std::string_view name, Plane like, std::string expression,
               std::vector<std::pair<std::string_view, Plane>> bound = {}) {
        like.slot = slot_for(name, like.size);
        plan_.steps.push_back({.expression = std::move(expression), .bound = std::move(bound), .result = like});
        return like;
    }

    Plane map_colours(std::string_view name, const Plane& from, std::string_view function) {
        return draw(name, from, fmt::format("{}(HOOKED_texOff(0))", function), {{"HOOKED", from}});
    }

    /// Gives RGB, before the stage MAINPRESUB.
    Plane read_planes() {
        const Traits traits = traits_of(input_.format);
        const std::string pixel = "texture(input, shd_uv)";
        if (!plan_.sees_yuv) {
            const bool is_gray = traits.model == Traits::Gray;
            Plane main = draw("the input", {.size = source_size_, .components = is_gray ? 1 : 3}, pixel);
            if (traits.model != Traits::Yuv) main = run_stage(is_gray ? "LUMA" : "RGB", main);
            read_alpha(main);
            main = run_stage("NATIVE", main);
            return !is_gray
                       ? main
                       : draw("the gray", {0, main.size, 3, main.offset}, "HOOKED_texOff(0).xxxw", {{"HOOKED", main}});
        }
        const Plane luma = run_stage("LUMA", draw("the luma", {.size = source_size_, .components = 1}, pixel));

        // At its site, the sampler gives a sample of chroma as it is stored.
        Plane chroma{.components = 2};
        Pair span{};
        Pair site{};
        for (size_t axis = 0; axis < 2; ++axis) {
            const int step = 1 << info(input_.format).shift(1, axis);
            chroma.size[axis] = std::ceil(source_size_[axis] / step);
            chroma.offset[axis] = step > 1 ? -0.25 * site_along(input_.tags.siting, axis) : 0;
            span[axis] = source_size_[axis] / step / chroma.size[axis];
            site[axis] = -chroma.offset[axis] * step / source_size_[axis];
        }
        chroma = run_stage(
            "CHROMA", draw("the chroma", chroma,
                           fmt::format("texture(input, shd_uv / {} + {}).yzww", pair_text(span), pair_text(site))));
        read_alpha(luma);
        const Pair shift{luma.offset[0] / luma.size[0], luma.offset[1] / luma.size[1]};
        chroma = run_stage("CHROMA_SCALED",
                           draw("the scaled chroma", {0, luma.size, 2, luma.offset},
                                aligned("CHROMA", chroma, shift, span), {{"CHROMA", chroma}}),
                           false);
        Plane native = draw("the planes", {0, luma.size, 3, luma.offset},
                            "vec4(LUMA_texOff(0).x, CHROMA_texOff(0).xy, 1)", {{"LUMA", luma}, {"CHROMA", chroma}});
        native = run_stage("NATIVE", native);
        const ColourEncoding stored = encoding_of(input_);
        const std::string rgb = affine("HOOKED_texOff(0).xyz", [&](Rgba values) {
            for (ir::Term& value : values) value = value * stored.largest();
            return decode(values, stored, {});
        });
        return draw("the rgb", native, fmt::format("vec4({}, 1)", rgb), {{"HOOKED", native}});
    }

    /// Alpha goes its own way, since most passes leave any number in a fourth component.
    void read_alpha(const Plane& luma) {
        if (!traits_of(input_.format).has_alpha || (!hooks(files_, "ALPHA") && !hooks(files_, "ALPHA_SCALED"))) return;
        const Plane own = run_stage(
            "ALPHA", draw("the alpha", {.size = source_size_, .components = 1}, "texture(input, shd_uv).wwww"));
        alpha_ =
            run_stage("ALPHA_SCALED",
                      draw("the scaled alpha", {0, luma.size, 1}, aligned("ALPHA", own, {}), {{"ALPHA", own}}), false);
    }

    /// The scaler is bilinear, as mpv's own was for long. It works on light only if a pass asks for that.
    Plane scale(Plane main) {
        const bool is_sigmoid = hooks(files_, "SIGMOID");
        const bool is_linear = is_sigmoid || hooks(files_, "LINEAR");
        if (is_linear) main = run_stage("LINEAR", map_colours("the light", main, "linearize"), false);
        if (is_sigmoid) main = run_stage("SIGMOID", map_colours("the sigmoid", main, "shd_sigmoid"), false);
        main = run_stage("PREKERNEL", main, false);
        // With nothing to scale, the player would rather be half a pixel off than blur.
        if (main.size == output_) main.offset = {std::round(main.offset[0]), std::round(main.offset[1])};
        main = run_stage(
            "POSTKERNEL",
            draw("the scaled picture", {0, output_, main.components}, aligned("HOOKED", main, {}), {{"HOOKED", main}}),
            false);
        if (is_sigmoid) main = map_colours("the scaled light", main, "shd_unsigmoid");
        main = run_stage("SCALED", main, false);
        return is_linear ? map_colours("the encoded picture", main, "delinearize") : main;
    }

    std::optional<double> value_of(std::string_view word, const File& file, const Plane& hooked) const {
        if (const std::optional<double> number = number_in(word)) return number;
        for (const Setting& setting : file.settings) {
            if (setting.description.name == word) return setting.description.default_value[0];
            for (const Parameter::Choice& choice : setting.description.choices)
                if (choice.name == word) return choice.value;
        }
        const std::string_view name = word.substr(0, word.rfind('.'));
        const std::string_view side = word.substr(name.size());
        const size_t axis = side == ".w" || side == ".width" ? 0 : 1;
        if (axis == 1 && side != ".h" && side != ".height") return std::nullopt;
        if (name == "HOOKED") return hooked.size[axis];
        if (name == "OUTPUT" || name == "NATIVE_CROPPED") return (name == "OUTPUT" ? output_ : source_size_)[axis];
        const auto saved = saved_.find(name);
        return saved != saved_.end() ? std::optional(saved->second.size[axis]) : std::nullopt;
    }

    /// In floats, as the player has it. Gives nothing, and the reason, if a name is unknown.
    std::optional<float> evaluate(const Postfix& words, double otherwise, const File& file, const Hook& hook,
                                  const Plane& hooked) {
        if (words.empty()) return otherwise;
        size_t names = 1;
        for (const Setting& setting : file.settings) names += 1 + setting.description.choices.size();
        std::vector<float> stack;
        for (const std::string_view word : words) {
            diagnostics_.use_budget(hook.location, names);
            const size_t count =
                word == "!"                                                                                ? 1
                : word.size() == 1 && std::string_view("+-*/%<>=").find(word[0]) != std::string_view::npos ? 2
                                                                                                           : 0;
            if (count == 0) {
                const std::optional<double> value = value_of(word, file, hooked);
                if (!value) reasons_[&hook] = fmt::format("'{}' is unknown there", word);
                if (!value) return std::nullopt;
                stack.push_back(static_cast<float>(*value));
                continue;
            }
            if (stack.size() < count)
                diagnostics_.stop(hook.location, "a '{}' of this block has too few numbers before it", word);
            const float b = stack.back();
            stack.resize(stack.size() - count + 1);
            const float a = stack.back();
            const bool holds = word == "!"   ? b == 0
                               : word == "<" ? a < b
                               : word == ">" ? a > b
                                             : std::fabs(a - b) <= 1e-6F * std::max(a, b);
            stack.back() = word == "+"   ? a + b
                           : word == "-" ? a - b
                           : word == "*" ? a * b
                           : word == "/" ? a / b
                           : word == "%" ? std::fmod(a, b)
                           : holds       ? 1.0F
                                         : 0.0F;
        }
        if (stack.size() != 1)
            diagnostics_.stop(hook.location, "a formula of this block leaves {} numbers, not one", stack.size());
        return stack[0];
    }

    /// None if the pass does not run.
    std::optional<Step> step_for(const File& file, const Hook& hook, std::string_view stage, const Plane& hooked) {
        const std::optional<float> condition = evaluate(hook.condition, 1, file, hook, hooked);
        if (condition == 0)
            reasons_[&hook] = fmt::format("its WHEN is false from {}x{} to {}x{}", input_.width, input_.height,
                                          output_[0], output_[1]);
        if (condition.value_or(0) == 0) return std::nullopt;
        Step step{.file = &file,
                  .hook = &hook,
                  .result = {.components = hook.components > 0 ? hook.components : hooked.components},
                  .hooked = hooked};
        for (const std::string_view name : hook.binds) {
            const auto is_table = [&](const File& each) {
                return std::ranges::count(each.tables, name, &Table::name) > 0;
            };
            diagnostics_.use_budget(hook.location, 64);
            if (name == "HOOKED" || name == stage) {
                step.bound.insert(step.bound.end(), {{"HOOKED", hooked}, {stage, hooked}});
            } else if (saved_.contains(name)) {
                step.bound.emplace_back(name, saved_[name]);
            } else if (std::ranges::none_of(files_, is_table)) {
                reasons_[&hook] = fmt::format("no pass before it has saved {}", name);
                return std::nullopt;
            }
        }
        for (size_t axis = 0; axis < 2; ++axis) {
            const std::optional<float> side = evaluate(hook.size[axis], hooked.size[axis], file, hook, hooked);
            if (!side) return std::nullopt;
            if (!(*side <= 1e9F)) diagnostics_.stop(hook.location, "the size of this pass comes to {}", *side);
            step.result.size[axis] = std::max(std::round(*side), 1.0F);
        }
        return step;
    }

    Plane run_stage(std::string_view stage, Plane hooked, bool may_resize = true) {
        saved_[stage] = hooked;
        for (const File& file : files_)
            for (const Hook& hook : file.hooks) {
                std::optional<Step> step =
                    std::ranges::count(hook.stages, stage) > 0 ? step_for(file, hook, stage, hooked) : std::nullopt;
                if (!step) continue;
                const std::string_view name = hook.saves.empty() || hook.saves == "HOOKED" ? stage : hook.saves;
                Plane& result = step->result;
                result.slot = slot_for(name, result.size);
                for (size_t axis = 0; axis < 2 && name == stage; ++axis) {
                    if (hook.aligns) step->shift[axis] = hooked.offset[axis] / hooked.size[axis];
                    else
                        result.offset[axis] =
                            hooked.offset[axis] * result.size[axis] / hooked.size[axis] + hook.offset[axis];
                }
                if (name == stage && !may_resize && result.size != hooked.size)
                    diagnostics_.stop(hook.location, "a pass cannot change the size at the stage {}", stage);
                // One that takes a part of the output's size only adapts to what the others do.
                const bool adapts =
                    result.size != output_ && std::ranges::any_of(hook.size[0], [](std::string_view word) {
                        return word.starts_with("OUTPUT.");
                    });
                if (name == stage && stage != "CHROMA" && !adapts &&
                    result.size[0] * result.size[1] > hooked.size[0] * hooked.size[1])
                    ++plan_.enlargements;
                if (name == stage) hooked = result;
                saved_[name] = result;
                has_run_.insert(&hook);
                plan_.steps.push_back(std::move(*step));
                if (plan_.steps.size() > limits::resources)
                    diagnostics_.stop(hook.location, "there are more passes than the limit of {}", limits::resources);
            }
        return hooked;
    }

    std::span<const File> files_;
    const Shape& input_;
    Pair source_size_;
    Pair output_;
    syntax::Diagnostics& diagnostics_;
    Plan plan_;
    std::optional<Plane> alpha_;
    std::map<std::string_view, Plane> saved_;
    std::set<const Hook*> has_run_;
    std::map<const Hook*, std::string> reasons_;
};

}  // namespace

bool needs_planes(std::span<const File> files) {
    const auto is_plane = [](std::string_view name) { return name == "LUMA" || name.starts_with("CHROMA"); };
    const auto binds_plane = [&](const Hook& hook) { return std::ranges::any_of(hook.binds, is_plane); };
    return hooks(files, "LUMA") || hooks(files, "CHROMA") || hooks(files, "CHROMA_SCALED") || hooks(files, "NATIVE") ||
           std::ranges::any_of(files, [&](const File& file) { return std::ranges::any_of(file.hooks, binds_plane); });
}

Plan make_plan(std::span<const File> files, const Shape& input, Pair output, syntax::Diagnostics& diagnostics) {
    return Planner(files, input, output, diagnostics).run();
}

}  // namespace shd::mpv
