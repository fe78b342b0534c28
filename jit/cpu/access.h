#pragma once

#include "backend.h"

namespace shd::jit::cpu {

class Target;

/// How a load gets a word to each lane.
enum class Access : uint8_t {
    Transposed,  ///< rows and columns are exchanged: a plain load from a band that the caller has transposed
    // The row is known when it starts, and the columns are a table.
    Plain,     ///< one load of consecutive words
    Shifted,   ///< consecutive words that would cross a cache line, permuted from two vectors that do not
    Window1,   ///< a permute of one vector,
    Window2,   ///< two,
    Window4,   ///< or four
    Quarters,  ///< narrow elements: a permute brings each four lanes their 16 bytes, and a byte shuffle picks from
               ///< those
    Shared,    ///< from the window of the columns that were last new to this plane
    // The position is known only when the load runs.
    Broadcast,  ///< all lanes read one word
    Tested,     ///< all read one row: a plain load if they prove consecutive, else one of the next two
    Gather,     ///< the processor's instruction
    Scalar,     ///< lane by lane
};

constexpr bool is_planned(Access access) { return access <= Access::Shared; }
/// Whether its address advances by a vector at each step.
constexpr bool slides(Access access) { return access <= Access::Shifted; }
constexpr uint32_t window_vectors(Access access) {
    return access == Access::Window4 ? 4 : access == Access::Window2 || access == Access::Shifted ? 2 : 1;
}

/// Chooses the access of each load of a program.
class LoadInspector {
public:
    explicit LoadInspector(const ir::Program& program);

    /// Looks at the columns that the loads read in this job. Their accesses come in program order.
    void inspect(const Job& job, const Target& target, std::vector<Access>& accesses) const;

private:
    struct Load {
        Access best;  ///< that its coordinates allow; `Plain` stands for all that are planned from a table
        uint32_t plane;
        ir::Inst column;
        size_t first_alike;
    };

    void share_windows(const Job& job, const Target& target, std::span<Access> accesses) const;

    std::vector<Load> loads_;
};

/// A comment line for each class of access that each source has, with the reason for the slow ones.
std::string describe_accesses(const ir::Program& program, std::span<const Access> accesses,
                              std::span<const std::string> sources);

}  // namespace shd::jit::cpu
