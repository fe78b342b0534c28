// The user shaders of mpv and libplacebo. Which passes run, and at what sizes, depends on the input, the output and the
// parameters, so the first compilation only checks them and finds the parameters. Each real one has all that as
// constants.
#include <set>

#include "hosts/host.h"
#include "hosts/mpv_plan.h"
#include "image/colours.h"

namespace shd::mpv {
namespace {

using mpv::File;
using mpv::Pair;
using mpv::pair_text;

/// The sigmoid is mpv's, with its centre at 0.75 and a slope of 6.5.
constexpr std::string_view prelude = R"(
sampler input;
int frame;
float random;
float4 linearize(float4 c) {
    float3 x = max(c.rgb, 0);
    return float4(!shd_is_srgb ? pow(x, 2.4) : x > 0.04045 ? pow((x + 0.055) / 1.055, 2.4) : x / 12.92, c.a);
}
float4 delinearize(float4 c) {
    float3 x = max(c.rgb, 0), root = pow(x, 1 / 2.4);
    return float4(!shd_is_srgb ? root : x > 0.0031308 ? 1.055 * root - 0.055 : 12.92 * x, c.a);
}
static const float shd_low = 1 / (1 + exp(6.5 * 0.75)), shd_span = 1 / (1 + exp(6.5 * -0.25)) - shd_low;
float4 shd_sigmoid(float4 c) { return float4(0.75 - log(1 / (saturate(c.rgb) * shd_span + shd_low) - 1) / 6.5, c.a); }
float4 shd_unsigmoid(float4 c) { return float4((1 / (1 + exp(6.5 * (0.75 - saturate(c.rgb)))) - shd_low) / shd_span, c.a); }
)";

Evidence recognise(const DetectionInput& source) {
    const size_t at = source.text.find("//!HOOK ");
    const std::string_view before = source.text.substr(0, at);
    if (at == std::string_view::npos ||
        before.find_first_not_of(" \t\xEF\xBB\xBF", before.find_last_of("\r\n") + 1) != std::string_view::npos ||
        source.text.find("hook") == std::string_view::npos || source.text.find("vec") == std::string_view::npos)
        return {};
    return {Evidence::Certain, "it has a //!HOOK line"};
}

std::string macros_for(std::string_view name, const mpv::Plane& plane, const Pair& shift, const Pair& drawn) {
    return fmt::format(R"(
#define {0}_raw shd_slot{1}
#define {0}_pos {2}
#define {0}_size {3}
#define {0}_pt {4}
#define {0}_off {5}
#define {0}_rot mat2(1)
#define {0}_mul 1.0
#define {0}_tex(place) texture({0}_raw, vec2(place))
#define {0}_texOff(texels) {0}_tex({0}_pos + {0}_pt * vec2(texels))
#define {0}_gather(place, component) textureGather({0}_raw, place, component)
#define {0}_map(pixel) ((vec2(pixel) + 0.5) / {6})
)",
                       name, plane.slot, shift == Pair{} ? "shd_uv" : fmt::format("(shd_uv + {})", pair_text(shift)),
                       pair_text(plane.size), pair_text({1 / plane.size[0], 1 / plane.size[1]}),
                       pair_text({shift[0] * plane.size[0], shift[1] * plane.size[1]}), pair_text(drawn));
}

std::string constants_of(const File& file) {
    std::string text;
    for (const auto& [parameter, is_macro] : file.settings) {
        const double value = parameter.default_value[0];
        const std::string number = parameter.type == "float" ? float_text(value) : fmt::format("({:.0f})", value);
        for (const Parameter::Choice& choice : parameter.choices)
            text += fmt::format("#define {} {}\n", choice.name, choice.value);
        text += is_macro ? fmt::format("#define {} {}\n", parameter.name, number)
                         : fmt::format("const {0} {1} = {0}({2});\n", parameter.type, parameter.name, number);
    }
    return text;
}

class Player {
public:
    explicit Player(const Unpacker& source) : source_(source), input_(source.occasion.input) {
        if (source.occasion.files.empty()) {
            files_.push_back(mpv::read_file(source));
            input_ = {nominal_frame.width, nominal_frame.height, Format::Yuv420p};
        }
        for (const Occasion::File& given : source.occasion.files) {
            Unpacker other = source;
            if (!files_.empty()) other.file = source.sources.add_file(given.name, *given.text);
            for (mpv::Setting& setting : files_.emplace_back(mpv::read_file(other)).settings)
                for (const auto& [name, value] : given.values)
                    if (name == setting.description.name) setting.description.default_value = {value};
        }
        if (source.options.space) input_.format = Format::Rgb24;  // whatever the numbers are
        if (is_first()) plan_check();
        else
            plan_ = make_plan(files_, input_, {1.0 * source.occasion.frame.width, 1.0 * source.occasion.frame.height},
                              source.diagnostics);
        for (const auto& [hook, reason] : plan_.skipped)
            source.diagnostics.warn(hook->location, "the pass{} never runs, since {}",
                                    hook->description.empty() ? "" : fmt::format(" '{}'", hook->description), reason);
    }

    glsl::Program program() const {
        glsl::Program program{.y_is_up = false};
        program.prelude = fmt::format("static const bool shd_is_srgb = {};{}",
                                      colours_of(source_.occasion.input).transfer == Transfer::Srgb, prelude);
        for (size_t n = 0; n < plan_.slots.size(); ++n) program.prelude += fmt::format("sampler shd_slot{};", n);
        for (size_t n = 0; const mpv::Table* table : tables())
            program.prelude +=
                fmt::format("{0} shd_table{1} < int depth = {2}; >; sampler shd_table{1}_sampler {{ Texture = "
                            "shd_table{1}; Filter = {3}; AddressU = {4}; AddressV = {4}; AddressW = {4}; }};",
                            table->depth > 0 ? "Texture3D" : "Texture2D", n++, table->depth,
                            table->is_linear ? "Linear" : "Point", table->address);
        std::string parameters;
        for (const mpv::Setting& setting : is_first() ? std::span(files_[0].settings) : std::span<const mpv::Setting>())
            parameters += fmt::format("uniform {} {};\n", setting.description.type, setting.description.name);
        program.units.push_back({{source_.own(parameters)}});
        for (const mpv::Step& step : plan_.steps) program.units.push_back(unit_for(step));
        return program;
    }

    void bind(LayoutBuilder& builder) const {
        BindingLayout& layout = builder.layout;
        builder.supply("frame", [](const FrameInfo& now) { return Numbers{static_cast<double>(now.clock.frame)}; });
        builder.supply("random", [](const FrameInfo& now) { return Numbers{noise(now.clock.frame)}; });
        builder.insist_on_input(0);
        // The input is followed by the slots, and those by the tables.
        for (size_t n = 0; n < plan_.slots.size() && !is_first(); ++n) {
            layout.textures[1 + n].role = Texture::Role::Target;
            layout.textures[1 + n].extent.size = numbers_of(plan_.slots[n].second);
        }
        for (size_t n = 1 + plan_.slots.size(); const mpv::Table* table : tables())
            layout.textures[n++].picture = table->picture;
        for (size_t n = 0; n + 1 < layout.passes.size(); ++n)
            layout.passes[n].targets = {static_cast<uint32_t>(1 + plan_.steps[n].result.slot)};
        layout.sees_stored = is_first() ? needs_planes(files_) : plan_.sees_yuv;
        layout.ignores_alpha = !plan_.computes_alpha;
        layout.clamps_input = false;
        const Shape& frame = source_.occasion.frame;
        if (!is_first()) layout.passes.back().extent.size = numbers_of({1.0 * frame.width, 1.0 * frame.height});
        else if (zoom_ != Pair{1, 1}) layout.passes.back().extent.scale = numbers_of(zoom_);
        for (const auto& [parameter, is_macro] : files_[0].settings)
            if (const semantics::Uniform* uniform = is_first() ? builder.find_uniform(parameter.name) : nullptr;
                uniform != nullptr && !uniform->is_predeclared)
                layout.uniforms[uniform - builder.module.uniforms.data()].description = parameter;
    }

private:
    bool is_first() const { return source_.occasion.files.empty(); }
    static semantics::Annotation numbers_of(const Pair& pair) { return {"size", "", {pair[0], pair[1]}, {}}; }

    std::vector<const mpv::Table*> tables() const {
        std::vector<const mpv::Table*> all;
        for (const File& file : files_)
            for (const mpv::Table& table : file.tables) all.push_back(&table);
        return all;
    }

    /// An upscaler waits for a larger output, so its own size is what it makes of the least with which it does most.
    void plan_check() {
        size_t most = 0;
        for (const double factor : {1, 2, 3, 4}) {
            const mpv::Plan trial =
                make_plan(files_, input_, {factor * input_.width, factor * input_.height}, source_.diagnostics);
            if (trial.enlargements <= most) continue;
            most = trial.enlargements;
            zoom_ = {trial.size_before_scaler[0] / input_.width, trial.size_before_scaler[1] / input_.height};
        }
        plan_.slots.emplace_back();
        for (const mpv::Hook& hook : files_[0].hooks) {
            mpv::Step& step = plan_.steps.emplace_back(mpv::Step{files_.data(), &hook});
            for (const auto& names : {hook.binds, hook.stages, {"HOOKED"}})
                for (const std::string_view name : names) step.bound.emplace_back(name, mpv::Plane{});
        }
        plan_.steps.push_back({.expression = "texture(input, shd_uv)"});
    }

    glsl::Unit unit_for(const mpv::Step& step) const {
        std::string before = "in vec2 shd_uv;\n";
        std::set<std::string_view> named;
        for (const auto& [name, plane] : step.bound)
            if (named.insert(name).second)
                before +=
                    macros_for(name, plane, plane.slot == step.hooked.slot ? step.shift : Pair{}, step.result.size);
        constexpr std::array masks{"vec4(shd_colour.x, 0, 0, 1)", "vec4(shd_colour.xy, 0, 1)",
                                   "vec4(shd_colour.xyz, 1)", "shd_colour"};
        const syntax::Excerpt entry = source_.own(
            fmt::format("void shd_main() {{ vec4 shd_colour = {}; gl_FragColor = {}; }}",
                        step.hook != nullptr ? "hook()" : step.expression, masks[step.result.components - 1]));
        if (step.hook == nullptr)
            return {{source_.own(before), entry},
                    glsl::host_entry,
                    {},
                    std::string(&step != &plan_.steps.back() ? plan_.slots[step.result.slot].first : "output")};

        const std::vector<const mpv::Table*> all = tables();
        for (const std::string_view name : step.hook->binds) {
            // A file's own table comes first.
            auto found = std::ranges::find_if(all, [&](const mpv::Table* table) {
                return table->name == name && table >= step.file->tables.data() &&
                       table < step.file->tables.data() + step.file->tables.size();
            });
            if (found == all.end()) found = std::ranges::find(all, name, &mpv::Table::name);
            if (found != all.end())
                before += fmt::format("#define {0} shd_table{1}_sampler\n", name, found - all.begin());
        }
        const Shape& frame = source_.occasion.frame;
        before += fmt::format(
            "const vec2 input_size = {}, target_size = {}, tex_offset = {}, pixel_size = 1.0 / input_size;\n{}",
            pair_text({1.0 * input_.width, 1.0 * input_.height}), pair_text({1.0 * frame.width, 1.0 * frame.height}),
            pair_text(step.hooked.offset), constants_of(*step.file));
        return {{source_.own(before), step.hook->body, entry},
                is_first() ? "" : glsl::host_entry,
                {},
                std::string(step.hook->description)};
    }

    Unpacker source_;
    Shape input_;
    std::vector<File> files_;
    mpv::Plan plan_;
    Pair zoom_{1, 1};
};

Package unpack(const Unpacker& source) {
    const auto player = std::make_shared<const Player>(source);
    return {player->program(), std::bind_front(&Player::bind, player)};
}

}  // namespace
}  // namespace shd::mpv

const shd::HostRules shd::mpv_host{mpv::recognise, nullptr, nullptr, nullptr, mpv::unpack, true};
