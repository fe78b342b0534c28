#include <endian.h>
#include <libexif/exif-data.h>
#include <stb_image.h>

#include <algorithm>
#include <cstring>

#include "media/failure.h"
#include "media/pictures.h"

namespace shd::media {
namespace {

constexpr int channels = 4;

/// stb reads zeros past the end of a file and says nothing, so this notices.
struct Reader {
    std::string_view rest;
    bool ran_out = false;

    static int read(void* self, char* to, int size) {
        constexpr int stb_buffer_size = 128;  // which it fills ahead of need
        Reader& reader = *static_cast<Reader*>(self);
        const auto count = static_cast<int>(reader.rest.copy(to, size));
        reader.rest.remove_prefix(count);
        reader.ran_out |= count < size && (count == 0 || size != stb_buffer_size);
        return count;
    }
    static void skip(void* self, int size) {
        std::string_view& rest = static_cast<Reader*>(self)->rest;
        rest.remove_prefix(std::min<size_t>(size, rest.size()));
    }
    static int is_at_end(void* self) { return static_cast<Reader*>(self)->rest.empty() ? 1 : 0; }
};

/// stb gives up on a huge PNG without saying why.
bool read_png_size(std::string_view file, Shape& shape) {
    constexpr size_t chunk_name = 12;
    std::array<uint32_t, 2> size{};
    if (file.size() < chunk_name + 4 + sizeof size || !file.substr(chunk_name).starts_with("IHDR")) return false;
    std::memcpy(size.data(), &file[chunk_name + 4], sizeof size);
    shape.width = static_cast<int>(be32toh(size[0]) & INT32_MAX);
    shape.height = static_cast<int>(be32toh(size[1]) & INT32_MAX);
    return true;
}

Image decode_picture(std::string_view file, const std::string& name, int& stored_channels) {
    const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
    const auto size = static_cast<int>(std::min<size_t>(file.size(), INT32_MAX));
    Shape shape;
    if (!read_png_size(file, shape) && stbi_info_from_memory(bytes, size, &shape.width, &shape.height, nullptr) == 0)
        throw Failure("{} is {}", name,
                      file.empty() ? "empty"
                                   : "not a PNG, JPEG, BMP, TGA or HDR picture, or its header is damaged; video needs "
                                     "a file of its own type, or Y4M in a pipe");
    shape.height = std::abs(shape.height);  // a BMP's is negative if its top row comes first
    if (!shape.is_within_limits())
        throw Failure("{} is {}x{}, but the limit is {} pixels a side and {} in all", name, shape.width, shape.height,
                      largest_side, most_pixels);

    Reader reader{file};
    const stbi_io_callbacks callbacks{Reader::read, Reader::skip, Reader::is_at_end};
    const auto load = [&](auto function, Format format) -> void* {
        shape.format = format;
        return function(&callbacks, &reader, &shape.width, &shape.height, &stored_channels, channels);
    };
    const std::unique_ptr<void, void (*)(void*)> pixels(
        stbi_is_hdr_from_memory(bytes, size) != 0      ? load(stbi_loadf_from_callbacks, Format::RgbaF32)
        : stbi_is_16_bit_from_memory(bytes, size) != 0 ? load(stbi_load_16_from_callbacks, Format::Rgba64)
                                                       : load(stbi_load_from_callbacks, Format::Rgba),
        &stbi_image_free);
    if (reader.ran_out) throw Failure("{} is cut off: the picture goes on past its {} bytes", name, file.size());
    if (!pixels) throw Failure("cannot decode {}: {}", name, stbi_failure_reason());
    Image picture(shape);
    std::memcpy(picture.bytes().data(), pixels.get(), shape.bytes());
    return picture;
}

Turn exif_turn(std::string_view file) {
    constexpr std::array<Turn, 8> by_orientation{{upright,
                                                  {-1, 0, 0, 1},
                                                  {-1, 0, 0, -1},
                                                  {1, 0, 0, -1},
                                                  {0, 1, 1, 0},
                                                  {0, 1, -1, 0},
                                                  {0, -1, -1, 0},
                                                  {0, -1, 1, 0}}};
    const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(file.data()),
                                static_cast<unsigned>(file.size())),
        &exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return upright;
    const size_t number = exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) - 1;
    return number < by_orientation.size() ? by_orientation[number] : upright;
}

class PictureSource : public Source {
public:
    PictureSource(std::string_view file, const std::string& name) {
        int stored_channels = 0;
        picture_ = decode_picture(file, name, stored_channels);
        stream.shape = picture_.shape();
        stream.turn = exif_turn(file);
        stream.frames = 1;
        stream.picture = {stored_channels < 3 ? Traits::Gray : Traits::Rgb, traits_of(stream.shape.format).depth,
                          stored_channels % 2 == 0};
    }

    bool read(Frame& frame) override {
        if (picture_.bytes().empty()) return false;
        frame.pixels = std::exchange(picture_, {});
        frame.view = frame.pixels.view();
        return true;
    }

private:
    Image picture_;
};

}  // namespace

std::unique_ptr<Source> open_picture(std::string_view file, const std::string& name) {
    return std::make_unique<PictureSource>(file, name);
}

}  // namespace shd::media
