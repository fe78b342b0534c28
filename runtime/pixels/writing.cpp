#include "pixels/writing.h"

#include <functional>
#include <limits>

#include "ir/float_math.h"
#include "pixels/built_ins.h"

namespace shd {
namespace {

using namespace ir;

bool is_packed_later(const FormatInfo& format, int plane) { return format.shift(format.widest_in(plane), 0) > 0; }

/// Gives the nth sample of a component within the block that is being stored.
using Samples = std::function<Term(size_t component, int32_t n)>;

Term bits_of(Term value, const Traits& traits, bool is_saturated_later) {
    // Which NaN an operation gives depends on the order of its operands, so all become one.
    if (traits.is_float && traits.depth == 32)
        return select(is_nan(value), std::bit_cast<int32_t>(std::numeric_limits<float>::quiet_NaN()), as_int(value));
    if (traits.is_float) return to_nearest_half(value);
    // NaN passes the minimum. Then it loses the maximum, or converts to the lowest integer.
    const Term capped = lesser(static_cast<float>((1 << traits.depth) - 1), value);
    return round_to_int(is_saturated_later ? capped : greater(capped, 0.0F));
}

/// Stores the elements that hold one sample of the plane's widest component, and whatever shares them.
void store_block(const FormatInfo& format, int plane, const Samples& sample) {
    const Component block = format.components[format.widest_in(plane)];
    const int32_t element_bits = 8 * block.element;
    const int32_t depth = format.traits.depth;
    const bool packs_bytes = depth == 8 && block.element >= 3;
    std::vector<Term> elements(block.step, 0);
    std::array<Term, 4> bytes{0, 0, 0, 0};
    for (size_t n = 0; n < format.components.size(); ++n) {
        const Component& at = format.components[n];
        for (int32_t k = 0; at && at.plane == plane && k < block.step / at.step; ++k) {
            const Term bits = bits_of(sample(n, k), format.traits, packs_bytes);
            const int32_t first_bit = at.bit + k * at.step * element_bits;
            const int32_t shift = first_bit % element_bits;
            Term* element = &elements[first_bit / element_bits];
            if (packs_bytes) {
                bytes[shift / 8] = bits;
            } else if (shift + depth <= element_bits) {
                *element = (bits << shift) | *element;
            } else {
                element[0] = ((bits << shift) & ((1 << element_bits) - 1)) | element[0];
                element[1] = shift_right_unsigned(bits, element_bits - shift) | element[1];
            }
        }
    }
    if (packs_bytes) elements[0] = apply(Op::PackBytes, {bytes[0], bytes[1], bytes[2], bytes[3]});
    const uint32_t port = Port::of(plane, block.element);
    if (block.step == 1) apply(Op::Store, {elements[0]}, port);
    else if (block.step == 2) apply(Op::Store2, {elements[0], elements[1]}, port);
    else apply(Op::Store4, {elements[0], elements[1], elements[2], elements[3]}, port);
}

class Packer {
public:
    explicit Packer(const Layout& layout)
        : layout_(layout), format_(info(layout.format)), x_(out_, out_.emit(Op::X)), y_(out_, out_.emit(Op::Y)) {}

    Program run() && {
        if (layout_.format == Format::V210) {
            store_v210_word();
        } else {
            for (int plane = 0; plane < Shape{1, 1, layout_.format}.plane_count(); ++plane)
                if (is_packed_later(format_, plane))
                    store_block(format_, plane,
                                [&](size_t n, int32_t k) { return n == 0 ? pixel(0, x_ * 2 + k, y_) : chroma(n, x_); });
        }
        return std::move(out_).finish();
    }

private:
    Term last(uint32_t axis) { return {out_, out_.leaf(Op::Uniform, Kind::Int, axis)}; }

    Term pixel(size_t component, Term x, Term y) {
        return load(Kind::Float, first_strip_plane + static_cast<uint32_t>(component), clamp(x, 0, last(0)), y);
    }

    Term chroma_in_row(size_t component, Term pair, Term y) {
        const Term first = pixel(component, pair * 2, y);
        const Term second = pixel(component, pair * 2 + 1, y);
        if (packing_reach(layout_) == 0) return (first + second) * 0.5F;
        return ((pixel(component, pair * 2 - 1, y) + second) * 0.5F + first) * 0.5F;
    }

    /// Only the two rows that share a sample count, since others may lie in another strip.
    Term chroma(size_t component, Term pair) {
        if (format_.shift(component, 1) == 0) return chroma_in_row(component, pair, y_);
        const Term field = y_ & 1;
        const Term upper = layout_.is_interlaced ? y_ * 2 - field : y_ * 2;
        const Term next = upper + (layout_.is_interlaced ? 2 : 1);
        const Term first = chroma_in_row(component, pair, upper);
        const Term second = chroma_in_row(component, pair, select(next > last(1), upper, next));
        const int32_t site = site_along(layout_.siting, 1);
        if (!layout_.filters_chroma || (site == 0 && !layout_.is_interlaced)) return (first + second) * 0.5F;
        const Term weight =
            layout_.is_interlaced ? select(equal(field, 0), 0.25F, 0.75F) : Term(static_cast<float>(site + 1) / 2);
        return (second - first) * weight + first;
    }

    void store_v210_word() {
        std::array<Term, 3> codes;
        std::array<Term, 3> is_picture;
        for (int32_t n = 0; n < 3; ++n) {
            const Term place = x_ * 3 + n;
            const Term luma = pixel(0, place >> 1, y_);
            const Term blue = chroma(1, place >> 2);
            const Term red = chroma(2, place >> 2);
            const Term either = select(equal(place & 2, 0), blue, red);
            codes[n] = bits_of(select(equal(place & 1, 0), either, luma), format_.traits, true);
            is_picture[n] = (place >> 2) * 2 <= last(0);
        }
        const Term word = call_built_in(out_, "v210.hlsli", "v210_pack",
                                        {codes[0], codes[1], codes[2], is_picture[0], is_picture[1], is_picture[2]})[0];
        apply(Op::Store, {word}, 0);
    }

    Builder out_{Rules::exact()};
    const Layout& layout_;
    const FormatInfo& format_;
    Term x_;
    Term y_;
};

}  // namespace

void write_pixel(const Rgba& colour, const Layout& layout) {
    const FormatInfo& format = info(layout.format);
    const Rgba codes = encode(colour, layout.seen, layout.coding);
    for (uint32_t n = 0; n < 3; ++n)
        if (format.components[n] && is_packed_later(format, format.components[n].plane))
            apply(Op::Store, {codes[n]}, first_strip_plane + n);
    for (int plane = 0; plane < Shape{1, 1, layout.format}.plane_count(); ++plane)
        if (!is_packed_later(format, plane)) store_block(format, plane, [&](size_t n, int32_t) { return codes[n]; });
}

Program packing_program(const Layout& layout) { return Packer(layout).run(); }

uint32_t packing_reach(const Layout& layout) {
    return layout.filters_chroma && site_along(layout.siting, 0) != 0 ? 1 : 0;
}

std::array<uint32_t, 2> packing_grid(const Shape& shape) {
    const FormatInfo& format = info(shape.format);
    const size_t columns = shape.format == Format::V210 ? shape.row_bytes(0) / 4 : format.samples(shape, 1, 0);
    return {static_cast<uint32_t>(columns), static_cast<uint32_t>(format.samples(shape, 1, 1))};
}

}  // namespace shd
