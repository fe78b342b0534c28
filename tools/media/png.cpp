#include "media/png.h"

#include <libdeflate.h>

#include <set>

#include "media/bytes.h"
#include "media/failure.h"
#include "media/modules.h"
#include "media/stb.h"
#include "media/text.h"

namespace shd::media {
namespace {

using namespace std::string_view_literals;

constexpr size_t chunk_framing = 12;  // length, type and checksum
constexpr std::string_view xmp_prefix = "XML:com.adobe.xmp\0\0\0\0\0"sv;
constexpr std::string_view comment_prefix = "Comment\0"sv;
constexpr std::string_view utf8_comment_prefix = "Comment\0\0\0\0\0"sv;

struct Chunk {
    std::string_view type;
    std::string_view data;

    uint32_t number(size_t at, size_t size = 4) const { return static_cast<uint32_t>(big_endian(data, at, size)); }
    bool is_text() const { return type == "tEXt" || type == "zTXt" || type == "iTXt"; }
    /// FFmpeg refuses any other chunk between a frame's control and its data.
    bool makes_frames() const {
        return type == "PLTE" || type == "tRNS" || type == "acTL" || type == "fcTL" || type == "IDAT" || type == "fdAT";
    }
    /// Whether it holds EXIF, XMP, IPTC or a profile.
    bool has_records() const {
        return type == "iCCP" || type == "eXIf" ||
               (is_text() && (data.starts_with("XML:com.adobe.xmp") || data.starts_with("Raw profile type")));
    }
};

std::string make_chunk(std::string_view type, std::string_view data) {
    std::string chunk = as_big_endian(data.size(), 4).append(type).append(data);
    return chunk += as_big_endian(libdeflate_crc32(0, &chunk[4], chunk.size() - 4), 4);
}

/// A file for a library that is to see only some chunks.
std::string png_of(const std::vector<Chunk>& chunks, const std::function<bool(const Chunk&)>& is_wanted) {
    std::string file(png_signature);
    for (const Chunk& chunk : chunks)
        if (chunk.type == "IHDR" || chunk.type == "IEND" || is_wanted(chunk))
            file += make_chunk(chunk.type, chunk.data);
    return file;
}

/// Takes the chunks up to IEND from the front of `rest`.
std::vector<Chunk> take_chunks(std::string_view& rest, const std::string& name) {
    std::vector<Chunk> chunks;
    for (rest.remove_prefix(png_signature.size()); chunks.empty() || chunks.back().type != "IEND";) {
        const size_t size = big_endian(rest, 0, 4);
        if (rest.size() < size + chunk_framing) throw Failure("{} is cut off", name);
        if (libdeflate_crc32(0, &rest[4], 4 + size) != big_endian(rest, 8 + size, 4))
            throw Failure("{} is damaged: the checksum of its {:?} chunk is wrong", name, rest.substr(4, 4));
        chunks.push_back({rest.substr(4, 4), rest.substr(8, size)});
        rest.remove_prefix(size + chunk_framing);
    }
    return chunks;
}

const Chunk* find_chunk(const std::vector<Chunk>& chunks, std::string_view type) {
    const auto found = std::find_if(chunks.begin(), chunks.end(), [&](const Chunk& each) { return each.type == type; });
    return found == chunks.end() ? nullptr : &*found;
}

/// The standard says which chunks stay true when the pixels change: those whose last letter is small.
void keep_chunk(const Chunk& chunk, Description& description) {
    static const std::set<std::string_view> of_the_encoding{"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "sBIT", "hIST",
                                                            "sPLT", "bKGD", "tIME", "acTL", "fcTL", "fdAT", "iDOT"};
    const auto keep = [&](std::string name, bool affects_picture) {
        description.metadata.native.push_back(
            {NativeRecord::Png, std::string(chunk.type), std::string(chunk.data), std::move(name), affects_picture});
    };
    const auto is_near = [&](size_t at, int64_t of_srgb) { return std::abs(chunk.number(at) - of_srgb) < 1000; };
    const std::string name = fmt::format("the PNG chunk {:?}", chunk.type);
    if (chunk.type == "sRGB") keep("", true);
    else if (chunk.type == "gAMA") keep(is_near(0, 45455) ? "" : "the gamma", true);
    else if (chunk.type == "cHRM") keep(is_near(8, 64000) && is_near(16, 30000) ? "" : "the chromaticities", true);
    else if (chunk.is_text()) keep("the PNG's text", false);
    else if (std::islower(chunk.type.back() & 0xFF) != 0) keep(name, false);
    else if (!of_the_encoding.contains(chunk.type)) description.unread.push_back({.name = name, .is_metadata = true});
}

void describe_png(const PictureFile& file, const std::vector<Chunk>& chunks, Frame& picture) {
    Metadata& metadata = picture.description.metadata;
    std::vector<std::string> parts;
    for (const Chunk& chunk : chunks)
        if (chunk.has_records()) parts.push_back(png_of(chunks, [&](const Chunk& each) { return &each == &chunk; }));
    if (!parts.empty()) records_for(file.name).extract({parts.begin(), parts.end()}, picture);
    for (const Chunk& chunk : chunks) {
        if (chunk.type == "pHYs") {
            set_resolution(picture, chunk.number(8, 1) == 1
                                        ? Resolution::per_metre(chunk.number(0), chunk.number(4))
                                        : Resolution{1.0 * chunk.number(0), 1.0 * chunk.number(4), false});
        } else if (chunk.type == "cICP") {
            metadata.primaries = static_cast<int>(chunk.number(0, 1));
            metadata.transfer = static_cast<int>(chunk.number(1, 1));
        } else if (chunk.type == "mDCV") {
            metadata.display = {.brightest = chunk.number(16), .darkest = chunk.number(20)};
            for (size_t n = 0; n < 8; ++n)
                metadata.display->chromaticities[n / 2][n % 2] = static_cast<int>(chunk.number(2 * n, 2));
        } else if (chunk.type == "cLLI") {
            metadata.light_levels = {chunk.number(0) / MasteringDisplay::luminance_unit,
                                     chunk.number(4) / MasteringDisplay::luminance_unit};
        } else if (chunk.type == "tEXt" && chunk.data.starts_with(comment_prefix) && metadata.comment.empty()) {
            metadata.comment = as_utf8(chunk.data.substr(comment_prefix.size()));
        } else if (chunk.type == "iTXt" && chunk.data.starts_with(utf8_comment_prefix) && metadata.comment.empty()) {
            metadata.comment = chunk.data.substr(utf8_comment_prefix.size());
        } else if (!chunk.has_records()) {
            keep_chunk(chunk, picture.description);
        }
    }
}

/// FFmpeg composes the frames, and the chunks describe them all.
class AnimatedPng : public Source {
public:
    AnimatedPng(const PictureFile& file, const std::vector<Chunk>& chunks, Frame model)
        : name_(file.name),
          frames_(open_with_ffmpeg({png_of(chunks, &Chunk::makes_frames), name_})),
          model_(std::move(model)) {
        constexpr int64_t ticks_a_second = 120000;  // whole for hundredths, and for the rates of film and television
        for (const Chunk& chunk : chunks) {
            if (chunk.type == "IDAT" && durations_.empty())
                model_.description.unread.push_back({"the still picture that stands in for the animation", true});
            if (chunk.type != "fcTL") continue;
            const int64_t parts = chunk.number(22, 2) == 0 ? 100 : chunk.number(22, 2);
            durations_.push_back(std::max<int64_t>(chunk.number(20, 2) * ticks_a_second / parts, 1));
            if (chunk.number(20, 2) == 0) durations_.back() = ticks_a_second / 10;  // as browsers show it
        }
        stream.shape = frames_->stream.shape;
        stream.plays = static_cast<int>(find_chunk(chunks, "acTL")->number(4));
        set_timing(stream, {1, ticks_a_second}, durations_);
    }

    bool read(Frame& frame) override {
        if (next_ == durations_.size()) return false;
        if (!frames_->read(frame)) throw Failure("{} is damaged: frame {} has no picture", name_, next_);
        model_.description.stored = traits_of(frame.view.shape.format);
        frame.description = model_.description;
        frame.view.shape.tags = model_.view.shape.tags;
        frame.time = time_;
        time_ += frame.duration = durations_[next_++];
        return true;
    }

private:
    std::string name_;
    std::unique_ptr<Source> frames_;
    Frame model_;
    std::vector<int64_t> durations_;
    size_t next_ = 0;
    int64_t time_ = 0;
};

std::string deflated(std::string_view bytes) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(6), &libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    std::string result(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
    result.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), result.data(), result.size()));
    return result;
}

std::string colour_chunks(const Metadata& metadata, bool always_tags) {
    std::string chunks;
    const auto code = [](int number, int usual) { return number == Metadata::unspecified ? usual : number; };
    constexpr int rgb_at_full_range = 0x0001;
    if (metadata.has_unusual_colours() || (always_tags && metadata.transfer != Metadata::unspecified))
        chunks +=
            make_chunk("cICP", as_big_endian(code(metadata.primaries, 1), 1) +
                                   as_big_endian(code(metadata.transfer, 13), 1) + as_big_endian(rgb_at_full_range, 2));
    if (!metadata.profile.empty())
        chunks += make_chunk("iCCP", std::string("ICC profile\0\0"sv) + deflated(metadata.profile));
    if (const auto& display = metadata.display) {
        std::string data;
        for (const auto& [x, y] : display->chromaticities) data += as_big_endian(x, 2) + as_big_endian(y, 2);
        chunks += make_chunk("mDCV", data + as_big_endian(display->brightest, 4) + as_big_endian(display->darkest, 4));
    }
    if (const auto& levels = metadata.light_levels)
        chunks += make_chunk("cLLI", as_big_endian(levels->brightest_pixel * MasteringDisplay::luminance_unit, 4) +
                                         as_big_endian(levels->brightest_frame * MasteringDisplay::luminance_unit, 4));
    return chunks;
}

std::string other_chunks(const Page& page) {
    const Metadata& metadata = page.metadata;
    std::string chunks;
    if (const Resolution resolution = page.resolution(); resolution.is_given()) {
        const auto [across, down] = resolution.dots_per_metre();
        chunks += make_chunk(
            "pHYs", as_big_endian(across, 4) + as_big_endian(down, 4) + as_big_endian(resolution.has_unit ? 1 : 0, 1));
    }
    if (!metadata.exif.empty()) chunks += make_chunk("eXIf", metadata.exif);
    if (!metadata.xmp.empty()) chunks += make_chunk("iTXt", std::string(xmp_prefix) + metadata.xmp);
    if (!metadata.iptc.empty())  // as ImageMagick has made usual
        chunks += make_chunk(
            "tEXt", fmt::format("Raw profile type iptc{}\niptc\n{:8}\n{:02x}\n", '\0', metadata.iptc.size(),
                                fmt::join(std::vector<uint8_t>(metadata.iptc.begin(), metadata.iptc.end()), "")));
    if (const std::string comment = as_utf8(metadata.comment.substr(0, metadata.comment.find('\0'))); !comment.empty())
        chunks += is_ascii(comment) ? make_chunk("tEXt", std::string(comment_prefix) + comment)
                                    : make_chunk("iTXt", std::string(utf8_comment_prefix) + comment);
    for (const NativeRecord& record : metadata.native)
        if (record.type == NativeRecord::Png) chunks += make_chunk(record.key, record.bytes);
    return chunks;
}

/// Each frame is encoded as a plain PNG, whose data is then put among our chunks.
class PngEncoder : public PictureEncoder {
public:
    explicit PngEncoder(const SinkRequest& request) : options_(request.options), source_(request.source) {}

    void add(const Page& page) override {
        const Shape& shape = page.view.shape;
        const int depth = traits_of(shape.format).depth;
        std::vector<std::byte> samples = samples_of(page.view, page.channels);
        for (size_t at = 0; depth == 16 && at < samples.size(); at += 2) std::swap(samples[at], samples[at + 1]);
        // stb's filter looks only upwards, so 8-bit gray stands for any kind of pixel with rows as long.
        ImageView rows{{static_cast<int>(samples.size() / shape.height), shape.height, Format::Gray}, {}};
        rows.planes[0] = {samples.data(), rows.shape.width};
        const std::string plain = encode_with_stb(rows, ".png");
        const int colour_type = (page.channels.model == Traits::Gray ? 0 : 2) + (page.channels.has_alpha ? 4 : 0);
        std::string_view rest = plain;
        const std::vector<Chunk> chunks = take_chunks(rest, options_.path);
        if (frames_++ == 0)
            head_ =
                make_chunk("IHDR", as_big_endian(shape.width, 4) + as_big_endian(shape.height, 4) +
                                       as_big_endian(depth, 1) + as_big_endian(colour_type, 1) + as_big_endian(0, 3)) +
                colour_chunks(page.metadata, source_.kind != Stream::Video) + other_chunks(page);
        if (!page.is_only) body_ += frame_control(page);
        for (const Chunk& chunk : chunks)
            if (chunk.type == "IDAT")
                body_ += frames_ == 1 ? make_chunk("IDAT", chunk.data)
                                      : make_chunk("fdAT", as_big_endian(serial_++, 4).append(chunk.data));
    }

    std::string finish() override {
        if (frames_ > 1) head_ += make_chunk("acTL", as_big_endian(frames_, 4) + as_big_endian(source_.plays, 4));
        return std::string(png_signature) + head_ + body_ + make_chunk("IEND", "");
    }

private:
    /// The frame covers the whole picture, and replaces what was there.
    std::string frame_control(const Page& page) {
        int parts = 30000;
        while (page.duration(parts) > UINT16_MAX && parts > 1) parts = std::max(parts / 10, 1);
        return make_chunk("fcTL", as_big_endian(serial_++, 4) + as_big_endian(page.view.shape.width, 4) +
                                      as_big_endian(page.view.shape.height, 4) + as_big_endian(0, 8) +
                                      as_big_endian(page.duration(parts), 2) + as_big_endian(parts, 2) +
                                      as_big_endian(0, 2));
    }

    OutputOptions options_;
    Stream source_;
    std::string head_;
    std::string body_;
    uint32_t frames_ = 0;
    uint32_t serial_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_png(const PictureFile& file) {
    std::string_view rest = file.bytes;
    const std::vector<Chunk> chunks = take_chunks(rest, file.name);
    const auto side = [&](size_t at) { return static_cast<int>(chunks.front().number(at) & INT32_MAX); };
    // stb gives up on a huge one without saying why.
    if (chunks.front().type == "IHDR") check_size({side(0), side(4)}, file.name);
    const Chunk* const animation = find_chunk(chunks, "acTL");
    if (const auto frames = std::ranges::count(chunks, "fcTL", &Chunk::type);
        animation != nullptr && frames < animation->number(0))
        throw Failure("{} is damaged: it has {} of its {} frames", file.name, frames, animation->number(0));
    const bool is_animated = animation != nullptr && find_chunk(chunks, "fdAT") != nullptr;
    Frame picture = is_animated ? Frame{} : decode_with_stb(file);
    describe_png(file, chunks, picture);
    if (rest.starts_with(png_signature)) picture.description.unread.push_back({"the pictures after the first", true});
    if (is_animated) return std::make_unique<AnimatedPng>(file, chunks, std::move(picture));
    return still(std::move(picture));
}

std::unique_ptr<PictureEncoder> create_png(const SinkRequest& request) { return std::make_unique<PngEncoder>(request); }

}  // namespace shd::media
