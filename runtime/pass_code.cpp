#include "pass_code.h"

#include <utility>

#include "ir/analysis.h"
#include "passes/passes.h"
#include "pixels/lowering.h"
#include "pixels/writing.h"

namespace shd {
namespace {

/// What a read gives may depend on a probe's answers even where it loads nothing, as the alpha of a format without
/// one does at a border. So to the probe each channel is a load of its own, about which nothing is known.
ir::Program with_unknown_texels(ir::Program program) {
    for (const ir::Value v : program.values())
        if (ir::Inst& inst = program.insts[v.index]; inst.op == ir::Op::Channel)
            inst = {ir::Op::Load, inst.kind, 1, ir::first_plane_of(v.index), program[inst.args[0]].args};
    return program;
}

}  // namespace

PassCode::PassCode(const semantics::Module& module, ir::Program scalar, passes::Level level)
    : module_(module), scalar_(std::move(scalar)), level_(level) {
    using namespace ir;
    if (level == passes::Level::None) return;
    const Regions regions(scalar_);
    const ValueMap<Rate> rates = find_rates(scalar_, regions);
    std::vector<Value> conditions;
    for (const Value v : scalar_.values()) {
        const Op op = scalar_[v].op;
        const bool chooses = op == Op::If || op == Op::While || (op == Op::Select && rates[v] != PerFrame);
        if (chooses && rates[scalar_[v].args[0]] == PerFrame) conditions.push_back(scalar_[v].args[0]);
    }
    if (conditions.empty()) return;
    const ValueMap<bool> needed = find_needed(scalar_, regions, conditions);
    bool indexes_uniforms = false;
    decides_.resize(module.words.size());
    for (const Value v : scalar_.values()) {
        if (needed[v] && scalar_[v].op == Op::Uniform) decides_[scalar_[v].imm] = true;
        indexes_uniforms |= needed[v] && scalar_[v].op == Op::Load && scalar_[v].imm == uniform_plane;
    }
    if (indexes_uniforms) decides_.assign(decides_.size(), true);
}

std::shared_ptr<const PassCode> PassCode::decided_by(std::span<const std::optional<uint32_t>> uniforms) const {
    const ir::Program program = passes::specialise(scalar_, uniforms);
    return decided_.find_or_make(
        program.insts, [&] { return std::make_shared<PassCode>(module_, optimise_scalar(program, level_), level_); });
}

std::shared_ptr<const PassCode::Specialised> PassCode::specialise(const Variant& variant) const {
    std::vector<ir::Value> questions;
    const ir::Program program =
        lower_pixels(with_unknown_texels(scalar_), module_, variant, passes::rules_for(level_), [&](ir::Term value) {
            if (level_ == passes::Level::None) return false;
            questions.push_back(value.value());
            return true;  // which makes the least code, and this code is only asked about
        });
    return std::make_shared<Specialised>(Probe(program, questions));
}

std::shared_ptr<const Routine> PassCode::make_routine(const Variant& variant, const std::vector<bool>& answers,
                                                      Tuning tuning) const {
    auto answer = answers.begin();
    const ir::Program program = lower_pixels(scalar_, module_, variant, passes::rules_for(level_),
                                             [&](ir::Term) { return answer != answers.end() && *answer++; });
    return std::make_shared<Routine>(program, static_cast<uint32_t>(module_.words.size()), level_, tuning);
}

const PassCode::OwnPixel& PassCode::own_pixel() const {
    return *own_pixel_.find_or_make({}, [&] {
        using namespace ir;
        Rewriter out(scalar_, {});
        std::vector<Value> questions;
        std::vector<uint32_t> textures;
        for (const Value v : scalar_.values()) {
            const Inst read = out[out.copy(v)];
            for (uint32_t axis = 0; axis < 2 && read.kind == Kind::Texel; ++axis) {
                const Term own(out, out.emit(axis == 0 ? Op::X : Op::Y));
                const Term coordinate(out, read.args[axis]);
                const Term size(out, out.leaf(Op::Uniform, Kind::Float, semantics::target_size_offset + axis));
                const Term distance = read.op == Op::Fetch
                                          ? coordinate - own
                                          : round_to_int((coordinate - centre_of(own, size)) * size * 64.0F);
                questions.push_back(distance.value());
                textures.push_back(read.read().texture);
            }
        }
        return std::make_shared<OwnPixel>(OwnPixel{{out.program(), questions}, textures});
    });
}

std::shared_ptr<const Routine> PassCode::packer(const Layout& layout, Engine engine) const {
    const passes::Level level = std::min(level_, passes::Level::Precise);
    const Tuning tuning(engine, level);
    return packers_.find_or_make({layout, tuning},
                                 [&] { return std::make_shared<Routine>(packing_program(layout), 2, level, tuning); });
}

/// What the clock decides is left to the kernel, or a shader might be compiled again for every frame.
const PassCode& PassRunner::decide(const PassCode& code, const Arguments& arguments) {
    bool is_new = !decided_;
    settled_.resize(arguments.uniforms.size());
    for (size_t n = 0; n < settled_.size(); ++n) {
        const bool counts = code.decides_[n] && !(*arguments.follows_clock)[n];
        const auto word = counts ? std::optional(arguments.uniforms[n]) : std::nullopt;
        is_new |= std::exchange(settled_[n], word) != word;
    }
    if (is_new) {
        decided_.reset();
        decided_ = code.decided_by(settled_);
    }
    return *decided_;
}

void PassRunner::bind(const PassCode& general, const Variant& variant, Engine engine, const Arguments& arguments) {
    const PassCode& code = general.decides_.empty() ? general : decide(general, arguments);
    auto specialised = code.variants_.find_or_make(variant, [&] { return code.specialise(variant); });
    if (specialised != specialised_) probe_ = {};
    specialised_ = std::move(specialised);

    specialised_->probe.ask(probe_, arguments.uniforms, {arguments.width, arguments.height}, arguments.limits);
    key_.first = probe_.answers;
    key_.second = {engine, code.level_};
    invocation_.bind(
        specialised_->routines.find_or_make(key_, [&] { return code.make_routine(variant, key_.first, key_.second); }),
        engine, arguments);
}

}  // namespace shd
