#pragma once

#include <map>
#include <unordered_map>

#include "semantics/tree.h"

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
    void add(Effects& effects, const Node* root);
    void add(Effects& effects, const Statement& statement);

private:
    const Effects& of(const Function& function);

    std::unordered_map<const Function*, Effects> functions_;
    size_t depth_ = 0;
};

}  // namespace shd::semantics
