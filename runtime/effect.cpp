#include "effect.h"

#include <set>

#include "fault.h"
#include "front_end.h"
#include "hosts/host.h"
#include "ir/printer.h"
#include "library.h"
#include "mapper.h"
#include "passes/passes.h"
#include "signatures.h"

namespace shd {
namespace {

using ir::Op;
using Role = Texture::Role;

syntax::IncludeHandler include_handler(const CompileOptions& options) {
    return [&options](std::string_view name, std::string_view includer) -> std::optional<syntax::IncludedFile> {
        std::optional<Source> found;
        try {
            if (options.include) found = call_host("#include", [&] { return options.include(name, includer); });
        } catch (const Error& error) {
            if (error.cause != Error::Cause::Shader) throw;
            throw syntax::RefusedInclude{error.message};
        }
        if (!found) found = library_header(name);
        if (!found) return std::nullopt;
        return syntax::IncludedFile{std::move(found->name), std::move(found->text)};
    };
}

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

std::optional<Extent> compile_extent(const Contract::Extent& extent, syntax::Location at,
                                     syntax::Diagnostics& diagnostics) {
    const std::optional<semantics::Annotation>& note = extent.size ? extent.size : extent.scale;
    if (!note) return std::nullopt;
    return Extent{{*note, 2, at, diagnostics}, !extent.size};
}

ir::Program scalar_of(const semantics::Pass& pass, passes::Level level, syntax::Diagnostics& diagnostics) {
    ir::Program scalar = passes::scalarise(optimise(pass.program, level), rules_for(level));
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

ir::Program without_neighbours(ir::Program scalar, passes::Level level, syntax::Location at,
                               syntax::Diagnostics& diagnostics) {
    if (scalar.count_of(Op::Neighbour) == 0) return scalar;
    auto expanded = passes::expand_neighbours(scalar, rules_for(level));
    if (auto* program = std::get_if<ir::Program>(&expanded)) return std::move(*program);
    if (std::get<passes::Unexpanded>(expanded) == passes::Unexpanded::TooMany)
        diagnostics.stop(
            at, "the derivatives, each of which repeats all that it depends on, pass the limit of {} instructions",
            limits::instructions);
    diagnostics.stop(at, "derivatives of values from an array indexed at run time, or from a loop "
                         "that differs between pixels, are not supported");
}

}  // namespace

Effect::Effect(std::string_view source, const CompileOptions& options, passes::Level requested,
               const semantics::Signature* function)
    : level(requested) {
    check_choice(options.host, Host::Obs, "host");
    check_choice(options.space.value_or(Space{}), Space::Planes, "space");
    FrontEnd front_end(include_handler(options));
    syntax::Diagnostics& diagnostics = front_end.diagnostics();
    try {
        const Clues clues{source, front_end.preprocess(options.name, source, options.defines)};
        const HostRules* host = &rules_of(options.host == Host::Auto ? Host::Native : options.host);
        if (options.host == Host::Auto && !options.is_snippet && function == nullptr) {
            auto [recognised, evidence] = recognise_host(clues);
            host = recognised;
            reflection.host_evidence = std::move(evidence.reason);
        }
        reflection.host = host->host;

        semantics::Dialect dialect{
            .entry = options.entry, .technique = options.technique, .is_snippet = options.is_snippet};
        const std::string_view prelude = host->prepare(clues, dialect);
        if (function != nullptr) {
            dialect.is_function = true;
            dialect.entry = function->name;
            dialect.parameter_types = function->parameter_types;
        }
        module = front_end.translate(dialect, prelude);
        if (module.uses_precise) level = std::min(level, passes::Level::Precise);
        contract = negotiate(*host, {module, front_end.sources(), diagnostics});
        reflection.space = contract.space = options.space.value_or(contract.space);
        contract.needs_input = !options.is_snippet;
        find_input();
        plan_textures(diagnostics);
        if (function == nullptr) plan_passes(diagnostics);
        else if (!function->name.empty()) plan_function(*function, diagnostics);
    } catch (const syntax::Failure&) {
        fail_with(diagnostics);
    } catch (const syntax::FatalFailure&) {
        fail_with(diagnostics);
    }
    if (diagnostics.error_count() > 0) fail_with(diagnostics);
    reflection.warnings = publish(diagnostics);
    reflect();
}

uint32_t Effect::add_texture(std::string name, Contract::Texture use) {
    contract.textures.push_back(std::move(use));
    semantics::Texture& texture = module.textures.emplace_back();
    texture.name = std::move(name);
    texture.size_offset = static_cast<uint32_t>(module.words.size());
    module.words.resize(module.words.size() + 4);
    return static_cast<uint32_t>(module.textures.size() - 1);
}

/// Even a shader that reads no picture can keep the input's alpha.
void Effect::find_input() {
    while (input < contract.textures.size() && contract.textures[input].role != Role::Input) ++input;
    if (input == contract.textures.size()) add_texture("", {Role::Input});
    if (contract.hands_on_alpha) alpha_source = add_texture("shd_alpha", {Role::Extra, true});
}

void Effect::plan_textures(syntax::Diagnostics& diagnostics) {
    for (size_t n = 0; n < module.textures.size(); ++n) {
        const Contract::Texture& use = contract.textures[n];
        if (module.textures[n].is_buffer && use.role != Role::Counters)
            diagnostics.stop(module.textures[n].location, "'{}' is a buffer, so it cannot stand for a picture",
                             module.textures[n].name);
        const bool is_ours = use.role == Role::Target || use.role == Role::Counters;
        extents.push_back(is_ours ? compile_extent(use.extent, module.textures[n].location, diagnostics)
                                  : std::nullopt);
        if (use.role == Role::Counters && !use.extent.size)
            diagnostics.stop(module.textures[n].location, "'{}' needs a length, such as < int size = 256; >",
                             module.textures[n].name);
    }
}

void Effect::plan_function(const semantics::Signature& function, syntax::Diagnostics& diagnostics) {
    const semantics::Pass& source = module.passes[0];
    const ir::Program scalar = scalar_of(source, level, diagnostics);
    if (scalar.count_of(Op::Neighbour) + scalar.count_of(Op::Count) > 0)
        diagnostics.stop(source.location, "'{}' takes derivatives or counts, so it runs only as part of a shader",
                         function.name);
    const uint32_t first_plane = ir::first_plane_of(static_cast<uint32_t>(module.textures.size()));
    passes.push_back(plan_pass(0, Mapper::read_arrays(scalar, first_plane), diagnostics));
    passes[0].kind = Pass::MapsArrays;
    const auto own = std::find_if(module.functions.begin(), module.functions.end(), [&](const auto& other) {
        return other.name == function.name && other.parameter_types == function.parameter_types;
    });
    signature = shd::publish(module.functions).at(own - module.functions.begin());
}

void Effect::plan_passes(syntax::Diagnostics& diagnostics) {
    for (uint32_t number = 0; number < module.passes.size(); ++number) {
        const semantics::Pass& source = module.passes[number];
        passes.push_back(plan_pass(
            number, without_neighbours(scalar_of(source, level, diagnostics), level, source.location, diagnostics),
            diagnostics));
    }

    const auto draws_output = [](const Pass& pass) { return pass.kind == Pass::DrawsOutput; };
    const auto last = std::find_if(passes.rbegin(), passes.rend(), draws_output);
    if (last == passes.rend())
        diagnostics.stop(module.passes.back().location,
                         "no pass draws the output; the last one must give a colour and name no target");
    const syntax::Location at = module.passes[last->number].location;
    if (contract.orientation) orientation.emplace(*contract.orientation, 4, at, diagnostics);
    if (contract.keeps_siting) keeps_siting.emplace(*contract.keeps_siting, 1, at, diagnostics);
    std::erase_if(passes, [&, kept = last->number](const Pass& pass) {
        if (pass.kind == Pass::DrawsTexture || pass.number == kept || !pass.counts.empty()) return false;
        diagnostics.warn(
            module.passes[pass.number].location, "this pass has no effect, since {}",
            draws_output(pass) ? "it names no target and a later one overwrites the output" : "it gives no colour");
        return true;
    });
}

Effect::Pass Effect::plan_pass(uint32_t number, ir::Program scalar, syntax::Diagnostics& diagnostics) const {
    const semantics::Pass& source = module.passes[number];
    const Contract::Pass& plan = contract.passes[number];
    diagnostics.spend(source.location, steps_to_finish(scalar));
    scalar = optimise_scalar(scalar, level);

    std::set<uint32_t> reads;
    std::set<uint32_t> counts;
    for (const ir::Inst& inst : scalar.insts) {
        if (inst.kind == ir::Kind::Texel) reads.insert(inst.read().texture);
        if (inst.op == Op::Load && inst.imm != ir::uniform_plane)
            reads.insert((inst.port().plane - ir::first_plane_of(0)) / ir::planes_per_texture);
        if (inst.op == Op::Count) counts.insert(inst.imm);
    }
    reads.erase(reads.lower_bound(static_cast<uint32_t>(module.textures.size())), reads.end());  // a function's arrays
    for (const uint32_t buffer : counts)
        if (reads.contains(buffer))
            diagnostics.stop(source.location, "'{}' can be read only in a later pass than the one that counts into it",
                             module.textures[buffer].name);

    const Pass::Kind kind = scalar.count_of(Op::Store) == 0 ? Pass::OnlyCounts
                            : plan.target                   ? Pass::DrawsTexture
                                                            : Pass::DrawsOutput;
    return {number,
            kind,
            plan.target.value_or(0),
            compile_extent(plan.extent, source.location, diagnostics),
            {reads.begin(), reads.end()},
            {counts.begin(), counts.end()},
            std::make_unique<PassCode>(module, std::move(scalar), level)};
}

void Effect::reflect() {
    reflection.scales = contract.scales;
    for (size_t n = 0; n < contract.uniforms.size(); ++n) {
        if (contract.uniforms[n].supplier) continue;
        reflection.parameters.push_back(contract.uniforms[n].description);
        uniform_of_parameter.push_back(n);
    }
    std::set<uint32_t> used;
    for (const Pass& pass : passes) {
        for (const uint32_t n : pass.reads) used.insert(contract.textures[n].cut ? contract.textures[n].cut->from : n);
        used.insert(pass.counts.begin(), pass.counts.end());
        if (pass.kind == Pass::DrawsTexture) used.insert(pass.target);
        if (pass.kind == Pass::DrawsOutput)
            reflection.computes_alpha = module.passes[pass.number].computes_alpha && !contract.ignores_alpha;
        reflection.passes.push_back({module.passes[pass.number].name,
                                     pass.kind == Pass::DrawsTexture ? module.textures[pass.target].name : "",
                                     pass.kind == Pass::OnlyCounts});
    }
    for (const uint32_t n : used) {
        const Contract::Texture& use = contract.textures[n];
        reflection.textures.push_back({module.textures[n].name, use.role, use.role == Role::Extra && use.is_optional,
                                       module.textures[n].default_file});
    }
}

std::string Effect::dump(Stage stage) const {
    std::string text;
    for (const Pass& pass : passes) {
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
