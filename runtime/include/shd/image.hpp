#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace shd {

/// Layouts of pixels in memory. The names are FFmpeg's, and list components in the order of their bytes.
enum class Format : uint8_t { Rgba, Rgba64, RgbaF32, GbrapF32 };

std::string_view name_of(Format format);
std::optional<Format> format_named(std::string_view name);
std::vector<Format> all_formats();

constexpr int largest_side = 32768;
constexpr int64_t most_pixels = int64_t{1} << 28;

/// All about a picture but its pixels.
struct Shape {
    int width = 0;
    int height = 0;
    Format format = Format::Rgba;

    bool operator==(const Shape&) const = default;

    bool is_within_limits() const;
    int plane_count() const;
    size_t row_bytes(int plane) const;
    int rows(int plane) const;
    /// The size of a frame whose rows and planes follow one another without gaps.
    size_t bytes() const;
};

/// Pixels that the caller owns. A stride is in bytes, and may be negative; nothing need be aligned.
template <class Byte> struct BasicImageView {
    struct Plane {
        Byte* data = nullptr;  ///< the top row
        ptrdiff_t stride = 0;
    };

    Shape shape;
    std::array<Plane, 4> planes{};

    /// A frame without gaps.
    static BasicImageView packed(const Shape& shape, Byte* data) {
        BasicImageView view{shape};
        for (int n = 0; n < shape.plane_count(); ++n) {
            view.planes[n] = {data, static_cast<ptrdiff_t>(shape.row_bytes(n))};
            data += shape.row_bytes(n) * shape.rows(n);
        }
        return view;
    }

    // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts to a pointer to const.
    operator BasicImageView<const std::byte>() const {
        BasicImageView<const std::byte> view{shape};
        for (size_t n = 0; n < planes.size(); ++n) view.planes[n] = {planes[n].data, planes[n].stride};
        return view;
    }
};

using ImageView = BasicImageView<const std::byte>;
using MutableImageView = BasicImageView<std::byte>;

/// A frame without gaps that owns its pixels, which start as zeros.
class Image {
public:
    Image() = default;
    explicit Image(const Shape& shape) : shape_(shape), lines_(shape.bytes() / sizeof(Line) + 1) {}

    const Shape& shape() const { return shape_; }
    std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(lines_)).first(size()); }
    std::span<const std::byte> bytes() const { return std::as_bytes(std::span(lines_)).first(size()); }
    MutableImageView view() { return MutableImageView::packed(shape_, bytes().data()); }
    ImageView view() const { return ImageView::packed(shape_, bytes().data()); }

    /// Takes the shape and the pixels of `source`.
    void assign(const ImageView& source);

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };

    size_t size() const { return lines_.empty() ? 0 : shape_.bytes(); }

    Shape shape_;
    std::vector<Line> lines_;
};

}  // namespace shd
