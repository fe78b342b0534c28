// Finds files that have lost their end. FFmpeg's demuxers stop where the bytes do, often without a word. But most
// containers are a row of elements that each state their length, and in a whole file the last one fits.
#include <bit>

#include "media/bytes.h"
#include "media/ffmpeg/boxes.h"
#include "media/ffmpeg/demuxer.h"
#include "media/files.h"

namespace shd::media::av {
namespace {

using namespace std::string_view_literals;

/// Of the element that starts with these bytes. 0 if it does not say, or is no element: files may end in padding.
using LengthOf = uint64_t (*)(std::string_view head);

uint64_t riff_length(std::string_view head) {
    const uint64_t size = little_endian(head, 4, 4);
    return head.starts_with("RIFF") && size != UINT32_MAX ? 8 + size : 0;
}

uint64_t ebml_length(std::string_view head) {
    if (!head.starts_with("\x1A\x45\xDF\xA3") && !head.starts_with("\x18\x53\x80\x67")) return 0;  // header, segment
    const size_t digits = std::countl_zero(static_cast<uint8_t>(big_endian(head, 4, 1) | 1)) + 1;
    const uint64_t unknown = (uint64_t{1} << 7 * digits) - 1;
    const uint64_t size = big_endian(head, 4, digits) & unknown;
    return size == unknown ? 0 : 4 + digits + size;
}

uint64_t asf_length(std::string_view head) {
    const uint64_t guid = little_endian(head, 0, 4);
    const bool is_known = is_one_of(guid, {0x75B22630, 0x75B22636, 0x33000890});  // header, data, index
    return is_known ? std::max<uint64_t>(little_endian(head, 16, 8), 24) : 0;
}

uint64_t klv_length(std::string_view head) {
    if (!head.starts_with("\x06\x0E\x2B\x34"sv.substr(0, head.size()))) return 0;
    const uint64_t first = big_endian(head, 16, 1);
    return 17 + (first < 0x80 ? first : (first & 0xF) + big_endian(head, 17, first & 0xF));
}

uint64_t pack_length(std::string_view head) {
    if (!head.starts_with("\0\0\1"sv)) return 0;
    const uint64_t code = big_endian(head, 3, 1);
    if (code == 0xBA) return big_endian(head, 4, 1) >> 6 == 1 ? 14 + (big_endian(head, 13, 1) & 7) : 12;
    return code == 0xB9 ? 4 : 6 + big_endian(head, 4, 2);
}

uint64_t page_length(std::string_view head) {
    if (!head.starts_with("OggS")) return 0;
    const uint64_t segments = big_endian(head, 26, 1);
    uint64_t length = 27 + segments;
    for (size_t n = 0; n < segments; ++n) length += big_endian(head, 27 + n, 1);
    return length;
}

class Ending {
public:
    explicit Ending(const std::string& path) : file_(path), size_(file_.bytes_left().value_or(0)) {}

    bool overruns(LengthOf length_of, int64_t start = 0) const {
        for (int64_t at = start; at < size_;) {
            const uint64_t length = length_of(file_.bytes_at(at, 288));
            if (length == 0 || length > static_cast<uint64_t>(size_ - at)) return length != 0;
            at += static_cast<int64_t>(length);
        }
        return false;
    }

    /// Where the last of these is, if that is near the end.
    int64_t last(std::string_view signature) const {
        const int64_t start = std::max<int64_t>(size_ - (1 << 17), 0);
        const size_t at = file_.bytes_at(start, size_ - start).rfind(signature);
        return at == std::string::npos ? size_ : start + static_cast<int64_t>(at);
    }

    /// The first partition says where the last is.
    bool lacks_footer() const {
        const std::string head = file_.bytes_at(0, 64);
        const uint64_t digits = big_endian(head, 16, 1) < 0x80 ? 0 : big_endian(head, 16, 1) & 0xF;
        const uint64_t footer = klv_length(head) == 0 ? 0 : big_endian(head, 17 + digits + 24, 8);
        return footer >= static_cast<uint64_t>(size_) || overruns(klv_length, static_cast<int64_t>(footer));
    }

    /// Each tag is followed by its length.
    bool ends_within_tag() const {
        const auto length = static_cast<int64_t>(big_endian(file_.bytes_at(size_ - 4, 4), 0, 4));
        return length > size_ - 4 ||
               static_cast<int64_t>(big_endian(file_.bytes_at(size_ - 4 - length, 4), 1, 3)) + 11 != length;
    }

    bool lacks_last_page() const {
        constexpr uint64_t ends_stream = 4;
        const int64_t page = last("OggS");
        return overruns(page_length, page) || (big_endian(file_.bytes_at(page, 6), 5, 1) & ends_stream) == 0;
    }

    /// Packets of 192 bytes have four before the sync byte.
    bool ends_within_packet(int64_t length) const {
        const int64_t sync = size_ - length + (length == 192 ? 4 : 0);
        const auto is_sync = [&](int64_t at) { return at < 0 || file_.bytes_at(at, 1) == "G"; };
        if (file_.bytes_at(size_ - 32, 32) == std::string(32, '\0')) return false;  // padding
        return !is_sync(sync) || !is_sync(sync - length);
    }

private:
    InputFile file_;
    int64_t size_;
};

}  // namespace

bool is_cut_off(const AVFormatContext& container, const std::string& path) {
    const std::string_view type = container.iformat->name;
    const Ending ending(path);
    if (type == "avi") return ending.overruns(riff_length);
    if (has_boxes(container)) return ends_within_box(path);
    if (type.starts_with("matroska")) return ending.overruns(ebml_length);
    if (type == "asf") return ending.overruns(asf_length);
    if (type == "mxf") return ending.lacks_footer();
    if (type == "flv") return ending.ends_within_tag();
    if (type == "ogg") return ending.lacks_last_page();
    if (type == "mpeg") return ending.overruns(pack_length, ending.last("\0\0\1\xBA"sv));
    int64_t packet_length = 0;
    return type == "mpegts" && av_opt_get_int(container.priv_data, "ts_packetsize", 0, &packet_length) >= 0 &&
           packet_length > 0 && ending.ends_within_packet(packet_length);
}

}  // namespace shd::media::av
