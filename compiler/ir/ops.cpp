#include "ir/ops.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

// The evaluators are the interpreter's inner loops, so each gets a twin for wider vectors. The
// twins agree bit for bit: IEEE arithmetic has one answer.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SHD_WIDE_TWIN __attribute__((target_clones("default", "arch=x86-64-v3")))
#else
#define SHD_WIDE_TWIN
#endif

namespace shd::ir {
namespace {

int32_t to_int(float value) {
    constexpr float limit = 0x1p31F;
    return static_cast<int32_t>(std::fabs(value) < limit ? value : -limit);
}

int32_t low(uint32_t word) { return static_cast<int16_t>(word); }
int32_t high(uint32_t word) { return static_cast<int32_t>(word) >> 16; }
uint32_t pair(uint32_t first, uint32_t second) { return (first & 0xFFFF) | second << 16; }

uint32_t to_bytes(int32_t a, int32_t b, int32_t c, int32_t d) {
    const auto byte = [](int32_t value) { return static_cast<uint32_t>(std::clamp(value, 0, 255)); };
    return byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24;
}

inline uint32_t shuffle(uint32_t a, uint32_t b, uint32_t picks) {
    const auto byte = [&](uint32_t pick) { return ((pick & 4) == 0 ? a : b) >> 8 * (pick & 3) & 255; };
    return byte(picks) | byte(picks >> 8) << 8 | byte(picks >> 16) << 16 | byte(picks >> 24) << 24;
}

template <class T> T from_word(uint32_t word) {
    if constexpr (std::is_same_v<T, bool>) return word != 0;
    else return std::bit_cast<T>(word);
}

template <class T> uint32_t to_word(T value) {
    if constexpr (std::is_same_v<T, bool>) return value ? true_bits : 0;
    else return std::bit_cast<uint32_t>(value);
}

template <class Function, class Call, class Positions> struct Lanewise;

template <class Function, class Result, class... Parameters, size_t... position>
struct Lanewise<Function, Result (Function::*)(Parameters...) const, std::index_sequence<position...>> {
    SHD_WIDE_TWIN static void evaluate(uint32_t* __restrict result, const uint32_t* const* operands, size_t count) {
        const std::array columns{operands[position]...};
        for (size_t lane = 0; lane < count; ++lane)
            result[lane] = to_word(Function{}(from_word<Parameters>(columns[position][lane])...));
    }
};

template <size_t arity> constexpr Evaluator on_words() { return nullptr; }

template <size_t arity, class Function> constexpr Evaluator on_words(Function /*one_lane*/) {
    return &Lanewise<Function, decltype(&Function::operator()), std::make_index_sequence<arity>>::evaluate;
}

constexpr std::array table{
#define OP(id, name, signature, flags, ...) OpInfo{name, signature, on_words<arity_of(Op::id)>(__VA_ARGS__)},
#include "ir/ops.def"
#undef OP
};

}  // namespace

constinit const std::span<const OpInfo> op_table = table;

}  // namespace shd::ir
