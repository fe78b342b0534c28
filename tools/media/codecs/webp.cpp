// Writes WebP, without loss unless it is given a quality. Each frame of an animation is whole, and replaces the one
// before.
#include <webp/encode.h>
#include <webp/mux.h>

#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

class WebpEncoder : public PictureEncoder {
public:
    explicit WebpEncoder(const SinkRequest& request)
        : path_(request.options.path), quality_(request.options.quality), plays_(request.source.plays) {}

    void add(const Page& page) override {
        const std::string still = encode(page);
        const WebPData bitstream{unsigned_bytes(still), still.size()};
        if (page.start == 0) {
            add_record("ICCP", page.metadata.profile);
            add_record("EXIF", page.metadata.exif);
            add_record("XMP ", page.metadata.xmp);
        }
        if (page.is_only) return check(WebPMuxSetImage(mux_.get(), &bitstream, 1) == WEBP_MUX_OK);
        WebPMuxFrameInfo frame{};
        frame.bitstream = bitstream;
        frame.duration = static_cast<int>(page.duration(1000));
        frame.id = WEBP_CHUNK_ANMF;
        frame.blend_method = WEBP_MUX_NO_BLEND;
        const WebPMuxAnimParams animation{.bgcolor = 0, .loop_count = std::min<int>(plays_, UINT16_MAX)};
        check(WebPMuxPushFrame(mux_.get(), &frame, 1) == WEBP_MUX_OK &&
              WebPMuxSetAnimationParams(mux_.get(), &animation) == WEBP_MUX_OK);
    }

    std::string finish() override {
        WebPData file{};
        const Handle<WebPData, WebPDataClear> clearing(&file);
        check(WebPMuxAssemble(mux_.get(), &file) == WEBP_MUX_OK);
        return {file.bytes, file.bytes + file.size};
    }

private:
    void check(bool is_well) const {
        if (!is_well) throw Failure("cannot encode {}: it is too large, or memory has run out", path_);
    }

    void add_record(const char* chunk, const std::string& bytes) {
        const WebPData data{unsigned_bytes(bytes), bytes.size()};
        check(bytes.empty() || WebPMuxSetChunk(mux_.get(), chunk, &data, 1) == WEBP_MUX_OK);
    }

    std::string encode(const Page& page) const {
        const Shape& shape = page.view.shape;
        if (std::max(shape.width, shape.height) > WEBP_MAX_DIMENSION)
            throw Misuse("{} cannot hold {}x{}: WebP has at most {} pixels a side", path_, shape.width, shape.height,
                         WEBP_MAX_DIMENSION);
        WebPConfig config;
        WebPPicture picture;
        check(WebPConfigInit(&config) != 0 && WebPPictureInit(&picture) != 0);
        const Handle<WebPPicture, WebPPictureFree> freeing(&picture);
        config.lossless = config.exact = quality_ ? 0 : 1;
        if (quality_) config.quality = static_cast<float>(*quality_);
        picture.use_argb = 1;
        picture.width = shape.width;
        picture.height = shape.height;
        std::string bytes;
        picture.custom_ptr = &bytes;
        picture.writer = [](const uint8_t* data, size_t size, const WebPPicture* of) {
            static_cast<std::string*>(of->custom_ptr)->append(data, data + size);
            return 1;
        };
        const auto import = shape.format == Format::Rgba ? WebPPictureImportRGBA : WebPPictureImportRGB;
        check(import(&picture, reinterpret_cast<const uint8_t*>(page.view.planes[0].data),
                     static_cast<int>(shape.row_bytes(0))) != 0 &&
              WebPEncode(&config, &picture) != 0);
        return bytes;
    }

    std::string path_;
    std::optional<int> quality_;
    int plays_;
    Handle<WebPMux, WebPMuxDelete> mux_{WebPMuxNew()};
};

}  // namespace

std::unique_ptr<PictureEncoder> create_webp(const SinkRequest& request) {
    return std::make_unique<WebpEncoder>(request);
}

}  // namespace shd::media::codecs
