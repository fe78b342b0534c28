#pragma once

#include "cpu/target.h"

namespace shd::jit::cpu {

/// Whether a kernel of this program might draw several rows at once.
bool can_jam_rows(const ir::Program& program);

/// For each table of rows, another that has at each row what this one has at the next; or `no_table`.
void find_successors(const Job& job, std::vector<uint16_t>& successors);
constexpr uint16_t no_table = UINT16_MAX;

/// A program with the accesses of its loads, in their order.
struct Jammed {
    ir::Program program;
    std::vector<Access> accesses;
    Abi::Jam jam{};
};

/// The program for as many rows as pay. It may be one.
Jammed jam_rows(const ir::Program& program, std::span<const Access> accesses, std::span<const uint16_t> successors,
                const Registers& registers);

}  // namespace shd::jit::cpu
