// TIFF's pages and their tags, through libtiff. libvips decodes the pixels, since it knows every layout.
#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include "media/bytes.h"
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

/// Exiv2 sees only the first page, so the others keep these.
constexpr std::array text_tags{TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE,     TIFFTAG_MODEL,
                               TIFFTAG_PAGENAME,     TIFFTAG_SOFTWARE,         TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                               TIFFTAG_HOSTCOMPUTER, TIFFTAG_COPYRIGHT};

/// Those that we read, or that only say how the pixels are stored.
constexpr std::array heeded_tags{TIFFTAG_XMLPACKET,         TIFFTAG_ICCPROFILE,          TIFFTAG_IMAGESOURCEDATA,
                                 TIFFTAG_YCBCRCOEFFICIENTS, TIFFTAG_REFERENCEBLACKWHITE, TIFFTAG_INKSET};

class Tiff {
public:
    Tiff(const MemoryFile& file, const char* mode, std::string doing) : doing_(std::move(doing)) {
        const Handle<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, &error_);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_warning, &guesses_extra_samples_);
        tiff_.reset(TIFFOpenExt(file.path().c_str(), mode, options.get()));
        check(tiff_ != nullptr);
    }

    TIFF* get() const { return tiff_.get(); }
    void check(bool is_well) const {
        if (!is_well) throw Failure("{}: {}", doing_, error_.empty() || errno == EFBIG ? std::strerror(errno) : error_);
    }

    void go_to(int directory) {
        guesses_extra_samples_ = false;
        check(TIFFSetDirectory(get(), directory) == 1);
    }

    /// Which of the channels after the colours it is. A file that says nothing of them, as OpenCV's, means the first.
    std::optional<int> alpha() const {
        uint16_t count = 0;
        const uint16_t* kinds = nullptr;
        if (TIFFGetField(get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0 || guesses_extra_samples_) return 0;
        for (int n = 0; n < count; ++n)
            if (kinds[n] != EXTRASAMPLE_UNSPECIFIED) return n;
        return std::nullopt;
    }

    template <class T> T field(uint32_t tag, T otherwise = {}) const {
        TIFFGetField(get(), tag, &otherwise);
        return otherwise;
    }
    std::string blob(uint32_t tag) const {
        uint32_t size = 0;
        const char* data = "";
        TIFFGetField(get(), tag, &size, &data);
        return {data, size};
    }
    void set(uint32_t tag, auto... values) const { check(TIFFSetField(get(), tag, values...) == 1); }
    void set_blob(uint32_t tag, const std::string& bytes) const {
        if (!bytes.empty()) set(tag, static_cast<uint32_t>(bytes.size()), bytes.data());
    }

private:
    static int note(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format, va_list arguments) {
        std::array<char, 256> line{};
        std::vsnprintf(line.data(), line.size(), format, arguments);
        *static_cast<std::string*>(error) = line.data();
        return 1;
    }

    static int note_warning(TIFF* /*tiff*/, void* guesses, const char* /*module*/, const char* format,
                            va_list /*arguments*/) {
        *static_cast<bool*>(guesses) |= contains(format, "ExtraSamples doesn't match");
        return 1;
    }

    std::string doing_;
    std::string error_;
    bool guesses_extra_samples_ = false;
    Handle<TIFF, TIFFClose> tiff_;
};

class TiffSource : public Source {
public:
    explicit TiffSource(PictureFile file)
        : file_(std::move(file)), copy_(file_.bytes), tiff_(copy_, "r", file_.name + " is cut off or damaged") {
        for (int directory = 0;; ++directory) {
            const bool is_thumbnail = (tiff_.field<uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
            if (!is_thumbnail) pages_.push_back(directory);
            if (TIFFLastDirectory(tiff_.get()) != 0) break;
            tiff_.check(TIFFReadDirectory(tiff_.get()) == 1);
        }
        if (pages_.empty()) throw Failure("{} is a camera's raw file, which must be developed first", file_.name);
        tiff_.go_to(pages_.front());
        stream.kind = Stream::Pages;
        stream.shape = {tiff_.field<int>(TIFFTAG_IMAGEWIDTH), tiff_.field<int>(TIFFTAG_IMAGELENGTH)};
        stream.frames = std::ssize(pages_);
    }

    void seek(int64_t first) override { next_ = first; }

    bool read(Frame& frame) override {
        if (next_ >= stream.frames) return false;
        tiff_.go_to(pages_[next_]);
        Frame page = decode_tiff_page(file_, pages_[next_], tiff_.alpha());
        describe(page);
        std::tie(frame.view, frame.description, frame.pixels) =
            std::tuple(page.view, std::move(page.description), std::move(page.pixels));
        frame.number = frame.time = next_++;
        return true;
    }

private:
    void describe(Frame& page) const {
        Description& description = page.description;
        Metadata& metadata = description.metadata;
        metadata.xmp = tiff_.blob(TIFFTAG_XMLPACKET);
        if (pages_[next_] == 0 && TIFFIsBigTIFF(tiff_.get()) == 0) {
            const std::string profile = metadata.profile;  // none, if the colours were converted by it
            records_for(file_.name).extract({file_.bytes}, page);
            metadata.profile = profile;
        } else {
            if (!metadata.xmp.empty()) records_for(file_.name).interpret(page);
            for (int n = 0; n < TIFFGetTagListCount(tiff_.get()); ++n)
                take_tag(TIFFGetTagListEntry(tiff_.get(), n), description);
        }
        if (!tiff_.blob(TIFFTAG_IMAGESOURCEDATA).empty()) description.unread.push_back({"the Photoshop layers", true});
        description.turn = turn_for_orientation(tiff_.field<uint16_t>(TIFFTAG_ORIENTATION));
        const auto unit = tiff_.field<uint16_t>(TIFFTAG_RESOLUTIONUNIT);
        const double scale = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
        set_resolution(page, {.across = scale * tiff_.field<float>(TIFFTAG_XRESOLUTION),
                              .down = scale * tiff_.field<float>(TIFFTAG_YRESOLUTION),
                              .has_unit = unit != RESUNIT_NONE});
    }

    void take_tag(uint32_t tag, Description& description) const {
        if (std::ranges::count(text_tags, static_cast<int>(tag)) > 0)
            description.metadata.native.push_back(
                {NativeRecord::Tiff, std::to_string(tag), tiff_.field<const char*>(tag, ""), "the page's tags"});
        else if (tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD)
            description.unread.push_back({.name = "the page's EXIF data", .is_metadata = true});
        else if (std::ranges::count(heeded_tags, static_cast<int>(tag)) == 0)
            description.unread.push_back({.name = fmt::format("the page's TIFF tag {}", tag), .is_metadata = true});
    }

    PictureFile file_;
    MemoryFile copy_;
    Tiff tiff_;
    std::vector<int> pages_;  ///< their directories
    int64_t next_ = 0;
};

void write_tiff_tags(const Tiff& tiff, const Page& page) {
    if (const Resolution resolution = page.resolution(); resolution.is_given()) {
        tiff.set(TIFFTAG_XRESOLUTION, resolution.across);
        tiff.set(TIFFTAG_YRESOLUTION, resolution.down);
        tiff.set(TIFFTAG_RESOLUTIONUNIT, resolution.has_unit ? RESUNIT_INCH : RESUNIT_NONE);
    }
    tiff.set_blob(TIFFTAG_ICCPROFILE, page.metadata.profile);
    tiff.set_blob(TIFFTAG_XMLPACKET, page.metadata.xmp);
    for (const NativeRecord& record : page.metadata.native)
        if (record.type == NativeRecord::Tiff) tiff.set(std::stoi(record.key), record.bytes.c_str());
}

void write_tiff_pixels(const Tiff& tiff, const Page& page) {
    const Shape& shape = page.view.shape;
    const Traits& channels = page.channels;
    const int depth = traits_of(shape.format).depth;
    tiff.set(TIFFTAG_IMAGEWIDTH, shape.width);
    tiff.set(TIFFTAG_IMAGELENGTH, shape.height);
    tiff.set(TIFFTAG_BITSPERSAMPLE, depth);
    tiff.set(TIFFTAG_SAMPLESPERPIXEL, channels_of(channels));
    tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tiff.set(TIFFTAG_PHOTOMETRIC, channels.model == Traits::Gray ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    tiff.set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    tiff.set(TIFFTAG_ROWSPERSTRIP, 64);
    if (depth == 32) tiff.set(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    else tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    const uint16_t straight_alpha = EXTRASAMPLE_UNASSALPHA;
    if (channels.has_alpha) tiff.set(TIFFTAG_EXTRASAMPLES, 1, &straight_alpha);

    std::vector<std::byte> samples = samples_of(page.view, channels);
    for (int y = 0; y < shape.height; ++y)
        tiff.check(TIFFWriteScanline(tiff.get(), &samples[samples.size() / shape.height * y], y, 0) == 1);
}

class TiffEncoder : public PictureEncoder {
public:
    explicit TiffEncoder(const SinkRequest& request) : path_(request.options.path), losses_(request.losses) {}

    void add(const Page& page) override {
        const bool is_first = !tiff_;
        if (is_first) open("w");
        write_tiff_tags(*tiff_, page);
        write_tiff_pixels(*tiff_, page);
        tiff_->check(TIFFWriteDirectory(tiff_->get()) == 1);
        if (page.metadata.exif.size() + page.metadata.iptc.size() == 0) return;
        if (!is_first) return losses_.leave_out({{"the EXIF and IPTC data of the pages after the first"}});
        // Exiv2 would drop all but the first few pages, so it gets the file while that has one.
        tiff_.reset();
        std::string bytes = file_.bytes();
        records_for(path_).embed(bytes, page.metadata, losses_);
        file_ = MemoryFile(bytes);
        open("a");
    }

    std::string finish() override {
        tiff_.reset();
        return file_.bytes();
    }

private:
    void open(const char* mode) { tiff_.emplace(file_, mode, "cannot write " + path_); }

    std::string path_;
    Losses losses_;
    MemoryFile file_;
    std::optional<Tiff> tiff_;
};

}  // namespace

std::unique_ptr<Source> open_tiff(const PictureFile& file) { return std::make_unique<TiffSource>(file); }
std::unique_ptr<PictureEncoder> create_tiff(const SinkRequest& request) {
    return std::make_unique<TiffEncoder>(request);
}

}  // namespace shd::media::codecs
