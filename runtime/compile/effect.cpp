#include "compile/effect.h"

#include <fmt/ranges.h>

#include <set>

#include "base/fault.h"
#include "base/library.h"
#include "base/parameters.h"
#include "compile/output_merger.h"
#include "compile/signatures.h"
#include "compile/translator.h"
#include "ir/printer.h"
#include "ir/term.h"
#include "passes/passes.h"

namespace shd {
namespace {

using ir::Op;
using Role = Texture::Role;

std::vector<Diagnostic> publish(const syntax::Diagnostics& diagnostics) {
    std::vector<Diagnostic> all;
    for (const syntax::Diagnostic& d : diagnostics.all())
        all.push_back({d.is_error ? Diagnostic::Severity::Error : Diagnostic::Severity::Warning, d.file, d.line,
                       d.column, d.message, d.text});
    return all;
}

[[noreturn]] void fail_with(const syntax::Diagnostics& diagnostics) {
    Error error{Error::Cause::Shader, "", publish(diagnostics)};
    for (const Diagnostic& d : error.diagnostics)
        if (error.message.empty() && d.severity == Diagnostic::Severity::Error)
            error.message = fmt::format("{}:{}:{}: {}", d.file, d.line, d.column, d.message);
    throw Error(std::move(error));
}

std::optional<Extent> compile_extent(const BindingLayout::Extent& extent, syntax::Location at,
                                     syntax::Diagnostics& diagnostics) {
    const std::optional<semantics::Annotation>& note = extent.size ? extent.size : extent.scale;
    if (!note) return std::nullopt;
    return Extent{{*note, 2, at, diagnostics}, !extent.size};
}

ir::Program scalar_of(const semantics::PassProgram& pass, passes::Level level, syntax::Diagnostics& diagnostics) {
    ir::Program scalar = to_scalar(pass.program, level);
    if (scalar.size() > limits::instructions)
        diagnostics.stop(pass.location, "with an instruction for each component, the shader passes the limit of {}",
                         limits::instructions);
    return scalar;
}

/// What is still to come, most of it in the first run, where each read becomes a hundred instructions or so.
size_t steps_to_finish(const ir::Program& scalar) {
    size_t steps = 0;
    for (const ir::Inst& inst : scalar.insts) steps += inst.kind == ir::Kind::Texel ? 512 : 12;
    return steps;
}

ir::Program without_derivatives(const ir::Program& scalar, passes::Level level, syntax::Location at,
                                syntax::Diagnostics& diagnostics) {
    auto expanded = without_neighbours(scalar, level);
    if (auto* program = std::get_if<ir::Program>(&expanded)) return std::move(*program);
    if (std::get<passes::Unexpanded>(expanded) == passes::Unexpanded::TooMany)
        diagnostics.stop(
            at, "the derivatives, each of which repeats all that it depends on, pass the limit of {} instructions",
            limits::instructions);
    diagnostics.stop(at, "derivatives of values from an array indexed at run time, or from a loop "
                         "that differs between pixels, are not supported");
}

/// Makes a function's scalar code load its arguments, from `first_plane` on, and store only words.
ir::Program with_arrays(const ir::Program& function, uint32_t first_plane) {
    using namespace ir;
    Rewriter out(function, {.number_values = true});
    // Leaves may stand in any region, so the loads cannot take their places.
    for (const Value v : function.values()) {
        const Inst& leaf = function[v];
        if (leaf.op != Op::Argument) continue;
        const Term number = load(leaf.kind == Kind::Float ? Kind::Float : Kind::Int, first_plane + leaf.imm,
                                 {out, out.emit(Op::X)}, {out, out.emit(Op::Y)});
        out.replace(v, (leaf.kind == Kind::Bool ? not_equal(number, 0) : number).value());
    }
    for (const Value v : function.values()) {
        const Inst& inst = function[v];
        if (inst.op == Op::Store && function[inst.args[0]].kind == Kind::Bool)
            apply(Op::Store, {select({out, out.renamed(inst.args[0])}, 1, 0)}, inst.imm);
        else if (inst.op != Op::Argument) out.copy(v);
    }
    return std::move(out).finish();
}

std::string stem_of(const std::string& path) {
    const std::string file = path.substr(path.find_last_of('/') + 1);
    return file.substr(0, file.find_last_of('.'));
}

}  // namespace

Effect::Effect(std::string_view source, const CompileOptions& options, passes::Level requested,
               const semantics::Signature* function, const Occasion& occasion)
    : name(stem_of(options.name)), level(requested) {
    check_choice(options.space.value_or(Space{}), Space::Linear, "space");
    Translator translator(options);
    try {
        module = translator.translate(source, occasion, level == passes::Level::Fast, function);
        syntax::Diagnostics& diagnostics = translator.front_end().diagnostics();
        reflection.host = translator.host;
        reflection.host_evidence = translator.evidence;
        if (module.is_precise) level = std::min(level, passes::Level::Precise);
        layout = build_layout(translator.host, translator.bind,
                              {module, translator.front_end().sources(), diagnostics, occasion.frame});
        // What a shader says of its colours holds only in its own space.
        if (layout.output_colours == ColourSpace{}) layout.space = options.space.value_or(layout.space);
        layout.sees_stored &= !options.space;
        layout.suits_any_space &= !options.space;
        reflection.space = layout.suits_any_space ? Space::Planes : layout.space;
        layout.needs_input &= !options.is_snippet;
        find_input();
        std::vector<ir::Program> scalars;
        if (function == nullptr) {
            for (const semantics::PassProgram& pass : module.passes)
                scalars.push_back(
                    without_derivatives(scalar_of(pass, level, diagnostics), level, pass.location, diagnostics));
            merge_outputs(scalars, module, layout, input, diagnostics);
        }
        plan_uniforms();
        plan_textures(diagnostics);
        if (function == nullptr) plan_passes(std::move(scalars), diagnostics);
        else if (!function->name.empty()) plan_function(*function, diagnostics);
        if (diagnostics.error_count() > 0) fail_with(diagnostics);
        reflection.warnings = publish(diagnostics);
        for (const syntax::Location at : module.loops) {
            const syntax::Sources& sources = translator.front_end().sources();
            const syntax::Position place = sources.position(at);
            loops.push_back({.file = sources.file(at.file).name,
                             .line = place.line,
                             .column = place.column,
                             .message = "",
                             .text = ""});
        }
    } catch (const syntax::Failure&) {
        fail_with(translator.front_end().diagnostics());
    } catch (const syntax::FatalFailure&) {
        fail_with(translator.front_end().diagnostics());
    }
    reflect();
}

/// Even a shader that reads no picture can keep the input's alpha.
void Effect::find_input() {
    while (input < layout.textures.size() && layout.textures[input].role != Role::Input) ++input;
    if (input == layout.textures.size()) add_texture(module, layout, {Role::Input});
    if (layout.hands_on_alpha) alpha_source = add_texture(module, layout, {Role::Extra, true});
}

void Effect::plan_uniforms() {
    default_words = module.words;
    follows_clock.resize(module.words.size());
    const std::vector<Size> some_sizes(module.textures.size(), {1, 1});
    const FrameInfo first{.input = {1, 1}, .output = {1, 1}, .target = {1, 1}, .textures = some_sizes};
    FrameInfo later = first;
    later.clock = {.frame = 1, .seconds = 1.5, .field = 1};
    for (size_t n = 0; n < module.uniforms.size(); ++n) {
        const semantics::Uniform& uniform = module.uniforms[n];
        const auto& [description, supplier, always_follows_clock] = layout.uniforms[n];
        for (uint32_t i = 0; i < uniform.size; ++i)
            default_words[uniform.offset + i] = to_word(description.default_value[i], uniform.base);
        for (uint32_t i = 0; supplier && i < std::min<size_t>(uniform.size, std::tuple_size_v<Numbers>); ++i)
            follows_clock[uniform.offset + i] = always_follows_clock || supplier(first)[i] != supplier(later)[i];
    }
}

void Effect::plan_textures(syntax::Diagnostics& diagnostics) {
    for (size_t n = 0; n < module.textures.size(); ++n) {
        const BindingLayout::Texture& use = layout.textures[n];
        if (module.textures[n].is_buffer && use.role != Role::Counters)
            diagnostics.stop(module.textures[n].location, "'{}' is a buffer, so it cannot stand for a picture",
                             module.textures[n].name);
        const bool is_ours = use.role == Role::Target || use.role == Role::Counters || use.is_fitted;
        extents.push_back(is_ours ? compile_extent(use.extent, module.textures[n].location, diagnostics)
                                  : std::nullopt);
        if (use.role == Role::Counters && !use.extent.size)
            diagnostics.stop(module.textures[n].location, "'{}' needs a length, such as < int size = 256; >",
                             module.textures[n].name);
    }
}

void Effect::plan_function(const semantics::Signature& function, syntax::Diagnostics& diagnostics) {
    const semantics::PassProgram& source = module.passes[0];
    const ir::Program scalar = scalar_of(source, level, diagnostics);
    if (scalar.count_of(Op::Neighbour) + scalar.count_of(Op::Count) > 0 ||
        std::ranges::any_of(scalar.insts, &ir::Inst::reads_mipmap))
        diagnostics.stop(source.location,
                         "'{}' takes derivatives, reads mipmaps or counts, so it runs only as part of a shader",
                         function.name);
    passes.push_back(plan_pass(0, with_arrays(scalar, first_array_plane()), diagnostics));
    passes[0].kind = CompiledPass::MapsArrays;
    const auto own = std::find_if(module.functions.begin(), module.functions.end(), [&](const auto& other) {
        return other.name == function.name && other.parameter_types == function.parameter_types;
    });
    signature = shd::publish(module.functions).at(own - module.functions.begin());
}

void Effect::plan_passes(std::vector<ir::Program> scalars, syntax::Diagnostics& diagnostics) {
    for (uint32_t number = 0; number < scalars.size(); ++number)
        passes.push_back(plan_pass(number, std::move(scalars[number]), diagnostics));

    const auto draws_output = [](const CompiledPass& pass) { return pass.kind == CompiledPass::DrawsOutput; };
    const auto last = std::find_if(passes.rbegin(), passes.rend(), draws_output);
    if (last == passes.rend())
        diagnostics.stop(module.passes.back().location,
                         "no pass draws the output; the last one must give a colour and name no target");
    const syntax::Location at = module.passes[last->number].location;
    if (layout.orientation) orientation.emplace(*layout.orientation, 4, at, diagnostics);
    if (layout.keeps_siting) keeps_siting.emplace(*layout.keeps_siting, 1, at, diagnostics);
    if (layout.scan) scan.emplace(*layout.scan, 1, at, diagnostics);
    if (layout.per_field) per_field.emplace(*layout.per_field, 1, at, diagnostics);
    if (layout.crops) crops.emplace(*layout.crops, 1, at, diagnostics);
    std::erase_if(passes, [&, kept = last->number](const CompiledPass& pass) {
        if (pass.kind == CompiledPass::DrawsTexture || pass.number == kept || !pass.counts.empty()) return false;
        diagnostics.warn(
            module.passes[pass.number].location, "this pass has no effect, since {}",
            draws_output(pass) ? "it names no target and a later one overwrites the output" : "it gives no colour");
        return true;
    });
}

CompiledPass Effect::plan_pass(uint32_t number, ir::Program scalar, syntax::Diagnostics& diagnostics) const {
    const semantics::PassProgram& source = module.passes[number];
    const BindingLayout::PassBinding& plan = layout.passes[number];
    diagnostics.use_budget(source.location, steps_to_finish(scalar));
    scalar = optimise_scalar(scalar, level);

    std::set<uint32_t> reads;
    std::set<uint32_t> counts;
    for (const ir::Inst& inst : scalar.insts) {
        if (inst.kind == ir::Kind::Texel) reads.insert(inst.read().texture);
        if (inst.loads_pixels()) reads.insert((inst.memory().plane - ir::first_plane_of(0)) / ir::planes_per_texture);
        if (inst.op == Op::Count) counts.insert(inst.imm);
    }
    reads.erase(reads.lower_bound(static_cast<uint32_t>(module.textures.size())), reads.end());  // a function's arrays
    for (const uint32_t buffer : counts)
        if (reads.contains(buffer))
            diagnostics.stop(source.location, "'{}' can be read only in a later pass than the one that counts into it",
                             module.textures[buffer].name);

    const CompiledPass::Kind kind = scalar.count_of(Op::Store) == 0 ? CompiledPass::OnlyCounts
                                    : !plan.targets.empty()         ? CompiledPass::DrawsTexture
                                                                    : CompiledPass::DrawsOutput;
    return {number,
            kind,
            kind == CompiledPass::DrawsTexture ? plan.targets : std::vector<uint32_t>{},
            compile_extent(plan.extent, source.location, diagnostics),
            {reads.begin(), reads.end()},
            {counts.begin(), counts.end()},
            std::make_unique<PassCode>(std::move(scalar), module.words.size(), level)};
}

void Effect::reflect() {
    reflection.scales = layout.scales;
    const auto reads = [&](std::string_view built_in) {
        std::vector<bool> is_it(module.words.size());
        is_it[std::ranges::find(module.uniforms, built_in, &semantics::Uniform::name)->offset] = true;
        return reads_any(is_it);
    };
    reflection.reads_duration = reads("shd_duration");
    reflection.reads_time = reads_any(follows_clock);
    reflection.feeds_back = feeds_back();
    reflection.needs_to_settle = layout.draws_in_place && spans_frames();
    reflection.heeds_fields = scan || layout.shifts || reads("shd_scan");
    for (size_t n = 0; n < layout.uniforms.size(); ++n) {
        if (layout.uniforms[n].supplier) continue;
        reflection.parameters.push_back(layout.uniforms[n].description);
        uniform_of_parameter.push_back(n);
    }
    std::set<uint32_t> used;
    for (const CompiledPass& pass : passes) {
        for (const uint32_t n : pass.reads) used.insert(layout.textures[n].cut ? layout.textures[n].cut->from : n);
        used.insert(pass.counts.begin(), pass.counts.end());
        used.insert(pass.targets.begin(), pass.targets.end());
        std::vector<std::string_view> targets;
        for (const uint32_t n : pass.targets) targets.push_back(module.textures[n].name);
        if (pass.kind == CompiledPass::DrawsOutput)
            reflection.computes_alpha = module.passes[pass.number].computes_alpha && !layout.ignores_alpha;
        reflection.passes.push_back({module.passes[pass.number].name, fmt::to_string(fmt::join(targets, ", ")),
                                     pass.kind == CompiledPass::OnlyCounts});
    }
    for (const uint32_t n : used) {
        const BindingLayout::Texture& use = layout.textures[n];
        reflection.textures.push_back({module.textures[n].name, use.role, use.role == Role::Extra && use.is_optional,
                                       use.default_file,
                                       module.textures[n].is_volume && !module.textures[n].is_cube_map});
    }
}

const CompiledPass& Effect::output_pass() const {
    return *std::find_if(passes.rbegin(), passes.rend(),
                         [](const CompiledPass& pass) { return pass.kind == CompiledPass::DrawsOutput; });
}

bool Effect::reads_any(const std::vector<bool>& is_wanted) const {
    return std::ranges::any_of(passes, [&](const CompiledPass& pass) {
        return std::ranges::any_of(pass.code->scalar().insts,
                                   [&](const ir::Inst& inst) { return inst.op == Op::Uniform && is_wanted[inst.imm]; });
    });
}

bool Effect::spans_frames() const {
    const auto reads_other_input = [&](const CompiledPass& pass) {
        return std::ranges::any_of(pass.reads,
                                   [&](uint32_t n) { return layout.textures[n].role >= Role::PreviousInput; });
    };
    return feeds_back() || std::ranges::any_of(passes, reads_other_input);
}

bool Effect::feeds_back() const {
    std::vector<bool> is_drawn(module.textures.size());
    for (const CompiledPass& pass : passes) {
        for (const uint32_t n : pass.reads)
            if (const Role role = layout.textures[n].role;
                role == Role::PreviousOutput || (role == Role::Target && !is_drawn[n]))
                return true;
        for (const uint32_t n : pass.targets) is_drawn[n] = true;
    }
    return false;
}

bool Effect::is_invariant() const {
    // A pass that reads nothing of the input makes a table, and may well know its place in that.
    std::vector<bool> is_from_input(module.textures.size());
    is_from_input[input] = true;
    const auto knows_place = [&](const CompiledPass& pass) {
        const bool reads_input = std::ranges::any_of(pass.reads, [&](uint32_t n) { return bool{is_from_input[n]}; });
        for (const uint32_t n : pass.targets) is_from_input[n] = reads_input;
        if (!pass.targets.empty() && !reads_input) return false;
        ir::Rewriter out(pass.code->scalar(), {});
        for (const ir::Value v : pass.code->scalar().values()) {
            ir::Inst inst = out.translate(v);
            if (inst.kind == ir::Kind::Texel && is_from_input[inst.read().texture])
                for (ir::Value& coordinate : inst.operands()) coordinate = out.constant(out[coordinate].kind, 0);
            out.replace(v, out.emit(inst));
        }
        const ir::Program rest = passes::remove_dead_code(std::move(out).finish());
        return rest.has(Op::X) || rest.has(Op::Y);
    };
    const auto sums_up = [&](const CompiledPass& pass) { return !pass.counts.empty() || reduces(pass); };
    return !spans_frames() && !reads_any(follows_clock) && std::ranges::none_of(passes, sums_up) &&
           std::ranges::none_of(passes, knows_place);
}

std::shared_ptr<const Effect> compile_effect(std::string_view source, const CompileOptions& options) {
    KeptSource kept(source, options);
    const auto effect = std::make_shared<Effect>(source, kept.options, level_for(options));
    kept.seal();
    kept.options.host = effect->reflection.host;
    if (const HostRules& rules = rules_of(kept.options.host); rules.macros != nullptr || rules.joins_neighbours)
        effect->sized_source = std::move(kept);
    return effect;
}

const Effect& resizer(passes::Level level) {
    static const auto& resizers = *new jit::Cache<passes::Level, Effect>;
    const std::string_view source = std::ranges::find(library(), "resize", &LibraryShader::name)->source;
    const CompileOptions options{.name = "resize", .host = Host::Native};
    return *resizers.find_or_make(level, [&] { return std::make_shared<Effect>(source, options, level); });
}

const Effect& colour_converter(passes::Level level) {
    constexpr std::string_view source = R"(
        #include "colour.hlsli"
        sampler src;
        int shd_output_transfer, shd_output_primaries;
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 pixel = tex2D(src, uv);
            float3 light = change_primaries(to_light(pixel.rgb, shd_transfer), shd_primaries, shd_output_primaries);
            return float4(from_light(light, shd_output_transfer), pixel.a);
        })";
    static const auto& converters = *new jit::Cache<passes::Level, Effect>;
    const CompileOptions options{.name = "colours", .host = Host::Native};
    return *converters.find_or_make(level, [&] { return std::make_shared<Effect>(source, options, level); });
}

const Effect& converter(passes::Level level) {
    static const auto& converters = *new jit::Cache<passes::Level, Effect>;  // it has room for them all
    const CompileOptions options{.name = "convert", .space = Space::Yuv, .is_snippet = true};
    return *converters.find_or_make(level, [&] { return std::make_shared<Effect>("pixel", options, level); });
}

std::string Effect::dump(Stage stage) const {
    std::string text;
    for (const CompiledPass& pass : passes) {
        const ir::Program& vector = module.passes[pass.number].program;
        if (passes.size() > 1) text += fmt::format("; pass {} {}\n", pass.number, module.passes[pass.number].name);
        text += to_text(stage == Stage::Vector            ? vector
                        : stage == Stage::VectorOptimised ? optimise(vector, level)
                        : stage == Stage::Scalar          ? passes::scalarise(optimise(vector, level), {})
                                                          : pass.code->scalar());
    }
    return text;
}

}  // namespace shd
