// AVIF, through libavif, which has the alpha, the colour tags and the animations that libvips and FFmpeg each lack one
// of. It is written as RGB, without loss.
#include <avif/avif.h>

#include <thread>

#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

constexpr int avif_ticks_a_second = 120000;

void check_avif(avifResult result, const std::string& doing) {
    if (result != AVIF_RESULT_OK) throw Failure("{}: {}", doing, avifResultToString(result));
}

int cores() { return static_cast<int>(std::thread::hardware_concurrency()); }

avifRGBImage rgb_around(const ImageView& view, const avifImage& image) {
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, &image);
    rgb.depth = traits_of(view.shape.format).depth;
    rgb.format = traits_of(view.shape.format).has_alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.avoidLibYUV = AVIF_TRUE;  // it is quick but inexact
    rgb.pixels = reinterpret_cast<uint8_t*>(const_cast<std::byte*>(view.planes[0].data));
    rgb.rowBytes = static_cast<uint32_t>(view.planes[0].stride);
    return rgb;
}

/// The picture is turned anticlockwise, and then mirrored.
Turn turn_of(const avifImage& image) {
    constexpr std::array<std::array<int, 3>, 4> orientations{{{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}}};
    const auto [axis] = image.imir;  // its name differs between versions
    return turn_for_orientation(
        orientations[(image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle & 3 : 0]
                    [(image.transformFlags & AVIF_TRANSFORM_IMIR) != 0 ? 1 + (axis & 1) : 0]);
}

class AvifSource : public Source {
public:
    explicit AvifSource(const PictureFile& file) : name_(file.name), doing_(name_ + " is cut off or damaged") {
        decoder_->maxThreads = cores();
        decoder_->strictFlags = AVIF_STRICT_DISABLED;
        check_avif(avifDecoderSetIOMemory(decoder_.get(), unsigned_bytes(file.bytes), file.bytes.size()), doing_);
        check_avif(avifDecoderParse(decoder_.get()), doing_);
        stream.kind = Stream::Pages;
        stream.shape = {static_cast<int>(decoder_->image->width), static_cast<int>(decoder_->image->height)};
        check_size(stream.shape, name_);
        stream.frames = 1;
        unread_ = describe_heif(file).unread;
        if (decoder_->imageCount == 1) return;
        std::vector<int64_t> durations;
        for (avifImageTiming timing; std::ssize(durations) < decoder_->imageCount;) {
            check_avif(avifDecoderNthImageTiming(decoder_.get(), static_cast<uint32_t>(durations.size()), &timing),
                       doing_);
            durations.push_back(std::max<int64_t>(static_cast<int64_t>(timing.durationInTimescales), 1));
        }
        set_timing(stream, {1, std::max<int64_t>(static_cast<int64_t>(decoder_->timescale), 1)}, durations);
#if AVIF_VERSION_MAJOR >= 1
        stream.plays = std::max(decoder_->repetitionCount + 1, 0);
#endif
    }

    bool read(Frame& frame) override {
        if (decoder_->imageIndex + 1 == decoder_->imageCount) return false;
        check_avif(avifDecoderNextImage(decoder_.get()), doing_);
        const avifImage& image = *decoder_->image;
        frame.pixels = Image({static_cast<int>(image.width), static_cast<int>(image.height),
                              image.depth > 8 ? Format::Rgba64 : Format::Rgba});
        frame.view = frame.pixels.view();
        avifRGBImage rgb = rgb_around(frame.view, image);
        check_avif(avifImageYUVToRGB(&image, &rgb), "cannot read " + name_);
        crop(image, frame.view);
        describe(image, frame);
        frame.number = decoder_->imageIndex;
        frame.time = static_cast<int64_t>(decoder_->imageTiming.ptsInTimescales);
        frame.duration = static_cast<int64_t>(decoder_->imageTiming.durationInTimescales);
        return true;
    }

private:
    void crop(const avifImage& image, ImageView& view) {
        avifCropRect part;
        if ((image.transformFlags & AVIF_TRANSFORM_CLAP) == 0 ||
            avifCropRectConvertCleanApertureBox(&part, &image.clap, image.width, image.height, AVIF_PIXEL_FORMAT_YUV444,
                                                &decoder_->diag) == 0)
            return;
        view.planes[0].data += part.y * view.planes[0].stride + part.x * (view.shape.row_bytes(0) / image.width);
        view.shape.width = static_cast<int>(part.width);
        view.shape.height = static_cast<int>(part.height);
    }

    void describe(const avifImage& image, Frame& frame) const {
        const auto text = [](const avifRWData& bytes) { return std::string(bytes.data, bytes.data + bytes.size); };
        frame.description = {.stored = Traits{image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400 ? Traits::Gray : Traits::Rgb,
                                              static_cast<int>(image.depth), decoder_->alphaPresent != 0},
                             .metadata = {.profile = text(image.icc),
                                          .primaries = image.colorPrimaries,
                                          .transfer = image.transferCharacteristics,
                                          .exif = text(image.exif),
                                          .xmp = text(image.xmp)},
                             .unread = unread_};
#if AVIF_VERSION_MAJOR >= 1
        if (image.clli.maxCLL != 0) frame.description.metadata.light_levels = {image.clli.maxCLL, image.clli.maxPALL};
#endif
        if (image.exif.size + image.xmp.size > 0) records_for(name_).interpret(frame);
        frame.description.turn = turn_of(image);
        if ((image.transformFlags & AVIF_TRANSFORM_PASP) != 0)
            frame.view.shape.tags.pixel_aspect =
                Resolution{1.0 * image.pasp.vSpacing, 1.0 * image.pasp.hSpacing}.pixel_aspect();
    }

    std::string name_;
    std::string doing_;
    std::vector<Extra> unread_;
    Handle<avifDecoder, avifDecoderDestroy> decoder_{avifDecoderCreate()};
};

class AvifEncoder : public PictureEncoder {
public:
    explicit AvifEncoder(const SinkRequest& request)
        : doing_("cannot encode " + request.options.path),
          source_depth_(request.first.description.stored.value_or(traits_of(request.natural.format)).depth) {
        encoder_->maxThreads = cores();
        encoder_->timescale = avif_ticks_a_second;
#if AVIF_VERSION_MAJOR >= 1
        encoder_->quality = encoder_->qualityAlpha = AVIF_QUALITY_LOSSLESS;
        encoder_->repetitionCount = request.source.plays - 1;
#else
        encoder_->maxQuantizer = encoder_->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
        if (request.source.plays != 0) request.losses.cannot_hold("the loop count");
#endif
    }

    void add(const Page& page) override {
        const Shape& shape = page.view.shape;
        const Metadata& metadata = page.metadata;
        const int depth = traits_of(shape.format).depth == 8 ? 8 : source_depth_ == 10 ? 10 : 12;
        if (depth == 12 && source_depth_ > depth)
            tell("note", "AVIF has 12 bits, where the input has {}", source_depth_);
        encoder_->speed = page.is_only ? 8 : 6;  // faster animation is made in libaom's live mode, which has losses
        const Handle<avifImage, avifImageDestroy> image(
            avifImageCreate(shape.width, shape.height, depth, AVIF_PIXEL_FORMAT_YUV444));
        image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_IDENTITY;
        image->colorPrimaries = static_cast<avifColorPrimaries>(metadata.primaries);
        image->transferCharacteristics = static_cast<avifTransferCharacteristics>(metadata.transfer);
        for (const auto& [record, bytes] :
             {std::pair(&image->icc, &metadata.profile), {&image->exif, &metadata.exif}, {&image->xmp, &metadata.xmp}})
            static_cast<void>(avifRWDataSet(record, unsigned_bytes(*bytes), bytes->size()));
        if (const auto [across, down] = shape.tags.pixel_aspect; across != down) {
            image->transformFlags = AVIF_TRANSFORM_PASP;
            image->pasp = {static_cast<uint32_t>(across), static_cast<uint32_t>(down)};
        }
        const avifRGBImage rgb = rgb_around(page.view, *image);
        check_avif(avifImageRGBToYUV(image.get(), &rgb), doing_);
        check_avif(avifEncoderAddImage(encoder_.get(), image.get(), page.duration(avif_ticks_a_second),
                                       page.is_only ? AVIF_ADD_IMAGE_FLAG_SINGLE : AVIF_ADD_IMAGE_FLAG_NONE),
                   doing_);
    }

    std::string finish() override {
        avifRWData file = AVIF_DATA_EMPTY;
        const Handle<avifRWData, avifRWDataFree> freeing(&file);
        check_avif(avifEncoderFinish(encoder_.get(), &file), doing_);
        return {file.data, file.data + file.size};
    }

private:
    std::string doing_;
    int source_depth_;
    Handle<avifEncoder, avifEncoderDestroy> encoder_{avifEncoderCreate()};
};

}  // namespace

std::unique_ptr<Source> open_avif(const PictureFile& file) { return std::make_unique<AvifSource>(file); }
std::unique_ptr<PictureEncoder> create_avif(const SinkRequest& request) {
    return std::make_unique<AvifEncoder>(request);
}

}  // namespace shd::media::codecs
