#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/ops.h"

namespace shd::ir {

constexpr unsigned max_width = 4;

/// The result of an instruction, which is its position in the program.
struct Value {
    static constexpr uint32_t none = ~0U;
    uint32_t index = none;

    explicit operator bool() const { return index != none; }
    auto operator<=>(const Value&) const = default;

    // A value is its own iterator, so that `for (Value v : program.values())` works.
    Value operator*() const { return *this; }
    void operator++() { ++index; }
};

struct ValueRange {
    Value first;
    Value past_last;

    Value begin() const { return first; }
    Value end() const { return past_last; }
};

/// One component of a vector value.
struct Lane {
    Value value;
    uint8_t index = 0;

    bool operator==(const Lane&) const = default;
};

/// In the immediate of `neighbour`, beside the axis: where it cannot be had, the pixel's own value will do.
constexpr uint32_t neighbour_or_self = 2;

/// The immediate of `sample` and `fetch`.
struct Read {
    /// Which of the sampler's filters it takes, if either. The last needs no sampler at all.
    enum Filtering : uint8_t { Magnify, Minify, Point, Unsampled };

    uint8_t texture = 0;
    uint8_t sampler = 0;
    Filtering filtering = Magnify;
    bool codes = false;  ///< its channels are integers, as stored
};

/// `load` reads the uniforms from plane 0, and a texture's planes from the numbers after it.
constexpr uint32_t uniform_plane = 0;
constexpr uint32_t planes_per_texture = 4;
constexpr uint32_t first_plane_of(uint32_t texture) { return 1 + texture * planes_per_texture; }

/// The immediate of `loop`. All pixels that reach a counted loop take the same few trips, so it can be run ahead.
enum Trips : uint8_t { Unknown, Counted };

/// The immediate of `loop_uniform`, `loop_column` and `loop_row`.
struct LoopTable {
    uint16_t table = 0;
    uint16_t loop = 0;
};

/// The immediate of loads and stores. Elements narrower than a word are unsigned, and what is stored must fit.
struct MemoryOperand {
    uint16_t plane = 0;
    uint16_t bytes_short = 0;  ///< of a word, so that a bare plane number means words

    static uint32_t of(uint32_t plane, uint32_t bytes) { return plane | (4 - bytes) << 16; }
    uint32_t bytes() const { return 4 - bytes_short; }
    uint32_t largest() const { return ~0U >> 8 * bytes_short; }
};

/// An operand of width 1 is repeated across the width of the instruction.
struct Inst {
    Op op = Op::Const;
    Kind kind = Kind::None;
    uint8_t width = 1;
    uint32_t imm = 0;
    std::array<Value, 4> args{};

    bool has(OpFlag flag) const { return has_flag(op, flag); }
    size_t arity() const { return std::min(op == Op::Compose ? width : arity_of(op), args.size()); }
    std::span<const Value> operands() const { return {args.data(), arity()}; }
    std::span<Value> operands() { return {args.data(), arity()}; }
    Lane composed(unsigned lane) const { return {args[lane], static_cast<uint8_t>((imm >> (2 * lane)) & 3)}; }
    Read read() const { return std::bit_cast<Read>(imm); }
    LoopTable loop_table() const { return std::bit_cast<LoopTable>(imm); }
    bool is_counted_loop() const { return op == Op::Loop && imm == Counted; }
    /// After the split by rate: whether it is computed before the kernel runs, and if so, for each of what.
    bool is_known_ahead() const { return has(Leaf) || has(Iterated); }
    bool is_column() const { return op == Op::Column || op == Op::LoopColumn; }
    bool is_row() const { return op == Op::Row || op == Op::LoopRow; }
    /// Whether it has one word for each position along an axis, whatever the position along the other.
    bool is_known_along(size_t axis) const { return is_known_ahead() && !(axis == 0 ? is_row() : is_column()); }
    bool is_store() const { return op == Op::Store || op == Op::Store2 || op == Op::Store4; }
    /// Whether each operand ends as one byte.
    bool makes_bytes() const { return op == Op::PackBytes || (op == Op::Store && memory().bytes() == 1); }
    bool reads_mipmap() const { return op == Op::SampleMip || op == Op::FetchMip; }
    bool loads_pixels() const { return op == Op::Load && imm != uniform_plane; }
    MemoryOperand memory() const { return std::bit_cast<MemoryOperand>(imm); }
    bool operator==(const Inst&) const = default;
};

/// A flat array of SSA instructions with structured regions, which describes the work of one pixel.
struct Program {
    std::vector<Inst> insts;
    std::vector<uint32_t> array_sizes;

    bool operator==(const Program&) const = default;
    uint32_t size() const { return static_cast<uint32_t>(insts.size()); }
    ValueRange values() const { return {{0}, {size()}}; }
    const Inst& operator[](Value v) const { return insts[v.index]; }

    std::optional<uint32_t> constant_bits(Value v) const {
        const Inst& inst = (*this)[v];
        return inst.op == Op::Const ? std::optional(inst.imm) : std::nullopt;
    }

    std::optional<float> constant_float(Value v) const {
        const Inst& inst = (*this)[v];
        if (inst.op != Op::Const || inst.kind != Kind::Float) return std::nullopt;
        return std::bit_cast<float>(inst.imm);
    }

    bool has(Op op) const {
        return std::any_of(insts.begin(), insts.end(), [&](const Inst& inst) { return inst.op == op; });
    }

    /// One more than the largest immediate of `op`: how many planes, tables or buffers it needs.
    uint32_t count_of(Op op) const {
        uint32_t count = 0;
        for (const Inst& inst : insts)
            if (inst.op == op && inst.imm >= count) count = inst.imm + 1;
        return count;
    }
};

/// One fact for each value of a program.
template <class T> class ValueMap {
public:
    ValueMap() = default;
    explicit ValueMap(const Program& program, T initial = {}) : cells_(program.size(), Cell{initial}) {}

    /// For a program that has grown.
    void extend(const Program& program) { cells_.resize(program.size()); }
    uint32_t size() const { return static_cast<uint32_t>(cells_.size()); }

    T& operator[](Value v) { return cells_[v.index].fact; }
    const T& operator[](Value v) const { return cells_[v.index].fact; }

private:
    struct Cell {  // keeps bool away from vector<bool>
        T fact;
    };
    std::vector<Cell> cells_;
};

}  // namespace shd::ir
