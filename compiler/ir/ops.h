#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace shd::ir {

enum class Op : uint8_t {
#define OP(id, ...) id,
#include "ir/ops.def"
#undef OP
};

/// What a value holds. Every lane is a 32-bit word; a true bool is all ones.
enum class Kind : uint8_t { None, Float, Int, Bool, Texel };

constexpr uint32_t true_bits = ~0U;

enum OpFlag : uint8_t {
    Pure = 1 << 0,        ///< may be shared, moved and removed
    Commutes = 1 << 1,    ///< the operands may be swapped
    Leaf = 1 << 2,        ///< has no operands and belongs to no region
    Scalar = 1 << 3,      ///< has width 1 in vector code too
    Indexed = 1 << 4,     ///< the immediate is a plain number
    SideEffect = 1 << 5,  ///< is seen from outside the program
    Marker = 1 << 6,      ///< opens, divides or closes a region
    Iterated = 1 << 7,    ///< is like a leaf, but has a table for each iteration of its loop
};

/// Computes `count` lanes. The result must not overlap an operand.
using Evaluator = void (*)(uint32_t* result, const uint32_t* const* operands, size_t count);

struct OpInfo {
    std::string_view name;
    std::string_view signature;
    Evaluator evaluate = nullptr;
};

/// What every pass asks of every instruction, kept small and in sight of the compiler.
inline constexpr std::array op_flags{
#define OP(id, name, signature, flags, ...) static_cast<uint8_t>(flags),
#include "ir/ops.def"
#undef OP
};
inline constexpr std::array op_arities{
#define OP(id, name, signature, ...) static_cast<uint8_t>(std::string_view(signature).size() - 1),
#include "ir/ops.def"
#undef OP
};

constexpr bool has_flag(Op op, OpFlag flag) { return (op_flags[static_cast<size_t>(op)] & flag) != 0; }
constexpr size_t arity_of(Op op) { return op_arities[static_cast<size_t>(op)]; }

extern const std::span<const OpInfo> op_table;

inline const OpInfo& info(Op op) { return op_table[static_cast<size_t>(op)]; }

/// The kind that a letter of a signature stands for; None for the wildcards.
constexpr Kind kind_of_letter(char letter) {
    switch (letter) {
    case 'f': return Kind::Float;
    case 'i': return Kind::Int;
    case 'b': return Kind::Bool;
    case 't': return Kind::Texel;
    default: return Kind::None;
    }
}

}  // namespace shd::ir
