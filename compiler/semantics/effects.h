#pragma once

#include <map>
#include <unordered_map>

#include "semantics/tree.h"
#include "syntax/diagnostics.h"

namespace shd::semantics {

/// What running a piece of the tree may do, through its calls too.
struct Effects {
    using Variables = std::map<uint32_t, const Variable*>;  ///< by id, so that the order is repeatable

    Variables read;  ///< not those that callees read
    Variables written;
    bool calls = false;
    bool breaks = false;
    bool returns = false;
    bool discards = false;
};

class EffectFinder {
public:
    explicit EffectFinder(syntax::Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

    void add(Effects& effects, const Node* root);
    void add(Effects& effects, const Statement& statement);

private:
    const Effects& of(const Function& function);

    syntax::Diagnostics& diagnostics_;
    std::unordered_map<const Function*, Effects> functions_;
};

}  // namespace shd::semantics
