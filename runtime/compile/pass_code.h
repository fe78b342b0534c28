#pragma once

#include "cache.h"
#include "passes/pipeline.h"

namespace shd {

/// The scalar code of a pass, and its specialisations.
class PassCode {
public:
    PassCode(ir::Program scalar, size_t uniform_count, passes::Level level);

    const ir::Program& scalar() const { return scalar_; }

    /// Whether it has a branch or a loop that is the same for all pixels, and the uniform words that decide those.
    bool has_choices() const { return has_choices_; }
    std::span<const uint32_t> deciding_words() const { return deciding_words_; }
    /// For all uniforms that lead the same way as these, it gives the same object.
    std::shared_ptr<const ir::Program> specialise(std::span<const std::optional<uint32_t>> uniforms) const;

private:
    ir::Program scalar_;
    ir::Program marked_;  ///< with its counted loops, if it has choices
    passes::Level level_;
    bool has_choices_ = false;
    std::vector<uint32_t> deciding_words_;
    jit::Cache<std::vector<ir::Inst>, ir::Program> specialised_;
};

}  // namespace shd
