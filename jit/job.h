#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stop_token>
#include <vector>

#include "ir/program.h"

namespace shd::jit {

/// Rows of elements, with any stride and alignment.
struct Plane {
    std::byte* data = nullptr;
    ptrdiff_t stride = 0;  ///< in bytes
    uint32_t width = 0;    ///< in elements
    uint32_t height = 0;
    uint32_t element = 4;  ///< its bytes, as the program's ports have them
    uint32_t top = 0;      ///< the number of the row at `data`

    std::byte* at(size_t x, uint32_t y) const { return data + (ptrdiff_t{y} - top) * stride + x * element; }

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

    std::span<const uint32_t> operator[](uint32_t n) const { return {words.data() + size_t{n} * length, length}; }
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

/// What the leaves, loads and stores of a program refer to. Every back end takes its work in this form.
struct Job {
    uint32_t width = 0;
    std::span<const Plane> sources;
    std::span<const Plane> targets;
    const Tables* columns = nullptr;
    const Tables* rows = nullptr;
    Limits limits{};
    std::span<const std::array<std::byte, 256>> lookups{};

    /// The value of a leaf that is the same all along row `y`.
    uint32_t value_of(const ir::Inst& leaf, uint32_t y) const {
        if (leaf.op == ir::Op::Row) return (*rows)[leaf.imm][y];
        return leaf.op == ir::Op::Uniform ? sources[ir::uniform_plane].word(leaf.imm, 0) : leaf.imm;
    }
};

/// Neighbouring pixels tend to hit the same counter. Giving them different copies of it, side by
/// side, keeps each addition from waiting for the one before.
constexpr uint32_t counter_copies = 4;

struct alignas(64) CacheLine {
    std::array<uint32_t, 16> words;
};

/// Memory that is aligned for any vector, and only grows.
class AlignedBytes {
public:
    std::byte* reserve(size_t size) {
        if (lines_.size() <= size / sizeof(CacheLine)) lines_.resize(size / sizeof(CacheLine) + 1);
        return reinterpret_cast<std::byte*>(lines_.data());
    }
    const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }

private:
    std::vector<CacheLine> lines_;
};

/// What one thread needs for its share of a job.
struct Workspace {
    AlignedBytes scratch;
    AlignedBytes strip;
    AlignedBytes turned;
    std::vector<Plane> planes;
    std::vector<std::vector<uint32_t>> counters;  ///< by buffer
};

struct Rows {
    uint32_t first = 0;
    uint32_t end = 0;
};

}  // namespace shd::jit
