#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "shd/export.h"

namespace shd {

/// Layouts of pixels in memory. The names are FFmpeg's, and list components in the order of their bytes.
/// Those deeper than 8 bits are little-endian.
// clang-format off
enum class Format : uint8_t {
    Rgba, Bgra, Argb, Rgb24, Bgr24, Rgb48, Rgba64, RgbaF16, RgbaF32, RgbF32, Gbrp, GbrapF32,
    Gray, Gray10, Gray12, Gray16, GrayF32,
    Yuv420p, Yuv420p10, Yuv420p12, Yuv420p16, Yuva420p, Yuva420p10, Yuva420p12, Yuva420p16,
    Yuv422p, Yuv422p10, Yuv422p12, Yuv422p16, Yuva422p, Yuva422p10, Yuva422p12, Yuva422p16,
    Yuv444p, Yuv444p10, Yuv444p12, Yuv444p16, Yuva444p, Yuva444p10, Yuva444p12, Yuva444p16,
    Nv12, P010, Uyvy422, Yuyv422, V210,
    /// The Raspberry Pi's: NV12 in columns of 128 bytes. To `Shape` and to views, a whole column is a row.
    Sand128,
};
// clang-format on

/// What a format can hold, whatever its layout.
struct Traits {
    enum Model : uint8_t { Rgb, Gray, Yuv };
    enum Subsampling : uint8_t { None, Across, Both };  ///< 4:4:4, 4:2:2 and 4:2:0

    Model model = Rgb;
    int depth = 8;
    bool has_alpha = false;
    Subsampling subsampling = None;
    bool is_float = false;

    bool operator==(const Traits&) const = default;
};

SHD_API std::string_view name_of(Format format);
SHD_API Traits traits_of(Format format);
SHD_API std::optional<Format> format_named(std::string_view name);
/// The first format with these traits, which for YUV is planar.
SHD_API std::optional<Format> format_with(const Traits& traits);
SHD_API std::vector<Format> all_formats();

enum class Matrix : uint8_t { Bt601, Bt709, Bt2020 };
enum class Range : uint8_t { Limited, Full };
/// Where a chroma sample lies among the pixels that share it.
enum class Siting : uint8_t { Left, Centre, TopLeft, Top, BottomLeft, Bottom };
enum class Scan : uint8_t { Progressive, TopFieldFirst, BottomFieldFirst };

/// These two have the numbers of ITU-T H.273. Any other of its numbers is passed on, but cannot be converted.
// clang-format off
enum class Transfer : uint8_t {
    Bt709 = 1, Unspecified = 2, Gamma22 = 4, Gamma28 = 5, Smpte170m = 6, Smpte240m = 7, Linear = 8, Srgb = 13,
    Bt2020Ten = 14, Bt2020Twelve = 15, Pq = 16, Hlg = 18,
};
enum class Primaries : uint8_t {
    Bt709 = 1, Unspecified = 2, Bt470m = 4, Bt470bg = 5, Smpte170m = 6, Smpte240m = 7, Bt2020 = 9, DciP3 = 11,
    DisplayP3 = 12,
};
// clang-format on

/// FFmpeg's names, and `srgb`, `pq`, `hlg`, `p3`, `601`, `709` and `2020`.
SHD_API std::optional<Transfer> transfer_named(std::string_view name);
SHD_API std::optional<Primaries> primaries_named(std::string_view name);

/// How red, green and blue stand for light. An input that does not say is taken as BT.709 if it is YUV, and otherwise
/// as sRGB. A target is converted to what it does say.
struct ColourSpace {
    Transfer transfer = Transfer::Unspecified;
    Primaries primaries = Primaries::Unspecified;
    float peak = 0;  ///< the brightest that PQ or linear light gets, in nits; 0 stands for 1000

    bool operator==(const ColourSpace&) const = default;
};

/// What the samples of a picture mean.
struct Tags {
    Matrix matrix = Matrix::Bt709;
    /// Unless given, limited for YUV and full for gray. RGB is always full.
    std::optional<Range> range{};
    Siting siting = Siting::Left;
    Scan scan = Scan::Progressive;
    std::array<int, 2> pixel_aspect{1, 1};
    ColourSpace colours{};

    bool operator==(const Tags&) const = default;
};

constexpr int largest_side = 32768;
constexpr int64_t most_pixels = int64_t{1} << 28;

/// All about a picture but its pixels.
struct Shape {
    int width = 0;
    int height = 0;
    Format format = Format::Rgba;
    Tags tags{};

    bool operator==(const Shape&) const = default;

    SHD_API bool is_within_limits() const;
    SHD_API Range range() const;
    SHD_API int plane_count() const;
    SHD_API size_t row_bytes(int plane) const;
    SHD_API int rows(int plane) const;
    /// Of the first plane of a source. It is less than a row only for v210, whose padding is never read.
    SHD_API size_t least_stride() const;
    /// The size of a frame whose rows and planes follow one another without gaps.
    SHD_API size_t bytes() const;
};

/// Pixels that the caller owns. A stride is in bytes, and may be negative; nothing need be aligned.
template <class Byte> struct BasicImageView {
    using Pointer = std::conditional_t<std::is_const_v<Byte>, const void*, void*>;

    struct Plane {
        Plane() = default;
        Plane(Pointer top, ptrdiff_t bytes) : data(static_cast<Byte*>(top)), stride(bytes) {}

        Byte* data = nullptr;  ///< the top row
        ptrdiff_t stride = 0;
    };

    Shape shape;
    std::array<Plane, 4> planes{};

    /// A frame without gaps.
    static BasicImageView packed(const Shape& shape, Pointer start) {
        BasicImageView view{shape};
        auto* data = static_cast<Byte*>(start);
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
    SHD_API void assign(const ImageView& source);

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };

    size_t size() const { return lines_.empty() ? 0 : shape_.bytes(); }

    Shape shape_;
    std::vector<Line> lines_;
};

}  // namespace shd
