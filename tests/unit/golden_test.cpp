// Goldens check the shape of code and messages. The other tests check meaning.
#include <map>
#include <sstream>

#include "cpu/predicate.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "passes/passes.h"
#include "passes/split.h"
#include "passes/tabulate.h"
#include "shd/shd.hpp"
#include "support/cases.h"
#include "support/catch.h"
#include "support/ir_text.h"
#include "x86/legalise.h"

namespace shd::test {
namespace {

using ir::Program;
using ir::Rules;

const std::map<std::string, Program (*)(const Program&)>& passes_by_name() {
    using namespace passes;
    static const std::map<std::string, Program (*)(const Program&)> all{
        {"dce", remove_dead_code},
        {"copy-prop", [](const Program& p) { return simplify(p, {.propagate_copies = true}); }},
        {"fold", [](const Program& p) { return simplify(p, {.fold = true}); }},
        {"number", [](const Program& p) { return simplify(p, {.number_values = true}); }},
        {"relax", [](const Program& p) { return simplify(p, Rules::all()); }},
        {"scalarise", [](const Program& p) { return scalarise(p, {}); }},
        {"neighbours", [](const Program& p) { return std::get<Program>(expand_neighbours(p, Rules::exact())); }},
        {"hoist", [](const Program& p) { return hoist_invariants(p, Rules::exact()); }},
        {"ranges", [](const Program& p) { return exploit_ranges(p, Rules::exact()); }},
        {"sink-divisions", sink_divisions},
        {"specialise",
         [](const Program& p) {
             return specialise(p, std::array<std::optional<uint32_t>, 3>{2, ir::true_bits, std::nullopt});
         }},
        {"mark-counted", mark_counted_loops},
        {"census", census_of},
        {"reassociate", [](const Program& p) { return reassociate_sums(p).value_or(p); }},
        {"tabulate",
         [](const Program& p) {
             return tabulate(p, {.byte = 10, .word = 20}).value_or(Tabulated{p, {}}).program;
         }},
        {"pair-bytes", [](const Program& p) { return pair_bytes(p).value_or(p); }},
        {"narrow", [](const Program& p) { return narrow_sums(p, ir::HalfLanes::FromBytes).value_or(p); }},
        {"shuffle", [](const Program& p) { return shuffle_bytes(p).value_or(p); }},
        {"fold-scales", [](const Program& p) { return fold_scales(p).value_or(p); }},
        {"pair-taps", [](const Program& p) { return pair_taps(p).value_or(p); }},
        {"merge-factors", [](const Program& p) { return merge_factors(p).value_or(p); }},
        {"fuse", fuse_multiply_adds},
        {"reciprocals", [](const Program& p) { return use_reciprocals(p).value_or(p); }},
        {"predicate", jit::cpu::predicate},
        {"legalise-sse2", [](const Program& p) { return legalise(p, jit::x86::Isa::Sse2); }},
    };
    return all;
}

/// The first line is `; run: PASS...`.
std::string run_passes(const std::string& text) {
    Program program = parse_ir(text);
    std::istringstream names(text.substr(text.find(':') + 1, text.find('\n') - text.find(':')));
    for (std::string name; names >> name;) {
        const std::string fault = verify(program);
        if (name == "verify") return fault + '\n';
        REQUIRE(fault.empty());
        if (name == "split") {
            const passes::Split stages = passes::split_by_rate(program, program.count_of(ir::Op::Uniform));
            std::string parts = "; frame\n" + to_text(stages.frame) + "; columns\n" + to_text(stages.columns) +
                                "; rows\n" + to_text(stages.rows);
            for (const passes::LoopPrograms& loop : stages.loops)
                parts += "; a loop's tests\n" + to_text(loop.tests) + "; its uniforms\n" + to_text(loop.uniforms) +
                         "; its columns\n" + to_text(loop.columns) + "; its rows\n" + to_text(loop.rows);
            return parts + "; pixels\n" + to_text(stages.pixels);
        }
        program = passes_by_name().at(name)(program);
    }
    return to_text(program);
}

std::string diagnose(const std::string& source) {
    CompileOptions options{.name = "case.hlsl"};
    options.include = [](std::string_view name, std::string_view) -> std::optional<Source> {
        if (name == "broken.hlsli") return Source{"broken.hlsli", "float3 broken() { return missing; }\n"};
        if (name == "cycle.hlsli") return Source{"cycle.hlsli", "#include \"cycle.hlsli\"\n"};
        return std::nullopt;
    };
    const Result<Shader> shader = compile(source, options);
    std::string text;
    for (const Diagnostic& diagnostic : shader ? shader->reflection().warnings : shader.error().diagnostics)
        text += diagnostic.text;
    REQUIRE(!text.empty());
    return text;
}

}  // namespace

TEST_CASE("each pass gives its golden code") { check_goldens("golden/passes", ".ir", run_passes); }
TEST_CASE("each fault gives its golden message") { check_goldens("golden/diagnostics", ".hlsl", diagnose); }

}  // namespace shd::test
