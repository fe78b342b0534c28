// Sequences a parallel copy by following its chains and then breaking its cycles. A cycle goes through memory, since no
// register may be free at a join.
#include "cpu/moves.h"

#include <map>
#include <tuple>
#include <utility>

namespace shd::jit::cpu {
namespace {

bool is_register(const Operand& operand) { return operand.kind == Operand::Vector || operand.kind == Operand::Mask; }

auto key_of(const Operand& place) { return std::tuple(place.kind, place.base, place.number); }

}  // namespace

void emit_move(std::vector<Instruction>& code, const Registers& registers, const Move& move) {
    if (move.to == move.from) return;
    const auto bank = static_cast<size_t>(move.bank);
    const Opcode opcode = registers.move[bank];
    const Operand spare = numbered(move.bank == Bank::Vector ? Operand::Vector : Operand::Mask, registers.spare[bank]);
    const bool is_direct = is_register(move.to) || is_register(move.from);
    if (!is_direct) code.push_back({opcode, {spare, move.from}});
    code.push_back({opcode, {move.to, is_direct ? move.from : spare}});
}

void emit_parallel_moves(std::vector<Instruction>& code, const Registers& registers, std::vector<Move> moves,
                         Operand temporary) {
    struct Place {
        size_t readers = 0;
        Move* writer = nullptr;  ///< until it has been emitted
    };
    std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
    std::map<decltype(key_of({})), Place> places;
    for (Move& move : moves) {
        ++places[key_of(move.from)].readers;
        places[key_of(move.to)].writer = &move;
    }

    // Writing one place may free the place that it read, and so on down a chain.
    const auto emit_chain = [&](Place* place, const Operand& saved) {
        while (place->writer != nullptr && place->readers == 0) {
            const Move move = *std::exchange(place->writer, nullptr);
            emit_move(code, registers, {move.bank, move.to, move.from == saved ? temporary : move.from});
            place = &places[key_of(move.from)];
            --place->readers;
        }
    };
    for (const Move& move : moves) emit_chain(&places[key_of(move.to)], {});

    // Only cycles remain. Saving one place of each makes it a chain.
    for (const Move& move : moves) {
        Place& place = places[key_of(move.to)];
        if (place.writer == nullptr) continue;
        emit_move(code, registers, {move.bank, temporary, move.to});
        place.readers = 0;
        emit_chain(&place, move.to);
    }
}

}  // namespace shd::jit::cpu
