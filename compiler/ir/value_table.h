#pragma once

#include <cstdint>
#include <vector>

#include "ir/program.h"

namespace shd::ir {

/// Finds an earlier instruction that equals a new one. Entries leave in the reverse of their arrival,
/// so a chained hash table can live in two flat arrays.
class ValueTable {
public:
    Value find(const Program& program, const Inst& inst) const {
        const uint32_t code = hash(inst);
        for (uint32_t at = heads_[bucket(code)]; at != end; at = entries_[at].next)
            if (entries_[at].code == code && program[entries_[at].value] == inst) return entries_[at].value;
        return {};
    }

    void add(const Inst& inst, Value value) {
        entries_.push_back({value, hash(inst), end});
        if (entries_.size() <= heads_.size()) return link(entries_.size() - 1);
        heads_.assign(heads_.size() * 4, end);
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
        constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        uint64_t mixed = (uint64_t{inst.imm} << 8 | static_cast<uint8_t>(inst.op)) * golden_ratio;
        for (const Value arg : inst.args) mixed = (std::rotl(mixed, 23) ^ arg.index) * golden_ratio;
        return static_cast<uint32_t>(mixed >> 32);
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
