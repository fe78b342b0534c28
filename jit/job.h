#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stop_token>
#include <vector>

#include "ir/program.h"

/// The form in which every back end takes its work.
namespace shd::jit {

/// Some rows, or some columns.
struct Span {
    uint32_t first = 0;
    uint32_t end = 0;

    bool operator==(const Span&) const = default;
    bool is_empty() const { return first >= end; }
    uint32_t size() const { return is_empty() ? 0 : end - first; }
    /// The least span that holds both.
    Span with(Span other) const {
        if (is_empty() || other.is_empty()) return is_empty() ? other : *this;
        return {std::min(first, other.first), std::max(end, other.end)};
    }
};

/// Rows of elements, with any stride and alignment.
struct Plane {
    std::byte* data = nullptr;
    ptrdiff_t stride = 0;  ///< in bytes
    uint32_t width = 0;    ///< in elements
    uint32_t height = 0;
    uint32_t element = 4;  ///< its bytes, as the program's memory operands have them
    /// A ring has memory for only so many rows, which later ones use again. Only loads whose row is known ahead read
    /// it.
    uint32_t ring = UINT32_MAX;

    std::byte* at(size_t x, uint32_t y) const { return data + (y < ring ? y : y % ring) * stride + x * element; }

    uint32_t word(uint32_t x, uint32_t y) const {
        uint32_t value = 0;
        copy_element(&value, at(x, y));
        return value;
    }

    /// Each size is spelt out, which saves a call.
    void copy_element(void* to, const void* from) const {
        if (element == 4) std::memcpy(to, from, 4);
        else if (element == 1) std::memcpy(to, from, 1);
        else if (element == 2) std::memcpy(to, from, 2);
        else std::memcpy(to, from, 3);
    }
};

/// Values that were computed ahead: each table has a word for every column, or for every row.
struct Tables {
    uint32_t length = 0;
    std::vector<uint32_t> words;
    uint64_t revision = 0;  ///< grows whenever they are computed

    std::span<const uint32_t> operator[](uint32_t n) const { return {words.data() + size_t{n} * length, length}; }
};

/// The tables of a counted loop. The last three have each of theirs once for each iteration, one after another.
struct LoopTables {
    uint32_t iterations = 0;        ///< in all, if the loop is entered several times
    const Tables* tests = nullptr;  ///< a word for each `repeats`; past their end it gives false
    const Tables* uniforms = nullptr;
    const Tables* columns = nullptr;
    const Tables* rows = nullptr;
};

/// What ends a job early. Back ends ask at each row, and within one that takes long.
struct Limits {
    using Clock = std::chrono::steady_clock;

    uint32_t max_iterations = 1'000'000;
    const std::stop_token* stop = nullptr;
    std::optional<Clock::time_point> deadline{};

    bool is_cancelled() const { return stop != nullptr && stop->stop_requested(); }
    bool is_late() const { return deadline && Clock::now() >= *deadline; }
    bool is_interrupted() const { return is_cancelled() || is_late(); }
};

struct Code;

/// One stage of a frame: a program, and what its leaves, loads and stores refer to.
struct Job {
    const Code* code = nullptr;
    uint32_t width = 0;
    uint32_t height = 0;
    std::span<const Plane> sources{};
    std::span<const Plane> targets{};
    /// Each is one row. On the host it belongs to the thread, and has `counter_copies` words for each element, and for
    /// a spare one before the first.
    std::span<const Plane> counters{};
    const Tables* columns = nullptr;
    const Tables* rows = nullptr;
    std::span<const LoopTables> loops{};
    std::span<const std::array<std::byte, 256>> lookups{};
    Limits limits{};
    /// The columns that it must draw, if its back end `draws_parts`. They start at a multiple of `widest_step`, and end
    /// at one or with the row.
    Span part{0, UINT32_MAX};

    uint32_t size(size_t axis) const { return axis == 0 ? width : height; }

    /// Grows whenever a table of a loop is computed.
    uint64_t revision_of_loops() const;

    /// The rest take a value that is known ahead. A leaf has one iteration.
    uint32_t iterations_of(const ir::Inst& value) const {
        return value.has(ir::Iterated) ? loops[value.loop_table().loop].iterations : 1;
    }

    /// A word for each column, one for each row, or one alone. That of a constant lies in `value`.
    std::span<const uint32_t> table_of(const ir::Inst& value, uint32_t iteration = 0) const {
        if (value.op == ir::Op::Column || value.op == ir::Op::Row)
            return (*(value.op == ir::Op::Row ? rows : columns))[value.imm];
        if (value.op == ir::Op::Const) return {&value.imm, 1};
        if (value.op == ir::Op::Uniform)
            return {reinterpret_cast<const uint32_t*>(sources[ir::uniform_plane].data) + value.imm, 1};
        const LoopTables& loop = loops[value.loop_table().loop];
        const Tables* const tables = value.is_column() ? loop.columns : value.is_row() ? loop.rows : loop.uniforms;
        return (*tables)[value.loop_table().table * loop.iterations + iteration];
    }

    /// `position` is the column or the row, whichever the value depends on.
    uint32_t value_of(const ir::Inst& value, uint32_t position, uint32_t iteration = 0) const {
        return table_of(value, iteration)[value.is_column() || value.is_row() ? position : 0];
    }
};

/// Neighbouring pixels tend to hit the same counter. Giving them different copies of it, side by
/// side, keeps each addition from waiting for the one before.
constexpr uint32_t counter_copies = 4;

/// One job's view of a plane that an earlier job of its group writes, and that never exists whole.
struct Window {
    uint32_t writer = 0;
    uint32_t target = 0;
    uint32_t reader = 0;
    uint32_t source = 0;
    /// For each column, and for each row, of the reader: those that it may load. Neither end ever decreases.
    std::array<std::span<const Span>, 2> reach{};
};

/// Jobs that run together, a part of the picture at a time.
struct Group {
    std::span<const Job> jobs;
    std::span<const Window> windows{};  ///< in the order of their readers
    uint64_t revision = 0;              ///< grows whenever their reach may have changed

    bool is_window(uint32_t job, uint32_t target) const;
    /// Whether anything that it writes outlasts the group. The other jobs run only where their readers need them.
    bool is_root(uint32_t job) const;

    /// Parts of the picture are measured in the columns or rows of the largest root.
    uint32_t size(size_t axis) const;
    /// A root's own columns or rows for a part. Parts that tile the group give shares that tile the root.
    Span share(uint32_t job, size_t axis, Span part, uint32_t of) const;
    /// Bounds inference: by job, all that it must compute for a part, its share included, in whole units of `grain`.
    void find_bounds(size_t axis, Span part, std::span<Span> bounds, uint32_t grain = 1) const;
    /// The other way: a part that has all which depends on some columns or rows of one job. `spans` is room by job.
    Span find_dependents(size_t axis, uint32_t job, Span changed, std::span<Span> spans) const;
};

struct alignas(64) CacheLine {
    std::array<uint32_t, 16> words;
};

/// Memory that is aligned for any vector, and only grows.
class AlignedBytes {
public:
    void reserve(size_t size) {
        if (lines_.size() <= size / sizeof(CacheLine)) lines_.resize(size / sizeof(CacheLine) + 1);
    }
    std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
    const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }

private:
    std::vector<CacheLine> lines_;
};

/// What one thread needs to run kernels.
struct Workspace {
    AlignedBytes scratch;
    AlignedBytes transposed;
    AlignedBytes discarded;
};

}  // namespace shd::jit
