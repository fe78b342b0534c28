#pragma once

#include "engine/probe.h"
#include "engine/routine.h"
#include "pixels/variant.h"

namespace shd {

/// The scalar code of a pass, and the routines that have been made of it.
class PassCode {
public:
    /// `module` must outlive this.
    PassCode(const semantics::Module& module, ir::Program scalar, passes::Level level)
        : module_(module), scalar_(std::move(scalar)), level_(level) {}

    const ir::Program& scalar() const { return scalar_; }

private:
    friend class PassRunner;

    /// The code for one variant. Which taps it needs depends on the numbers, so a probe comes first.
    struct Specialised {
        explicit Specialised(Probe asked) : probe(std::move(asked)) {}

        Probe probe;
        Cache<std::pair<std::vector<bool>, Engine>, Routine> routines;
    };

    std::shared_ptr<const Specialised> specialise(const Variant& variant) const;
    std::shared_ptr<const Routine> make_routine(const Variant& variant, const std::vector<bool>& answers,
                                                Engine engine) const;

    const semantics::Module& module_;
    ir::Program scalar_;
    passes::Level level_;
    Cache<Variant, Specialised> variants_;
};

/// Runs one pass on a stream of frames.
class PassRunner {
public:
    /// Finds the routine that suits these formats and values.
    Invocation& bind(const PassCode& code, const Variant& variant, Engine engine, const Arguments& arguments);

private:
    std::shared_ptr<const PassCode::Specialised> specialised_;
    Probe::State probe_;
    std::pair<std::vector<bool>, Engine> key_;
    Invocation invocation_;
};

}  // namespace shd
