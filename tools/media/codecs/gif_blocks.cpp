// The blocks of a GIF. libvips passes over its comments and records, stops at a stray zero, and takes a file that ends
// between two frames for whole.
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

constexpr size_t gif_screen_bytes = 13;
constexpr size_t application_bytes = 14;  // up to the end of its name
constexpr size_t xmp_ramp_bytes = 258;    // XMP is not cut into parts, so this leads any walk to the block's end

/// `data` is the block's parts, without their lengths.
void take_gif_block(std::string_view block, const std::string& data, GifBlocks& blocks) {
    Metadata& metadata = blocks.description.metadata;
    const auto is_from = [&](std::string_view name) { return block.starts_with("!\xFF") && data.starts_with(name); };
    if (block.starts_with(',') || block.starts_with("!\xF9") || is_from("NETSCAPE") || is_from("ANIMEXTS"))
        blocks.pictures += block;
    else if (block.starts_with("!\xFE")) metadata.comment += data;
    else if (is_from("ICCRGBG1012")) metadata.profile = data.substr(data.find("012") + 3);
    else if (is_from("XMP DataXMP") && block.size() > application_bytes + xmp_ramp_bytes)
        metadata.xmp = block.substr(application_bytes, block.size() - application_bytes - xmp_ramp_bytes);
    else if (!is_from("ImageMagickgamma=0.45"))  // which every reader assumes
        blocks.description.unread.push_back({.name = "the GIF's private data", .is_metadata = true});
}

}  // namespace

GifBlocks sort_gif_blocks(const PictureFile& file) {
    const auto byte = [&](size_t at) {
        if (at >= file.bytes.size()) throw Failure("{} is cut off", file.name);
        return static_cast<uint8_t>(file.bytes[at]);
    };
    const auto palette_bytes = [](uint8_t flags) { return (flags & 0x80) != 0 ? 6U << (flags & 7) : 0; };
    size_t at = gif_screen_bytes + palette_bytes(byte(10));
    GifBlocks blocks{std::string(file.bytes.substr(0, at)), {}};
    for (; byte(at) != ';'; ++at) {
        if (byte(at) == 0 && byte(at + 1) != 0) continue;  // some writers end a block twice
        if (byte(at) != '!' && byte(at) != ',') throw Failure("{} is damaged at byte {}", file.name, at);
        const size_t start = at;
        std::string data;
        for (at += byte(at) == '!' ? 2 : 11 + palette_bytes(byte(at + 9)); byte(at) != 0; at += 1 + byte(at))
            data += file.bytes.substr(at + 1, byte(at));
        take_gif_block(file.bytes.substr(start, at + 1 - start), data, blocks);
    }
    blocks.pictures += ';';
    return blocks;
}

}  // namespace shd::media::codecs
