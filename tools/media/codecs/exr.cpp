// OpenEXR, through its own library. Its colours are multiplied by alpha, and a shader's are not.
#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOpaqueAttribute.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>

#include <algorithm>
#include <set>

#include "media/bytes.h"
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

using Pixel = std::array<float, 4>;

/// A glow has colour and no alpha. It gets this much, which no integer format can tell from none, so that it survives
/// the division. A power of two keeps that exact.
constexpr float alpha_of_glow = 0x1p-26F;

Imf::Slice slice_of(std::vector<Pixel>& pixels, size_t channel, const Imath::Box2i& window) {
    return Imf::Slice::Make(Imf::FLOAT, &pixels[0][channel], window, sizeof(Pixel), 0, 1, 1, channel == 3 ? 1 : 0);
}

Shape shape_of(const Imath::Box2i& window) {
    const auto side = [](int64_t first, int64_t last) {
        return static_cast<int>(std::clamp<int64_t>(last - first + 1, 0, INT32_MAX));
    };
    return {side(window.min.x, window.max.x), side(window.min.y, window.max.y), Format::RgbaF32};
}

/// The names of red, green, blue and alpha: the plain ones, or else those of the first layer that has colour.
std::array<std::string, 4> picture_channels(const Imf::ChannelList& channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    std::vector<std::string> prefixes{""};
    for (const std::string& layer : layers) prefixes.push_back(layer + ".");
    for (const std::string& prefix : prefixes) {
        const auto has = [&](const char* name) { return channels.findChannel(prefix + name) != nullptr; };
        if (has("R") || has("G") || has("B")) return {prefix + "R", prefix + "G", prefix + "B", prefix + "A"};
        if (has("Y")) return {prefix + "Y", "", "", prefix + "A"};
    }
    return {channels.begin().name()};
}

/// Those of the data window.
std::vector<Pixel> read_pixels(Imf::MultiPartInputFile& parts, const MemoryFile& copy, Description& description) {
    const Imf::Header& header = parts.header(0);
    const Imath::Box2i window = header.dataWindow();
    const Shape shape = shape_of(window);
    std::vector<Pixel> pixels(int64_t{shape.width} * shape.height, {0, 0, 0, 1});
    std::array<std::string, 4> names = picture_channels(header.channels());
    const bool has_chroma = header.channels().findChannel("RY") != nullptr;
    const bool is_gray = names[1].empty() && !has_chroma;
    description.stored = {is_gray ? Traits::Gray : Traits::Rgb, 32, header.channels().findChannel(names[3]) != nullptr};
    if (has_chroma) {
        names = {"Y", "RY", "BY", "A"};
        std::vector<Imf::Rgba> halves(pixels.size());
        Imf::RgbaInputFile file(copy.path().c_str());
        file.setFrameBuffer(halves.data() - window.min.x - int64_t{window.min.y} * shape.width, 1, shape.width);
        file.readPixels(window.min.y, window.max.y);
        std::transform(halves.begin(), halves.end(), pixels.begin(), [](Imf::Rgba each) {
            return Pixel{each.r, each.g, each.b, each.a};
        });
    } else {
        Imf::FrameBuffer buffer;
        for (size_t n = 0; n < names.size(); ++n)
            if (!names[n].empty()) buffer.insert(names[n], slice_of(pixels, n, window));
        Imf::InputPart part(parts, 0);
        part.setFrameBuffer(buffer);
        part.readPixels(window.min.y, window.max.y);
    }
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        if (std::count(names.begin(), names.end(), channel.name()) == 0)
            description.unread.push_back({fmt::format("the channel {:?}", channel.name()), true});
    for (auto& [red, green, blue, alpha] : pixels) {
        if (is_gray) green = blue = red;
        if (alpha == 0 && (red != 0 || green != 0 || blue != 0)) alpha = alpha_of_glow;
        for (float* colour : {&red, &green, &blue}) *colour = alpha == 0 ? 0 : *colour / alpha;
    }
    return pixels;
}

void read_attributes(const Imf::Header& header, Frame& picture) {
    static const std::set<std::string_view> not_kept{"channels",
                                                     "compression",
                                                     "dataWindow",
                                                     "displayWindow",
                                                     "lineOrder",
                                                     "pixelAspectRatio",
                                                     "screenWindowCenter",
                                                     "screenWindowWidth",
                                                     "tiles",
                                                     "type",
                                                     "version",
                                                     "chunkCount",
                                                     "dwaCompressionLevel",
                                                     "multiView",
                                                     "preview",
                                                     "xDensity",
                                                     "comments"};
    Metadata& metadata = picture.description.metadata;
    const double across = Imf::hasXDensity(header) ? Imf::xDensity(header) : 1;
    set_resolution(
        picture, {.across = across, .down = across * header.pixelAspectRatio(), .has_unit = Imf::hasXDensity(header)});
    if (Imf::hasComments(header)) metadata.comment = Imf::comments(header);
    for (auto each = header.begin(); each != header.end(); ++each) {
        const std::string name = each.name();
        if (not_kept.contains(name)) continue;
        Imf::StdOSStream value;
        each.attribute().writeValueTo(value, Imf::EXR_VERSION);
        const bool is_colour = name == "chromaticities" || name == "whiteLuminance" || name == "adoptedNeutral";
        metadata.native.push_back({NativeRecord::Exr, fmt::format("{} {}", each.attribute().typeName(), name),
                                   value.str(), is_colour ? "the chromaticities" : "the EXR's attributes", is_colour});
    }
}

Frame read_exr(const PictureFile& file) {
    const MemoryFile copy(file.bytes);
    Imf::MultiPartInputFile parts(copy.path().c_str(), 0, false);
    const Imath::Box2i data = parts.header(0).dataWindow();
    const Imath::Box2i shown = parts.header(0).displayWindow();
    for (const Imath::Box2i& window : {data, shown}) check_size(shape_of(window), file.name);

    Frame picture;
    const std::vector<Pixel> stored = read_pixels(parts, copy, picture.description);
    picture.pixels = Image(shape_of(shown));
    picture.view = picture.pixels.view();
    auto* to = reinterpret_cast<Pixel*>(picture.pixels.bytes().data());
    const Pixel empty{0, 0, 0, picture.description.stored->has_alpha ? 0.0F : 1.0F};
    for (int y = shown.min.y; y <= shown.max.y; ++y)
        for (int x = shown.min.x; x <= shown.max.x; ++x)
            *to++ = data.intersects(Imath::V2i(x, y))
                        ? stored[int64_t{y - data.min.y} * (data.size().x + 1) + x - data.min.x]
                        : empty;

    read_attributes(parts.header(0), picture);
    std::vector<Extra>& unread = picture.description.unread;
    if (parts.parts() > 1) unread.push_back({"the parts after the first", true});
    if (!shown.intersects(data.min) || !shown.intersects(data.max))
        unread.push_back({"the pixels outside the display window", true});
    return picture;
}

Imf::Header header_for(const Page& page) {
    const auto [across, down] = page.view.shape.tags.pixel_aspect;
    Imf::Header header(page.view.shape.width, page.view.shape.height,
                       static_cast<float>(across) / static_cast<float>(down));
    if (page.metadata.dpi != 0) Imf::addXDensity(header, static_cast<float>(page.resolution().across));
    if (!page.metadata.comment.empty()) Imf::addComments(header, page.metadata.comment);
    for (const NativeRecord& record : page.metadata.native) {
        if (record.type != NativeRecord::Exr) continue;
        const std::string type = record.key.substr(0, record.key.find(' '));
        const std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::knownType(type.c_str())
                                                            ? Imf::Attribute::newAttribute(type.c_str())
                                                            : new Imf::OpaqueAttribute(type.c_str()));
        Imf::StdISStream value;
        value.str(record.bytes);
        attribute->readValueFrom(value, static_cast<int>(record.bytes.size()), Imf::EXR_VERSION);
        header.insert(record.key.substr(type.size() + 1), *attribute);
    }
    return header;
}

class ExrEncoder : public PictureEncoder {
public:
    void add(const Page& page) override {
        const auto* const first = reinterpret_cast<const Pixel*>(page.view.planes[0].data);
        std::vector<Pixel> pixels(first, first + int64_t{page.view.shape.width} * page.view.shape.height);
        for (auto& [red, green, blue, alpha] : pixels) {
            for (float* colour : {&red, &green, &blue}) *colour = alpha == 0 ? 0 : *colour * alpha;
            if (alpha > 0 && alpha < 2 * alpha_of_glow) alpha = 0;
        }
        Imf::Header header = header_for(page);
        Imf::FrameBuffer buffer;
        const std::string_view names = page.channels.model == Traits::Gray ? "Y"
                                       : page.channels.has_alpha           ? "RGBA"
                                                                           : "RGB";
        for (size_t n = 0; n < names.size(); ++n) {
            header.channels().insert(std::string{names[n]}, Imf::Channel(Imf::FLOAT));
            buffer.insert(std::string{names[n]}, slice_of(pixels, n, header.dataWindow()));
        }
        Imf::OutputFile file(file_, header);
        file.setFrameBuffer(buffer);
        file.writePixels(page.view.shape.height);
    }

    std::string finish() override { return file_.str(); }

private:
    Imf::StdOSStream file_;
};

}  // namespace

std::unique_ptr<Source> open_exr(const PictureFile& file) {
    try {
        return still(read_exr(file));
    } catch (const Iex::BaseExc& error) {
        // Its message starts with the path of our copy.
        const std::string_view cause = error.what();
        throw Failure("{} is cut off, damaged or deep: {}", file.name,
                      cause.substr(contains(cause, "\". ") ? cause.rfind("\". ") + 3 : 0));
    }
}

std::unique_ptr<PictureEncoder> create_exr(const SinkRequest& /*request*/) { return std::make_unique<ExrEncoder>(); }

}  // namespace shd::media::codecs
