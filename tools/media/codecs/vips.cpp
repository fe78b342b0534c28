// Reads GIF, WebP, HEIC, the pixels of TIFF and the JPEGs that stb cannot, through libvips.
#include <webp/decode.h>
#include <webp/mux_types.h>

#include <cmath>
#include <mutex>
#include <utility>
#include <vips/vips8>

#include "media/bytes.h"
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

using vips::VImage;

/// Damage to the JPEG data in a TIFF is only logged.
void hear_log(const gchar* /*domain*/, GLogLevelFlags /*level*/, const gchar* message, gpointer /*user*/) {
    if (contains(message, "Corrupt JPEG data") || contains(message, "Premature end of JPEG"))
        vips_error("libjpeg", "%s", message);
}

void start_vips() {
    [[maybe_unused]] static const bool is_started = [] {
        g_log_set_default_handler(hear_log, nullptr);
        if (VIPS_INIT("shdc") != 0) throw Failure("cannot start libvips: {}", vips_error_buffer());
        vips_cache_set_max(0);  // it would know a file by its address, which another may come to have
        return true;
    }();
}

/// libvips has one buffer of errors for all threads, and some damage shows only there.
std::mutex errors_mutex;

template <class Action> auto decoding(const PictureFile& file, Action action) {
    start_vips();
    const std::scoped_lock lock(errors_mutex);
    try {
        vips_error_clear();
        return action();
    } catch (const vips::VError& error) {
        const std::string_view cause = error.what();
        throw Failure("{} is cut off, damaged or of a kind that libvips lacks: {}", file.name,
                      cause.substr(0, cause.find('\n')));
    }
}

/// The loader is named, or libvips would also try those that run ImageMagick and the like.
VImage load(const char* loader, const PictureFile& file, vips::VOption* options) {
    const std::unique_ptr<VipsBlob, void (*)(VipsBlob*)> blob(
        vips_blob_new(nullptr, file.bytes.data(), file.bytes.size()),
        [](VipsBlob* each) { vips_area_unref(VIPS_AREA(each)); });
    VImage image;
    VImage::call(loader, options->set("buffer", blob.get())
                             ->set("access", VIPS_ACCESS_SEQUENTIAL)
                             ->set("fail_on", VIPS_FAIL_ON_WARNING)
                             ->set("out", &image));
    check_size({image.width(), vips_image_get_page_height(image.get_image())}, file.name);
    return image;
}

std::string blob_of(const VImage& image, const char* field) {
    size_t size = 0;
    const void* const data = image.get_typeof(field) != 0 ? image.get_blob(field, &size) : "";
    return {static_cast<const char*>(data), size};
}

VImage bands(const VImage& image, int first, int count) {
    return image.extract_band(first, VImage::option()->set("n", count));
}

double largest_code(VipsBandFormat format) {
    if (vips_band_format_isint(format) == 0) return 1;
    return std::ldexp(1, 8 * static_cast<int>(vips_format_sizeof(format)) - 1 + vips_band_format_isuint(format)) - 1;
}

VImage from_inks(const VImage& image) {
    const bool is_deep = image.format() != VIPS_FORMAT_UCHAR;
    if (image.get_typeof(VIPS_META_ICC_NAME) != 0)
        return image.icc_transform("srgb", VImage::option()->set("embedded", true)->set("depth", is_deep ? 16 : 8));
    const double full = largest_code(image.format());
    const VImage rgb = ((full - bands(image, 0, 3)) * (full - image[3]) / full).rint().cast(image.format());
    return (image.bands() > 4 ? rgb.bandjoin(bands(image, 4, image.bands() - 4)) : rgb)
        .copy(VImage::option()->set("interpretation", is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB));
}

/// Describes what `image` holds, and gives that as RGBA.
VImage as_rgba(VImage image, Frame& picture, std::optional<int> alpha = 0) {
    Description& description = picture.description;
    const VipsInterpretation model = image.interpretation();
    if (model == VIPS_INTERPRETATION_CMYK || model == VIPS_INTERPRETATION_LAB || model == VIPS_INTERPRETATION_LABQ ||
        model == VIPS_INTERPRETATION_LABS || model == VIPS_INTERPRETATION_XYZ) {
        tell("note", "the input's {} colours become sRGB", model == VIPS_INTERPRETATION_CMYK ? "CMYK" : "CIE");
        image = model == VIPS_INTERPRETATION_CMYK ? from_inks(image) : image.colourspace(VIPS_INTERPRETATION_sRGB);
    } else if (description.metadata.profile.empty()) {
        description.metadata.profile = blob_of(image, VIPS_META_ICC_NAME);
    }
    const VipsBandFormat samples = image.format();
    const Format format = samples == VIPS_FORMAT_UCHAR    ? Format::Rgba
                          : samples == VIPS_FORMAT_USHORT ? Format::Rgba64
                                                          : Format::RgbaF32;
    if (format == Format::RgbaF32 && samples != VIPS_FORMAT_FLOAT) {
        description.unread.push_back({"the exact values of the samples, which become 32-bit floats", true});
        image = (image / largest_code(samples)).cast(VIPS_FORMAT_FLOAT);
    }
    const bool is_gray = image.bands() < 3 || model == VIPS_INTERPRETATION_B_W || model == VIPS_INTERPRETATION_GREY16;
    const int colours = is_gray ? 1 : 3;
    const bool has_alpha = alpha && image.bands() > colours + *alpha;
    if (image.bands() > colours + (has_alpha ? 1 : 0))
        description.unread.push_back({"the channels that are neither colour nor alpha", true});
    description.stored = {colours == 1 ? Traits::Gray : Traits::Rgb, traits_of(format).depth, has_alpha};
    picture.view.shape = {image.width(), vips_image_get_page_height(image.get_image()), format};

    const VImage rgb = colours == 1 ? VImage::bandjoin({image[0], image[0], image[0]}) : bands(image, 0, 3);
    return has_alpha ? rgb.bandjoin(image[colours + *alpha]) : rgb.bandjoin(largest_code(image.format()));
}

void read_rows(const VImage& rgba, int top, Frame& frame) {
    const Shape shape = frame.view.shape;
    if (frame.pixels.shape() != shape) frame.pixels = Image(shape);
    frame.view = frame.pixels.view();
    rgba.crop(0, top, shape.width, shape.height)
        .write(VImage::new_from_memory(frame.pixels.bytes().data(), shape.bytes(), shape.width, shape.height, 4,
                                       rgba.format()));
    if (*vips_error_buffer() != 0) throw vips::VError();  // its cache of rows goes on without those that failed
}

struct VipsLoader {
    const char* name;
    bool has_animations = false;
    int least_delay = 1;        ///< in milliseconds
    bool turns_itself = false;  ///< by the type's own way to say it, so that EXIF's must not be followed too
};

/// libvips gives an animation as one tall picture, and decodes it as far as it is read.
class VipsSource : public Source {
public:
    /// `known` is what libvips does not find.
    VipsSource(const VipsLoader& loader, std::string bytes, const std::string& name, Description known)
        : bytes_(std::move(bytes)), file_{bytes_, name}, model_{.view = {}, .description = std::move(known)} {
        const VImage image =
            load(loader.name, file_, loader.has_animations ? VImage::option()->set("n", -1) : VImage::option());
        rgba_ = as_rgba(image, model_);
        Metadata& metadata = model_.description.metadata;
        metadata.exif = blob_of(image, VIPS_META_EXIF_NAME);
        if (metadata.xmp.empty()) metadata.xmp = blob_of(image, VIPS_META_XMP_NAME);
        if (metadata.exif.size() + metadata.xmp.size() > 0) records_for(name).interpret(model_);
        if (loader.turns_itself) model_.description.turn = upright;

        stream.kind = Stream::Pages;
        stream.shape = model_.view.shape;
        stream.frames = 1;
        if (!loader.has_animations || vips_image_get_n_pages(image.get_image()) == 1) return;
        // Browsers show a frame that asks for next to no time for a tenth of a second.
        for (const int delay : image.get_array_int("delay"))
            durations_.push_back(delay < loader.least_delay ? 100 : delay);
        set_timing(stream, {1, 1000}, durations_);
        stream.plays = image.get_int("loop");
    }

    bool read(Frame& frame) override {
        if (next_ == stream.frames) return false;
        frame.view.shape = model_.view.shape;
        frame.description = model_.description;
        decoding(file_, [&] { read_rows(rgba_, next_ * stream.shape.height, frame); });
        frame.duration = durations_.empty() ? 1 : durations_[next_];
        frame.time = std::exchange(time_, time_ + frame.duration);
        frame.number = next_++;
        return true;
    }

private:
    std::string bytes_;
    PictureFile file_;
    VImage rgba_;
    Frame model_;
    std::vector<int64_t> durations_;
    int next_ = 0;
    int64_t time_ = 0;
};

std::unique_ptr<Source> open_with(const VipsLoader& loader, const PictureFile& file, const Description& known = {}) {
    return decoding(file,
                    [&] { return std::make_unique<VipsSource>(loader, std::string(file.bytes), file.name, known); });
}

}  // namespace

std::unique_ptr<Source> open_gif(const PictureFile& file) {
    const GifBlocks blocks = sort_gif_blocks(file);
    return open_with({.name = "gifload_buffer", .has_animations = true, .least_delay = 20},
                     {blocks.pictures, file.name}, blocks.description);
}

std::unique_ptr<Source> open_webp(const PictureFile& file) {
    if (file.bytes.size() < 8 + little_endian(file.bytes, 4, 4)) throw Failure("{} is cut off", file.name);
    // A tool that adds metadata to a lossless WebP may not say in the new header that it has alpha.
    constexpr size_t flags = 20;
    std::string mended(file.bytes);
    WebPBitstreamFeatures features{};
    WebPGetFeatures(unsigned_bytes(mended), mended.size(), &features);
    if (features.has_alpha != 0 && mended.find("VP8X") == 12) mended[flags] |= ALPHA_FLAG;
    return open_with({.name = "webpload_buffer", .has_animations = true}, {mended, file.name});
}

std::unique_ptr<Source> open_heic(const PictureFile& file) {
    return open_with({.name = "heifload_buffer", .turns_itself = true}, file, describe_heif(file));
}

Frame decode_jpeg(const PictureFile& file) {
    Frame picture;
    decoding(file, [&] { read_rows(as_rgba(load("jpegload_buffer", file, VImage::option()), picture), 0, picture); });
    return picture;
}

Frame decode_tiff_page(const PictureFile& file, int page, std::optional<int> alpha) {
    Frame picture;
    decoding(file, [&] {
        const VImage image = load("tiffload_buffer", file, VImage::option()->set("page", page));
        read_rows(as_rgba(image, picture, alpha), 0, picture);
    });
    return picture;
}

}  // namespace shd::media::codecs
