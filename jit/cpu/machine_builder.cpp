#include "cpu/machine_builder.h"

namespace shd::jit::cpu {

void MachineBuilder::emit(Opcode opcode, Operand a, Operand b, Operand c, Operand d) {
    function_.code.push_back({.opcode = opcode, .operands = {a, b, c, d}, .origin = origin_});
}

/// The result goes in the first operand, and in those after it that are virtual but have no number.
Operand MachineBuilder::define(Bank bank, Instruction instruction, uint8_t results) {
    const Operand result = numbered(Operand::Virtual, function_.virtuals.size());
    function_.virtuals.insert(function_.virtuals.end(), results, {bank});
    positions_.resize(function_.virtuals.size(), function_.code.size());
    instruction.operands[0] = result;
    for (Operand& operand : instruction.operands)
        if (operand.kind == Operand::Virtual && operand.number < 0) operand = result;
    instruction.results = results;
    instruction.origin = origin_;
    function_.code.push_back(instruction);
    return result;
}

Operand MachineBuilder::resident(Bank bank, Operand home, bool is_invariant) {
    function_.virtuals.push_back({bank, home, is_invariant});
    return numbered(Operand::Virtual, function_.virtuals.size() - 1);
}

Operand MachineBuilder::add_to_pool(Bank bank, const std::vector<uint32_t>& words) {
    const auto [entry, is_new] = pooled_.try_emplace({bank, words});
    if (!is_new) return entry->second;
    entry->second = resident(bank, memory(Gp::Pool).plus(static_cast<uint32_t>(4 * function_.pool.size())), true);
    function_.pool.insert(function_.pool.end(), words.begin(), words.end());
    return entry->second;
}

Operand MachineBuilder::constant(uint32_t bits, Bank bank) { return add_to_pool(bank, std::vector(lanes(), bits)); }

Operand MachineBuilder::constants(const std::function<uint32_t(uint32_t)>& bits_of) {
    std::vector<uint32_t> words(lanes());
    for (uint32_t lane = 0; lane < lanes(); ++lane) words[lane] = bits_of(lane);
    return add_to_pool(Bank::Vector, words);
}

Operand MachineBuilder::byte_order(const std::function<uint32_t(uint32_t)>& source) {
    return constants([&](uint32_t lane) {
        uint32_t word = 0;
        for (uint32_t n = 0; n < 4; ++n) word |= source(4 * (lane % quarter_lanes) + n) << 8 * n;
        return word;
    });
}

std::vector<Operand> MachineBuilder::interleave(std::span<const Operand> values) {
    std::vector<Operand> vectors(values.begin(), values.end());
    const size_t half = values.size() / 2;
    for (size_t round = 1; round < values.size(); round *= 2) {
        const std::vector<Operand> before = vectors;
        for (size_t n = 0; n < half; ++n) std::ranges::copy(zip_words(before[n], before[n + half]), &vectors[2 * n]);
    }
    return vectors;
}

Instruction MachineBuilder::definition_of(Operand value) const {
    const bool is_resident = function_.virtuals[value.number].home.kind != Operand::None;
    return is_resident ? Instruction{} : function_.code[positions_[value.number]];
}

std::optional<uint32_t> MachineBuilder::word_of(Operand value) const {
    const Operand& home = function_.virtuals[value.number].home;
    if (home.base != Gp::Pool) return std::nullopt;
    const auto words = std::span(function_.pool).subspan(home.number / 4, lanes_);
    return std::ranges::count(words, words[0]) == lanes_ ? std::optional(words[0]) : std::nullopt;
}

}  // namespace shd::jit::cpu
