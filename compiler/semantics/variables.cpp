#include "semantics/variables.h"

#include <algorithm>

namespace shd::semantics {

using ir::Lane;
using ir::Value;

Lanes& Variables::storage(const Variable& variable) {
    const auto [entry, is_new] = storage_.try_emplace(variable.id, variable.type->size());
    if (is_new) visits_ += variable.type->size();
    return entry->second;
}

void Variables::set(const Variable& variable, uint32_t component, Lane lane) {
    Lane& slot = storage(variable)[component];
    ++visits_;
    if (slot == lane) return;
    journal_.push_back({&variable, component, slot});
    slot = lane;
}

void Variables::set(const Variable& variable, const Lanes& lanes) {
    for (uint32_t n = 0; n < lanes.size(); ++n) set(variable, n, lanes[n]);
}

void Variables::undo(size_t mark) {
    for (; journal_.size() > mark; journal_.pop_back()) {
        const Change& change = journal_.back();
        storage(*change.variable)[change.component] = change.before;
    }
}

Variables::Row Variables::current(const Variable& variable, uint32_t first) {
    Row row{&variable, first};
    for (uint32_t n = 0; n < row.size(); ++n) {
        // A variable that only one arm declares is zero in the other.
        const Lane lane = storage(variable)[first + n];
        row.lanes[n] = lane.value ? lane : Lane{out_.constant(kind_of(variable.type->components[first].type->base), 0)};
    }
    return row;
}

Value Variables::pack(const Row& row) {
    const Row now = current(*row.variable, row.first);
    return out_.compose(std::span(now.lanes).first(row.size()));
}

void Variables::unpack(const Row& row, Value value) {
    for (uint32_t n = 0; n < row.size(); ++n) set(*row.variable, row.first + n, out_.lane(value, n));
}

void Variables::add_rows(Rows& rows, const Variable& variable) {
    if (!is_set(variable)) return;
    for (uint32_t first = 0; first < variable.type->size(); first += rows.back().size())
        rows.push_back({&variable, first});
}

Variables::Rows Variables::leave_arm(size_t mark) {
    Rows rows;
    visits_ += 2 * (journal_.size() - mark);
    for (const Change& change : std::span(journal_).subspan(mark)) {
        if (!storage(*change.variable)[change.component].value) continue;
        rows.push_back(
            {change.variable, change.component - change.variable->type->components[change.component].column});
    }
    std::sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.key() < b.key(); });
    rows.erase(std::unique(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.key() == b.key(); }),
               rows.end());
    for (Row& row : rows) {
        row = current(*row.variable, row.first);
        row.packed = pack(row);
    }
    undo(mark);
    return rows;
}

void Variables::merge(Value condition, const Rows& then_rows, const Rows& else_rows) {
    auto next_then = then_rows.begin();
    auto next_else = else_rows.begin();
    while (next_then != then_rows.end() || next_else != else_rows.end()) {
        const bool then_is_first =
            next_else == else_rows.end() || (next_then != then_rows.end() && next_then->key() < next_else->key());
        const Row row = then_is_first ? *next_then : *next_else;
        const auto take = [&](Rows::const_iterator& next, const Rows& rows) {
            if (next != rows.end() && next->key() == row.key()) return *next++;
            Row unchanged = current(*row.variable, row.first);
            unchanged.packed = pack(unchanged);
            return unchanged;
        };
        const Row yes = take(next_then, then_rows);
        const Row no = take(next_else, else_rows);
        const Value phi = out_.emit(ir::Op::Phi, {condition, yes.packed, no.packed});
        // A component that neither arm changed stays what it was, which may be a constant.
        for (uint32_t n = 0; n < row.size(); ++n)
            set(*row.variable, row.first + n, yes.lanes[n] == no.lanes[n] ? yes.lanes[n] : out_.lane(phi, n));
    }
}

}  // namespace shd::semantics
