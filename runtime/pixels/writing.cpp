#include "pixels/writing.h"

#include <functional>
#include <limits>

#include "ir/float_math.h"
#include "pixels/built_ins.h"
#include "pixels/chroma_weight.h"

namespace shd {
namespace {

using namespace ir;

bool is_packed_later(const FormatInfo& format, int plane) { return format.shift(format.widest_in(plane), 0) > 0; }

/// Gives the nth sample of a component within the block that is being stored.
using Samples = std::function<Term(size_t component, int32_t n)>;

Term unified_nan(Term value) { return select(is_nan(value), std::numeric_limits<float>::quiet_NaN(), value); }

/// Floats would show that a matrix rounds, and that it drops NaN. A colour that is gray already needs none.
Term exact_luma(const Rgba& colour, const ColourEncoding& working_space, Term computed) {
    if (working_space.is_yuv) return working_space.is_float() ? colour[0] : computed;
    const auto is_green = [&](Term other) { return equal(other, colour[1]); };
    const Term is_red_green = is_green(colour[0]);
    const Term is_gray = is_red_green & is_green(colour[2]);
    return select(is_gray | is_nan(colour[1]), colour[1], computed);
}

/// Bayer's pattern of 8x8. It stays under half a code, so a whole code does not move.
Term dithered(Term code, Term x, Term y, const PixelKey& key) {
    if (!key.dithers) return code;
    const auto spread = [](Term n) {
        const Term first = (n & 1) << 5;
        const Term second = (n & 2) << 2;
        return first | second | ((n & 4) >> 1);
    };
    const Term of_column = spread(x);
    const Term of_row = spread(y);
    return code + (to_float(of_column ^ (of_row | (of_row >> 1))) * (1.0F / 64) - 31.5F / 64);
}

Term bits_of(Term value, const Traits& traits, bool is_saturated_later) {
    if (traits.is_float && traits.depth == 32) return as_int(value);
    if (traits.is_float) return to_nearest_half(value);
    // NaN passes the minimum. Then it loses the maximum, or converts to the lowest integer.
    const Term capped = min(static_cast<float>((1 << traits.depth) - 1), value);
    return round_to_int(is_saturated_later ? capped : max(capped, 0.0F));
}

/// Stores the elements that hold one sample of the plane's widest component, and whatever shares them.
void store_block(const FormatInfo& format, int plane, const Samples& sample, uint32_t first_plane = 0) {
    const ComponentLayout block = format.components[format.widest_in(plane)];
    const int32_t element_bits = 8 * block.element;
    const int32_t depth = format.traits.depth;
    const bool packs_bytes = depth == 8 && block.element >= 3;
    std::vector<Term> elements(block.step, 0);
    std::array<Term, 4> bytes{0, 0, 0, 0};
    for (size_t n = 0; n < format.components.size(); ++n) {
        const ComponentLayout& at = format.components[n];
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
    const uint32_t operand = MemoryOperand::of(first_plane + plane, block.element);
    if (block.step == 1) apply(Op::Store, {elements[0]}, operand);
    else if (block.step == 2) apply(Op::Store2, {elements[0], elements[1]}, operand);
    else apply(Op::Store4, {elements[0], elements[1], elements[2], elements[3]}, operand);
}

/// A stage that reads the planes of codes.
class CodeReader {
protected:
    Term last(uint32_t axis) {
        return round_to_int({out_, out_.leaf(Op::Uniform, Kind::Float, semantics::target_size_offset + axis)}) - 1;
    }

    static Term code(size_t component, Term x, Term y) {
        return load(Kind::Float, first_plane_of(0) + static_cast<uint32_t>(component), x, y);
    }

    Builder out_{Rules::exact()};
    Term x_{out_, out_.emit(Op::X)};
    Term y_{out_, out_.emit(Op::Y)};
};

/// A triangle that reaches two rows each way from the sample, as the inverse of linear interpolation has. The rows of
/// interlaced video are those of one field.
class RowFilter : CodeReader {
public:
    Program run(const PixelKey& key) && {
        const int32_t step = key.is_interlaced ? 2 : 1;
        const Term field = y_ & (step - 1);
        const Term upper = y_ * 2 - field;
        const Term last_row = last(1) - ((last(1) - field) & (step - 1));
        // How far it lies from the upper row to the next.
        const Term site = key.is_interlaced
                              ? select(equal(field, 0), 0.25F, 0.75F)
                              : Term(out_, out_.constant(static_cast<float>(site_along(key.siting, 1) + 1) / 2));
        for (uint32_t component = weighs_chroma(key) ? 0 : 1; component <= 2; ++component) {
            std::optional<Term> sum;
            for (int32_t k = -1; k <= 2; ++k) {
                const Term weight = (2.0F - abs(site - static_cast<float>(k))) * 0.25F;
                if (weight.constant() == 0U) continue;
                const Term part = code(component, x_, clamp(upper + k * step, field, last_row)) * weight;
                sum = sum ? *sum + part : part;
            }
            apply(Op::Store, {*sum}, component);
        }
        return std::move(out_).finish();
    }
};

class Packer : CodeReader {
public:
    explicit Packer(const PixelKey& key) : key_(key), format_(info(key.format)) {}

    Program run() && {
        if (key_.format == Format::V210) {
            store_v210_word();
        } else {
            for (int plane = 0; plane < Shape{1, 1, key_.format}.plane_count(); ++plane)
                if (is_packed_later(format_, plane))
                    store_block(format_, plane,
                                [&](size_t n, int32_t k) { return n == 0 ? luma(x_ * 2 + k) : chroma(n, x_); });
        }
        return std::move(out_).finish();
    }

private:
    Term pixel(size_t component, Term x, Term y) { return code(component, clamp(x, 0, last(0)), y); }

    Term luma(Term x) { return dithered(pixel(0, x, y_), x, y_, key_); }

    Term chroma_in_row(size_t component, Term pair, Term y) {
        const Term first = pixel(component, pair * 2, y);
        const Term second = pixel(component, pair * 2 + 1, y);
        if (!key_.filters_chroma || site_along(key_.siting, 0) == 0) return (first + second) * 0.5F;
        return ((pixel(component, pair * 2 - 1, y) + second) * 0.5F + first) * 0.5F;
    }

    Term reduced(size_t component, Term pair) {
        if (format_.shift(1, 1) == 0 || filters_chroma_rows(key_)) return chroma_in_row(component, pair, y_);
        const Term upper = key_.is_interlaced ? y_ * 2 - (y_ & 1) : y_ * 2;
        const Term next = upper + (key_.is_interlaced ? 2 : 1);
        const Term first = chroma_in_row(component, pair, upper);
        return (first + chroma_in_row(component, pair, select(next > last(1), upper, next))) * 0.5F;
    }

    Term chroma(size_t component, Term pair) {
        const Term sum = reduced(component, pair);
        return dithered(weighs_chroma(key_) ? sum / reduced(0, pair) : sum, pair, y_, key_);
    }

    void store_v210_word() {
        std::array<Term, 3> codes;
        std::array<Term, 3> is_picture;
        for (int32_t n = 0; n < 3; ++n) {
            const Term place = x_ * 3 + n;
            const Term own = luma(place >> 1);
            const Term blue = chroma(1, place >> 2);
            const Term red = chroma(2, place >> 2);
            const Term either = select(equal(place & 2, 0), blue, red);
            codes[n] = bits_of(select(equal(place & 1, 0), either, own), format_.traits, true);
            is_picture[n] = (place >> 2) * 2 <= last(0);
        }
        const Term word = call_built_in(out_, "v210.hlsli", "v210_pack",
                                        {codes[0], codes[1], codes[2], is_picture[0], is_picture[1], is_picture[2]})[0];
        apply(Op::Store, {word}, 0);
    }

    const PixelKey& key_;
    const FormatInfo& format_;
};

}  // namespace

void write_pixel(const Rgba& colour, const TargetKey& target, uint32_t first_plane) {
    const PixelKey& key = target.pixels;
    const FormatInfo& format = info(key.format);
    Rgba codes = encode(colour, key.working_space, key.encoding);
    if (key.format == Format::GrayF32 && key.encoding.is_yuv)
        codes[0] = exact_luma(colour, key.working_space, codes[0]);
    for (Term& code : codes)
        if (target.unifies_nans && format.traits.is_float && format.traits.depth == 32) code = unified_nan(code);
    if (weighs_chroma(key)) {
        const Term weight = chroma_weight(colour[3]);
        apply(Op::Store, {weight}, first_plane_of_codes);
        for (size_t n = 1; n <= 2; ++n) codes[n] = codes[n] * weight;
    }
    for (uint32_t n = 0; n < 3; ++n)
        if (format.components[n] && is_packed_later(format, format.components[n].plane))
            apply(Op::Store, {codes[n]}, first_plane_of_codes + n);
    Builder& out = *codes[0].builder();
    for (size_t n = 0; n < 3 && key.dithers; ++n) {
        const Term x(out, out.emit(Op::X));
        codes[n] = dithered(codes[n], x, {out, out.emit(Op::Y)}, key);
    }
    for (int plane = 0; plane < Shape{1, 1, key.format}.plane_count(); ++plane)
        if (!is_packed_later(format, plane))
            store_block(
                format, plane, [&](size_t n, int32_t) { return codes[n]; }, first_plane);
}

bool filters_chroma_rows(const PixelKey& pixels) {
    return pixels.filters_chroma && info(pixels.format).shift(1, 1) > 0;
}
Program chroma_rows_program(const PixelKey& pixels) { return RowFilter().run(pixels); }
Program packing_program(const PixelKey& pixels) { return Packer(pixels).run(); }

std::array<uint32_t, 2> packing_grid(const Shape& shape) {
    const FormatInfo& format = info(shape.format);
    const size_t columns = shape.format == Format::V210 ? shape.row_bytes(0) / 4 : format.samples(shape, 1, 0);
    return {static_cast<uint32_t>(columns), static_cast<uint32_t>(format.samples(shape, 1, 1))};
}

}  // namespace shd
