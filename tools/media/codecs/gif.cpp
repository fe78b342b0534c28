// Writes GIF through cgif. Each frame has its own palette: its very colours if 256 are enough, and otherwise
// libimagequant's choice, dithered.
#include <cgif.h>
#include <libimagequant.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

constexpr size_t most_colours = 256;
constexpr int shortest_delay = 2;  // in hundredths; browsers make a tenth of a second of anything less
constexpr size_t header_bytes = 13;
constexpr std::string_view comment_introducer = "!\xFE";
constexpr uint32_t clear = 0;
constexpr uint32_t solid = 0xFF000000;

struct Indexed {
    std::vector<uint32_t> palette;  ///< as RGBA in memory
    std::vector<uint8_t> indices;
};

std::optional<Indexed> with_exact_palette(const std::vector<uint32_t>& pixels) {
    Indexed picture;
    std::unordered_map<uint32_t, uint8_t> index_of;
    for (const uint32_t pixel : pixels) {
        const auto [entry, is_new] = index_of.try_emplace(pixel, picture.palette.size());
        if (is_new) picture.palette.push_back(pixel);
        if (picture.palette.size() > most_colours) return std::nullopt;
        picture.indices.push_back(entry->second);
    }
    return picture;
}

Indexed quantised(const std::vector<uint32_t>& pixels, const Shape& shape) {
    const Handle<liq_attr, liq_attr_destroy> settings(liq_attr_create());
    liq_set_max_colors(settings.get(), most_colours - 1);  // the last is for clear pixels
    const Handle<liq_image, liq_image_destroy> image(
        liq_image_create_rgba(settings.get(), pixels.data(), shape.width, shape.height, 0));
    liq_result* found = nullptr;
    if (liq_image_quantize(image.get(), settings.get(), &found) != LIQ_OK) throw std::bad_alloc();
    const Handle<liq_result, liq_result_destroy> result(found);
    liq_set_dithering_level(found, 1);
    Indexed picture{{}, std::vector<uint8_t>(pixels.size())};
    if (liq_write_remapped_image(found, image.get(), picture.indices.data(), pixels.size()) != LIQ_OK)
        throw std::bad_alloc();
    const liq_palette& palette = *liq_get_palette(found);
    for (const liq_color colour : std::span(palette.entries, palette.count))
        picture.palette.push_back(std::bit_cast<uint32_t>(colour) | solid);
    if (std::count(pixels.begin(), pixels.end(), clear) > 0) picture.palette.push_back(clear);
    for (size_t n = 0; n < pixels.size(); ++n)
        if (pixels[n] == clear) picture.indices[n] = static_cast<uint8_t>(palette.count);
    return picture;
}

class GifEncoder : public PictureEncoder {
public:
    explicit GifEncoder(const SinkRequest& request)
        : path_(request.options.path), source_(request.source), losses_(request.losses) {}

    void add(const Page& page) override {
        if (!gif_) start(page);
        const int64_t delay = std::llround(100 * page.end) - written_until_;
        if (delay < shortest_delay && written_until_ > 0)
            return losses_.cannot_hold({{"more than 50 frames a second", true}});

        const std::vector<uint32_t> pixels = clear_or_solid(page.view);
        std::optional<Indexed> exact = with_exact_palette(pixels);
        Indexed picture = exact ? *std::move(exact) : quantised(pixels, page.view.shape);
        const size_t clear_index =
            std::find(picture.palette.begin(), picture.palette.end(), clear) - picture.palette.begin();
        // Some readers clear the canvas for the next frame only if this one has a colour for that.
        if (source_.has_alpha && clear_index == picture.palette.size() && clear_index < most_colours)
            picture.palette.push_back(clear);
        std::vector<uint8_t> table;
        for (const uint32_t colour : picture.palette)
            for (const int shift : {0, 8, 16}) table.push_back(static_cast<uint8_t>(colour >> shift));

        CGIF_FrameConfig frame{};
        frame.pLocalPalette = table.data();
        frame.numLocalPaletteEntries = static_cast<uint16_t>(picture.palette.size());
        frame.pImageData = picture.indices.data();
        frame.attrFlags =
            CGIF_FRAME_ATTR_USE_LOCAL_TABLE | (clear_index < picture.palette.size() ? CGIF_FRAME_ATTR_HAS_ALPHA : 0);
        frame.transIndex = static_cast<uint8_t>(clear_index);
        frame.delay = page.is_only ? 0 : static_cast<uint16_t>(std::clamp<int64_t>(delay, shortest_delay, UINT16_MAX));
        written_until_ += frame.delay;
        check(cgif_addframe(gif_.get(), &frame) == CGIF_OK);
    }

    std::string finish() override {
        check(cgif_close(gif_.release()) == CGIF_OK);
        if (comment_.empty()) return std::move(file_);
        std::string block(comment_introducer);
        for (size_t at = 0; at < comment_.size(); at += UINT8_MAX) {
            const std::string part = comment_.substr(at, UINT8_MAX);
            block += static_cast<char>(part.size()) + part;
        }
        return file_.insert(header_bytes, block + '\0');
    }

private:
    void check(bool is_well) const {
        if (!is_well) throw Failure("cannot encode {}", path_);
    }

    void start(const Page& page) {
        comment_ = page.metadata.comment;
        CGIF_Config config{};
        config.width = static_cast<uint16_t>(page.view.shape.width);
        config.height = static_cast<uint16_t>(page.view.shape.height);
        // cgif 0.3 writes transparency only into animations.
        config.attrFlags = CGIF_ATTR_NO_GLOBAL_TABLE | CGIF_ATTR_IS_ANIMATED |
                           (page.is_only || source_.plays == 1 ? CGIF_ATTR_NO_LOOP : 0);
        config.numLoops = static_cast<uint16_t>(std::clamp<int>(source_.plays - 1, 0, UINT16_MAX));
#ifdef CGIF_GEN_KEEP_IDENT_FRAMES
        config.genFlags = CGIF_GEN_KEEP_IDENT_FRAMES;
#endif
        config.pContext = &file_;
        config.pWriteFn = [](void* file, const uint8_t* data, size_t size) {
            static_cast<std::string*>(file)->append(data, data + size);
            return 0;
        };
        gif_.reset(cgif_newgif(&config));
        check(gif_ != nullptr);
    }

    std::vector<uint32_t> clear_or_solid(const ImageView& picture) const {
        const size_t step = channels_of(picture.shape.format);
        const std::span<const std::byte> bytes = bytes_of(picture);
        std::vector<uint32_t> pixels;
        bool has_partial_alpha = false;
        for (size_t at = 0; at < bytes.size(); at += step) {
            uint32_t pixel = solid;
            std::memcpy(&pixel, &bytes[at], step);
            has_partial_alpha |= (pixel & solid) != solid && (pixel & solid) != 0;
            pixels.push_back(pixel >> 31 != 0 ? pixel | solid : clear);
        }
        if (has_partial_alpha) losses_.cannot_hold("partial transparency");
        return pixels;
    }

    std::string path_;
    Stream source_;
    Losses losses_;
    std::string comment_;
    std::string file_;
    Handle<CGIF, cgif_close> gif_;
    int64_t written_until_ = 0;  ///< in hundredths of a second
};

}  // namespace

std::unique_ptr<PictureEncoder> create_gif(const SinkRequest& request) { return std::make_unique<GifEncoder>(request); }

}  // namespace shd::media::codecs
