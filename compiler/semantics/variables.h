#pragma once

#include <unordered_map>
#include <utility>

#include "semantics/intrinsics.h"
#include "semantics/tree.h"

namespace shd::semantics {

/// What each component of each variable holds at the point that the emitter has reached. Changes
/// are journalled, so that a branch can be undone and merged: this is the construction of SSA.
class Variables {
public:
    /// A scalar, a vector or a row of a matrix within a variable: the unit of phis.
    struct Row {
        const Variable* variable = nullptr;
        uint32_t first = 0;
        std::array<ir::Lane, ir::max_width> lanes{};
        ir::Value packed{};

        uint32_t size() const { return variable->type->components[first].columns; }
        auto key() const { return std::pair(variable->id, first); }
    };
    using Rows = std::vector<Row>;

    explicit Variables(ir::Builder& out) : out_(out) {}

    /// A variable that is out of scope holds lanes without a value.
    const Lanes& lanes(const Variable& variable) { return storage(variable); }
    bool is_set(const Variable& variable) { return !storage(variable).empty() && storage(variable)[0].value; }
    void set(const Variable& variable, uint32_t component, ir::Lane lane);
    void set(const Variable& variable, const Lanes& lanes);
    void forget(const Variable& variable) { set(variable, Lanes(variable.type->size())); }

    size_t mark() const { return journal_.size(); }
    void undo(size_t mark);

    /// Undoes the changes since `mark` and returns them. Call it while the arm's region is open.
    Rows leave_arm(size_t mark);
    /// Emits the phis of an `if` that has just closed.
    void merge(ir::Value condition, const Rows& then_rows, const Rows& else_rows);

    /// How many components have been handled since the last call.
    size_t take_visits() { return std::exchange(visits_, 0); }

    void add_rows(Rows& rows, const Variable& variable);
    ir::Value pack(const Row& row);
    void unpack(const Row& row, ir::Value value);

private:
    struct Change {
        const Variable* variable;
        uint32_t component;
        ir::Lane before;
    };

    Lanes& storage(const Variable& variable);
    Row current(const Variable& variable, uint32_t first);

    ir::Builder& out_;
    std::unordered_map<uint32_t, Lanes> storage_;  ///< by id; references to it stay valid
    std::vector<Change> journal_;
    size_t visits_ = 0;
};

}  // namespace shd::semantics
