#pragma once

#include <cstdint>
#include <vector>

#include "ir/program.h"

namespace shd::ir {

/// Finds an earlier instruction that equals a new one. Entries leave in the reverse of their arrival,
/// so a chained hash table can live in two flat arrays.
class ValueTable {
public:
    /// If there is none, the new one will be `value`.
    Value find_or_add(const Program& program, const Inst& inst, Value value) {
        const uint32_t code = hash(inst);
        for (uint32_t at = heads_[bucket(code)]; at != end; at = entries_[at].next)
            if (entries_[at].code == code && program[entries_[at].value] == inst) return entries_[at].value;
        if (entries_.size() == heads_.size() / 2) reserve(4 * entries_.size());
        entries_.push_back({value, code, end});
        link(entries_.size() - 1);
        return value;
    }

    void reserve(size_t count) {
        entries_.reserve(count);
        heads_.assign(std::max(std::bit_ceil(2 * count), heads_.size()), end);
        for (size_t at = 0; at < entries_.size(); ++at) link(at);
    }

    void forget_from(Value first) {
        for (; !entries_.empty() && entries_.back().value >= first; entries_.pop_back())
            heads_[bucket(entries_.back().code)] = entries_.back().next;
    }

private:
    static constexpr uint32_t end = ~0U;

    struct Entry {
        Value value;
        uint32_t code;
        uint32_t next;
    };

    static uint32_t hash(const Inst& inst) {
        // The products do not wait for each other.
        const auto& [a, b, c, d] = inst.args;
        const uint64_t mixed = (uint64_t{inst.imm} << 8 | static_cast<uint8_t>(inst.op)) * 0x9E3779B97F4A7C15 +
                               a.index * 0xC2B2AE3D27D4EB4F + b.index * 0x165667B19E3779F9U +
                               (c.index + (uint64_t{d.index} << 16)) * 0xD6E8FEB86659FD93;
        return static_cast<uint32_t>(mixed >> 32 ^ mixed >> 48);
    }

    size_t bucket(uint32_t code) const { return code & (heads_.size() - 1); }

    void link(size_t at) {
        uint32_t& head = heads_[bucket(entries_[at].code)];
        entries_[at].next = head;
        head = static_cast<uint32_t>(at);
    }

    std::vector<uint32_t> heads_ = std::vector<uint32_t>(256, end);
    std::vector<Entry> entries_;
};

}  // namespace shd::ir
