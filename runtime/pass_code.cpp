#include "pass_code.h"

#include "pixels/lowering.h"

namespace shd {

std::shared_ptr<const PassCode::Specialised> PassCode::specialise(const Variant& variant) const {
    std::vector<ir::Value> questions;
    const ir::Program program = lower_pixels(scalar_, module_, variant, passes::rules_for(level_), [&](ir::Term value) {
        if (level_ == passes::Level::None) return false;
        questions.push_back(value.value());
        return true;  // which makes the least code, and this code is only asked about
    });
    return std::make_shared<Specialised>(Probe(program, questions));
}

std::shared_ptr<const Routine> PassCode::make_routine(const Variant& variant, const std::vector<bool>& answers,
                                                      Engine engine) const {
    auto answer = answers.begin();
    const ir::Program program = lower_pixels(scalar_, module_, variant, passes::rules_for(level_),
                                             [&](ir::Term) { return answer != answers.end() && *answer++; });
    return std::make_shared<Routine>(program, static_cast<uint32_t>(module_.words.size()), level_, engine);
}

Invocation& PassRunner::bind(const PassCode& code, const Variant& variant, Engine engine, const Arguments& arguments) {
    auto specialised = code.variants_.find_or_make(variant, [&] { return code.specialise(variant); });
    if (specialised != specialised_) probe_ = {};
    specialised_ = std::move(specialised);

    specialised_->probe.ask(probe_, arguments.uniforms, {arguments.width, arguments.height}, arguments.max_iterations);
    key_.first = probe_.answers;
    key_.second = engine;
    invocation_.bind(
        specialised_->routines.find_or_make(key_, [&] { return code.make_routine(variant, key_.first, engine); }),
        arguments);
    return invocation_;
}

}  // namespace shd
