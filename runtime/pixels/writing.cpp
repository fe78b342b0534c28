#include "pixels/writing.h"

#include <limits>

#include "fault.h"
#include "pixels/formats.h"

namespace shd {

using namespace ir;

void write_pixel(const Rgba& colour, Format format) {
    const FormatInfo& layout = info(format);
    Rgba words;
    for (size_t n = 0; n < colour.size(); ++n) {
        if (layout.is_float()) {
            // Which NaN an operation gives depends on the order of its operands, so all become one.
            words[n] = select(is_nan(colour[n]), std::numeric_limits<float>::quiet_NaN(), colour[n]);
        } else {
            // NaN passes the minimum and converts to the lowest integer, which saturates to 0.
            const auto largest = static_cast<float>(layout.largest_code());
            words[n] = round_to_int(lesser(largest, colour[n] * largest));
        }
    }
    if (layout.depth == 8) {
        apply(Op::Store, {apply(Op::PackBytes, {words[0], words[1], words[2], words[3]})}, 0);
    } else if (layout.components[0].step == 4) {
        apply(Op::Store4, {words[0], words[1], words[2], words[3]}, 0);
    } else if (layout.is_float()) {
        for (size_t n = 0; n < words.size(); ++n) apply(Op::Store, {words[n]}, layout.components[n].plane);
    } else {
        reject("writing {} is not supported", layout.name);
    }
}

}  // namespace shd
