// Blocked transposition, in tiles that fit in registers. A kernel that read down the columns itself would touch a cache
// line for each lane.
#include "cpu/transpose.h"

#include <utility>

namespace shd::jit::cpu {
namespace {

/// The compiler's own vectors, which serve every processor.
using Line [[gnu::vector_size(16)]] = uint8_t;

using Bytes = std::make_integer_sequence<uint32_t, sizeof(Line)>;

#ifdef __aarch64__

/// Takes the even elements of `size` bytes from `a` and `b` in turn, or the odd ones.
template <uint32_t size, uint32_t odd, uint32_t... n>
Line alternate(Line a, Line b, std::integer_sequence<uint32_t, n...> /*bytes*/) {
    return __builtin_shufflevector(a, b,
                                   (n / size % 2 * sizeof(Line) + (n / (2 * size) * 2 + odd) * size + n % size)...);
}

/// Transposes squares of two elements, then squares of two such squares, and so on. That is cheaper here than zipping.
template <uint32_t size, size_t side> void transpose_lines(std::array<Line, side>& lines) {
    constexpr size_t apart = size * side / sizeof(Line);
#pragma GCC unroll 16
    for (size_t n = 0; n < side; ++n) {
        if ((n & apart) != 0) continue;
        const Line odd = alternate<size, 1>(lines[n], lines[n + apart], Bytes{});
        lines[n] = alternate<size, 0>(lines[n], lines[n + apart], Bytes{});
        lines[n + apart] = odd;
    }
    if constexpr (2 * apart < side) transpose_lines<2 * size>(lines);
}

#else

/// Takes elements of `size` bytes from `a` and `b` in turn, from their bytes `first` on.
template <uint32_t size, uint32_t first, uint32_t... n>
Line zip_half(Line a, Line b, std::integer_sequence<uint32_t, n...> /*bytes*/) {
    return __builtin_shufflevector(a, b, (first + n / size % 2 * sizeof(Line) + n / (2 * size) * size + n % size)...);
}

/// Zipping the halves of a square, once for each bit of an index, swaps its rows and columns.
template <uint32_t size, size_t side> void transpose_lines(std::array<Line, side>& lines) {
#pragma GCC unroll 4
    for (uint32_t round = 1; round < side; round *= 2) {
        const std::array<Line, side> before = lines;
        for (uint32_t n = 0; n < side / 2; ++n) {
            lines[2 * n] = zip_half<size, 0>(before[n], before[n + side / 2], Bytes{});
            lines[2 * n + 1] = zip_half<size, sizeof(Line) / 2>(before[n], before[n + side / 2], Bytes{});
        }
    }
}

#endif

/// Transposes a square of 16 bytes a side.
template <uint32_t size>
[[gnu::always_inline, gnu::flatten]] inline void transpose_tile(const std::byte* const* rows, size_t offset,
                                                                std::byte* to, ptrdiff_t stride) {
    constexpr uint32_t side = sizeof(Line) / size;
    std::array<Line, side> lines;
    for (uint32_t n = 0; n < side; ++n) std::memcpy(&lines[n], rows[n] + offset, sizeof(Line));
    transpose_lines<size>(lines);
    for (uint32_t n = 0; n < side; ++n) std::memcpy(to + n * stride, &lines[n], sizeof(Line));
}

/// Transposes the first columns, as far as they are neighbours and fill a tile, and returns how many that is. The last
/// tile of each way overlaps the one before.
template <uint32_t size>
uint32_t transpose_tiles(const Plane& source, std::span<const uint32_t> columns, std::span<const uint32_t> rows,
                         const Plane transposed) {
    constexpr uint32_t side = sizeof(Line) / size;
    constexpr uint32_t tiles_per_band = sizeof(CacheLine) / sizeof(Line);
    constexpr size_t rows_ahead = 32;
    const bool descends = columns.back() < columns.front();
    uint32_t count = 0;
    while (count < columns.size() && columns[count] == (descends ? columns[0] - count : columns[0] + count)) ++count;
    if (count < side || rows.size() < side) return 0;
    const std::byte* const band = source.at(columns[descends ? count - 1 : 0], 0);
    const ptrdiff_t source_stride = source.stride;
    const ptrdiff_t stride = descends ? -transposed.stride : transposed.stride;
    std::byte* const corner = transposed.at(0, descends ? count - 1 : 0);
    for (size_t next = 0; next < rows.size(); next += side) {
        const size_t x = std::min(next, rows.size() - side);
        std::array<const std::byte*, side> starts;
        for (uint32_t n = 0; n < side; ++n) starts[n] = band + rows[x + n] * source_stride;
        // The processor does not foresee a walk down a column.
        if (x + rows_ahead + side <= rows.size())
            for (uint32_t n = 0; n < side; ++n)
                __builtin_prefetch(band + (count - 1) * size + rows[x + rows_ahead + n] * source_stride);
        // Nor does it fetch the lines of so many rows in time for their stores. A line lasts four tiles.
        if (x + 12 * side < rows.size())
            for (uint32_t n = x / side % 4; n < count; n += 4)
                __builtin_prefetch(corner + n * stride + (x + 12 * side) * size, 1);
        const auto tile_at = [&](ptrdiff_t first) {
            transpose_tile<size>(starts.data(), size * first, corner + first * stride + x * size, stride);
        };
        if (count == tiles_per_band * side) {
#pragma GCC unroll 4
            for (uint32_t n = 0; n < tiles_per_band; ++n) tile_at(n * side);
        } else {
            for (uint32_t first = 0; first < count; first += side) tile_at(std::min(first, count - side));
        }
    }
    return count;
}

}  // namespace

void transpose(const Plane& source, std::span<const uint32_t> columns, std::span<const uint32_t> rows,
               const Plane& transposed) {
    uint32_t done = 0;
    if (source.element == 1) done = transpose_tiles<1>(source, columns, rows, transposed);
    if (source.element == 2) done = transpose_tiles<2>(source, columns, rows, transposed);
    if (source.element == 4) done = transpose_tiles<4>(source, columns, rows, transposed);
    for (size_t x = 0; x < rows.size() && done < columns.size(); ++x)
        for (uint32_t n = done; n < columns.size(); ++n)
            source.copy_element(transposed.at(x, n), source.at(columns[n], rows[x]));
}

}  // namespace shd::jit::cpu
