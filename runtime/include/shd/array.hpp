#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace shd {

/// What the 32-bit numbers of an array are. `Int` serves int, uint and bool. `Record` is for structs, which
/// are taken to be laid out as the script has them.
enum class ArrayType : uint8_t { Float, Int, Record };

template <class T>
concept ArrayElement = std::is_same_v<T, float> || std::is_same_v<T, int32_t> || std::is_same_v<T, uint32_t> ||
    (std::is_class_v<T>&& std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0);

/// Numbers that the caller owns, of which a function takes or gives one value at a time: three, for a float3.
template <class Void> struct BasicArrayView {
    Void* data = nullptr;
    size_t count = 0;  ///< of values if there is a stride, and otherwise of numbers
    ArrayType type = ArrayType::Float;
    ptrdiff_t stride = 0;  ///< in bytes from value to value; 0 if there are no gaps

    BasicArrayView() = default;

    /// `size` objects side by side, as in a span.
    template <class T>
    requires ArrayElement<std::remove_const_t<T>> BasicArrayView(T* first, size_t size)
        : data(first),
          count(size * sizeof(T) / 4),
          type(std::is_class_v<T>            ? ArrayType::Record
               : std::is_floating_point_v<T> ? ArrayType::Float
                                             : ArrayType::Int) {}

    /// So many values, each of which starts `bytes` after the one before.
    template <class T> BasicArrayView(T* first, size_t values, ptrdiff_t bytes) : BasicArrayView(first, values) {
        count = values;
        stride = bytes;
    }

    // NOLINTBEGIN(google-explicit-constructor, bugprone-forwarding-reference-overload): as containers become spans.
    template <class Container, class = decltype(std::data(std::declval<Container&>()))>
    BasicArrayView(Container&& values) : BasicArrayView(std::data(values), std::size(values)) {}

    /// A float, an int32_t or a uint32_t, which must outlive the view as any array must.
    template <ArrayElement Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
    BasicArrayView(const Number& only) : BasicArrayView(&only, 1) {}
    // NOLINTEND(google-explicit-constructor, bugprone-forwarding-reference-overload)
};

using ArrayView = BasicArrayView<const void>;
using MutableArrayView = BasicArrayView<void>;

}  // namespace shd
