// Reads GIF, WebP, HEIC, the pixels of TIFF and the JPEGs that stb cannot, through libvips.
#include <webp/decode.h>
#include <webp/mux_types.h>

#include <cmath>
#include <utility>
#include <vips/vips8>

#include "media/bytes.h"
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

using vips::VImage;

void start_vips() {
    [[maybe_unused]] static const bool is_started = [] {
        g_log_set_default_handler([](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
        if (VIPS_INIT("shdc") != 0) throw Failure("cannot start libvips: {}", vips_error_buffer());
        vips_cache_set_max(0);  // it would know a file by its address, which another may come to have
        return true;
    }();
}

template <class Action> auto decoding(const PictureFile& file, Action action) {
    start_vips();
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
    return (image.bands() > 4 ? rgb.bandjoin(image[4]) : rgb)
        .copy(VImage::option()->set("interpretation", is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB));
}

/// Describes what `image` holds, and gives that as RGBA.
VImage as_rgba(VImage image, Frame& picture) {
    Description& description = picture.description;
    const VipsInterpretation model = image.interpretation();
    if (model == VIPS_INTERPRETATION_CMYK || model == VIPS_INTERPRETATION_LAB || model == VIPS_INTERPRETATION_LABQ ||
        model == VIPS_INTERPRETATION_LABS || model == VIPS_INTERPRETATION_XYZ) {
        tell("note", "the input's {} colours become sRGB", model == VIPS_INTERPRETATION_CMYK ? "CMYK" : "CIE");
        image = model == VIPS_INTERPRETATION_CMYK ? from_inks(image) : image.colourspace(VIPS_INTERPRETATION_sRGB);
    } else {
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
    const int colours = image.bands() < 3 ? 1 : 3;
    const bool has_alpha = image.bands() > colours;
    if (image.bands() > colours + 1) description.unread.push_back({"the channels after the fourth", true});
    description.stored = {colours == 1 ? Traits::Gray : Traits::Rgb, traits_of(format).depth, has_alpha};
    picture.view.shape = {image.width(), vips_image_get_page_height(image.get_image()), format};

    const VImage rgb = colours == 1 ? VImage::bandjoin({image[0], image[0], image[0]}) : bands(image, 0, 3);
    return has_alpha ? rgb.bandjoin(image[colours]) : rgb.bandjoin(largest_code(image.format()));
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

/// libvips gives an animation as one tall picture, and decodes it as far as it is read.
class VipsSource : public Source {
public:
    explicit VipsSource(PictureFile file) : file_(std::move(file)) {
        const bool is_gif = file_.bytes.starts_with("GIF");
        const bool is_webp = file_.bytes.starts_with("RIFF");
        const bool is_heic = file_.bytes.find("ftyp") == 4;
        Metadata& metadata = model_.description.metadata;
        if (is_gif) metadata.comment = gif_comment(file_);
        if (is_webp && file_.bytes.size() < 8 + little_endian(file_.bytes, 4, 4))
            throw Failure("{} is cut off", file_.name);
        if (is_webp) mend_alpha_flag();
        const VImage image =
            is_gif || is_webp
                ? load(is_gif ? "gifload_buffer" : "webpload_buffer", file_, VImage::option()->set("n", -1))
                : load(is_heic ? "heifload_buffer" : "jpegload_buffer", file_, VImage::option());
        rgba_ = as_rgba(image, model_);
        metadata.exif = blob_of(image, VIPS_META_EXIF_NAME);
        metadata.xmp = blob_of(image, VIPS_META_XMP_NAME);
        if (metadata.exif.size() + metadata.xmp.size() > 0) records_for(file_.name).interpret(model_);
        const int pages = vips_image_get_n_pages(image.get_image());
        if (is_heic) {
            model_.description.turn = upright;  // HEIC has its own way to say it, which has been followed
            if (pages > 1) model_.description.unread.push_back({"the pictures after the first", true});
            if (contains(file_.bytes, "hdrgainmap")) model_.description.unread.push_back({"the HDR gain map"});
        }

        stream.kind = Stream::Pages;
        stream.shape = model_.view.shape;
        stream.frames = 1;
        if (is_heic || pages == 1) return;
        // Browsers show a frame that asks for next to no time for a tenth of a second.
        for (const int delay : image.get_array_int("delay"))
            durations_.push_back(delay <= (is_gif ? 10 : 0) ? 100 : delay);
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
    /// A tool that adds metadata to a lossless WebP may not say in the new header that it has alpha.
    void mend_alpha_flag() {
        constexpr size_t flags = 20;
        WebPBitstreamFeatures features{};
        WebPGetFeatures(unsigned_bytes(file_.bytes), file_.bytes.size(), &features);
        if (features.has_alpha == 0 || file_.bytes.find("VP8X") != 12) return;
        mended_ = file_.bytes;
        mended_[flags] |= ALPHA_FLAG;
        file_.bytes = mended_;
    }

    PictureFile file_;
    std::string mended_;
    VImage rgba_;
    Frame model_;
    std::vector<int64_t> durations_;
    int next_ = 0;
    int64_t time_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_with_vips(const PictureFile& file) {
    return decoding(file, [&] { return std::make_unique<VipsSource>(file); });
}

Frame decode_tiff_page(const PictureFile& file, int page) {
    Frame picture;
    decoding(file, [&] {
        read_rows(as_rgba(load("tiffload_buffer", file, VImage::option()->set("page", page)), picture), 0, picture);
    });
    return picture;
}

}  // namespace shd::media::codecs
