#pragma once

#include "engine/probe.h"
#include "engine/routine.h"
#include "pixels/variant.h"

namespace shd {

/// The scalar code of a pass, and the routines that have been made of it.
class PassCode {
public:
    /// `module` must outlive this.
    PassCode(const semantics::Module& module, ir::Program scalar, passes::Level level);

    const ir::Program& scalar() const { return scalar_; }

    /// Asks, for each coordinate of each read, whether it is that of the pixel being drawn.
    struct OwnPixel {
        Probe probe;
        std::vector<uint32_t> textures;  ///< by question
    };
    const OwnPixel& own_pixel() const;

    /// The kernel that finishes a target with subsampled chroma.
    std::shared_ptr<const Routine> packer(const Layout& layout, Engine engine) const;

private:
    friend class PassRunner;

    /// The code for one variant. Which taps it needs depends on the numbers, so a probe comes first.
    struct Specialised {
        explicit Specialised(Probe asked) : probe(std::move(asked)) {}

        Probe probe;
        Cache<std::pair<std::vector<bool>, Tuning>, Routine> routines;
    };

    /// The same pass, for the uniforms that lead the same way as these.
    std::shared_ptr<const PassCode> decided_by(std::span<const std::optional<uint32_t>> uniforms) const;
    std::shared_ptr<const Specialised> specialise(const Variant& variant) const;
    std::shared_ptr<const Routine> make_routine(const Variant& variant, const std::vector<bool>& answers,
                                                Tuning tuning) const;

    const semantics::Module& module_;
    ir::Program scalar_;
    passes::Level level_;
    std::vector<bool> decides_;  ///< by word: whether it chooses a path; empty if the frame chooses none
    Cache<std::vector<ir::Inst>, PassCode> decided_;
    Cache<Variant, Specialised> variants_;
    Cache<std::monostate, OwnPixel> own_pixel_;
    Cache<std::pair<Layout, Tuning>, Routine> packers_;
};

/// Runs one pass on a stream of frames.
class PassRunner {
public:
    /// Finds the routine that suits these formats and values.
    void bind(const PassCode& general, const Variant& variant, Engine engine, const Arguments& arguments);

    Invocation& invocation() { return invocation_; }
    const Invocation& invocation() const { return invocation_; }

private:
    const PassCode& decide(const PassCode& code, const Arguments& arguments);

    std::vector<std::optional<uint32_t>> settled_;
    std::shared_ptr<const PassCode> decided_;
    std::shared_ptr<const PassCode::Specialised> specialised_;
    Probe::State probe_;
    std::pair<std::vector<bool>, Tuning> key_;
    Invocation invocation_;
};

}  // namespace shd
