// An expression is compiled as the formula of an annotation, and the interpreter runs it once for each frame.
#include "exec/expression.h"

#include "base/fault.h"
#include "base/parameters.h"
#include "front_end.h"

namespace shd {

Expression::Expression(const Parameter& parameter, std::string_view text) {
    FrontEnd front_end({});
    const auto refuse = [&] {
        const auto& all = front_end.diagnostics().all();
        reject("'{}' cannot be '{}': {}", parameter.name, text,
               std::ranges::find(all, true, &syntax::Diagnostic::is_error)->message);
    };
    try {
        front_end.preprocess(parameter.name, fmt::format("int shd_parameter < float value = {{ {}\n}}; >;", text), {});
        const semantics::Module module = front_end.translate({.entry = "", .technique = "", .is_function = true}, "");
        const semantics::Uniform& own = module.uniforms.back();
        if (own.name != "shd_parameter" || own.annotations.size() != 1)
            front_end.diagnostics().stop(own.location, "that is more than an expression");
        Formula formula(own.annotations[0], parameter.default_value.size(), own.location, front_end.diagnostics());

        for (const semantics::Uniform& uniform : module.uniforms) {
            const auto reads_it = [&](const ir::Inst& inst) {
                return inst.op == ir::Op::Uniform && inst.imm - uniform.offset < uniform.size;
            };
            if (uniform.name == "shd_time") time_ = uniform.offset;
            else if (uniform.name == "shd_frame") frame_ = uniform.offset;
            else if (uniform.name == "shd_duration") duration_ = uniform.offset;
            else if (std::ranges::any_of(formula.program.insts, reads_it))
                front_end.diagnostics().stop(
                    own.location, "it may use shd_time, shd_frame and shd_duration, but not {}", uniform.name);
        }
        words_ = module.words;
        numbers_ = formula.constants;
        is_constant_ = !numbers_.empty();
        program_ = TableProgram(std::move(formula.program));
    } catch (const syntax::Failure&) {
        refuse();
    } catch (const syntax::FatalFailure&) {
        refuse();
    }
}

std::span<const double> Expression::at(const StreamTime& clock) {
    if (is_constant_) return numbers_;
    words_[time_] = to_word(clock.seconds, syntax::Base::Float);
    words_[frame_] = to_word(static_cast<double>(clock.frame), syntax::Base::Int);
    words_[duration_] = to_word(clock.duration, syntax::Base::Float);
    cache_.update(program_, words_, 1);
    numbers_.clear();
    for (const uint32_t word : cache_.tables().words) numbers_.push_back(std::bit_cast<float>(word));
    return numbers_;
}

}  // namespace shd
