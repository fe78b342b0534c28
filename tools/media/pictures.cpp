#include "media/pictures.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "media/failure.h"

namespace shd::media {
namespace {

constexpr int channels = 4;
constexpr int jpeg_quality = 95;  // above 90, stb keeps the chroma whole
constexpr int png_filter_up = 2;  // nearly as small as trying all five, in half the time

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

void append(void* file, void* bytes, int size) {
    static_cast<std::string*>(file)->append(static_cast<char*>(bytes), size);
}

}  // namespace

Image decode_picture(std::string_view file, const std::string& name) {
    const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
    const auto size = static_cast<int>(std::min<size_t>(file.size(), INT32_MAX));
    Shape shape;
    if (stbi_info_from_memory(bytes, size, &shape.width, &shape.height, nullptr) == 0)
        throw Failure("{} is {}", name,
                      file.empty() ? "empty" : "not a PNG, JPEG, BMP, TGA or HDR picture, or its header is damaged");
    shape.height = std::abs(shape.height);  // a BMP's is negative if its top row comes first
    if (!shape.is_within_limits())
        throw Failure("{} is {}x{}, but the limit is {} pixels a side and {} in all", name, shape.width, shape.height,
                      largest_side, most_pixels);

    Reader reader{file};
    const stbi_io_callbacks callbacks{Reader::read, Reader::skip, Reader::is_at_end};
    const auto load = [&](auto function, Format format) -> void* {
        shape.format = format;
        return function(&callbacks, &reader, &shape.width, &shape.height, nullptr, channels);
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

bool is_picture_extension(std::string_view extension) {
    return picture_holds_alpha(extension) || extension == ".jpg" || extension == ".jpeg" || extension == ".hdr";
}

Format format_for_picture(std::string_view extension) { return extension == ".hdr" ? Format::RgbaF32 : Format::Rgba; }

bool picture_holds_alpha(std::string_view extension) {
    return extension == ".png" || extension == ".bmp" || extension == ".tga";
}

std::string encode_picture(const Image& picture, std::string_view extension) {
    const int width = picture.shape().width;
    const int height = picture.shape().height;
    const void* const pixels = picture.bytes().data();
    std::string file;
    int status = 0;
    if (extension == ".png") {
        stbi_write_force_png_filter = png_filter_up;
        status = stbi_write_png_to_func(append, &file, width, height, channels, pixels, 0);
    } else if (extension == ".bmp") {
        status = stbi_write_bmp_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".tga") {
        status = stbi_write_tga_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".hdr") {
        // The format holds only finite numbers from 0 up, and stb does not check.
        const auto* const first = static_cast<const float*>(pixels);
        std::vector<float> light(first, first + picture.bytes().size() / sizeof(float));
        for (float& value : light) value = value > 0 ? std::min(value, 1e38F) : 0;
        status = stbi_write_hdr_to_func(append, &file, width, height, channels, light.data());
    } else {
        status = stbi_write_jpg_to_func(append, &file, width, height, channels, pixels, jpeg_quality);
    }
    if (status == 0) throw Failure("there is not enough memory to encode the picture");
    return file;
}

}  // namespace shd::media
