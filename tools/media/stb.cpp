#include "media/stb.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cstring>

#include "media/failure.h"
#include "media/jpeg.h"
#include "media/stb_implementation.h"

namespace shd::media {
namespace {

constexpr int png_filter_up = 2;  // nearly as small as trying all five, in half the time; png.cpp relies on it

/// stb reads on past the end of a file and says nothing, so this notices.
struct StbInput {
    std::string_view rest;
    bool ran_out = false;

    static int read(void* self, char* to, int size) {
        constexpr int stb_buffer_size = 128;  // which it fills ahead of need
        StbInput& input = *static_cast<StbInput*>(self);
        const auto count = static_cast<int>(input.rest.copy(to, size));
        input.rest.remove_prefix(count);
        input.ran_out |= count < size && (count == 0 || size != stb_buffer_size);
        if (count > 0) return count;
        std::memset(to, 1, size);  // its own zeros would be endless runs of no length
        return size;
    }
    static void skip(void* self, int size) {
        std::string_view& rest = static_cast<StbInput*>(self)->rest;
        rest.remove_prefix(std::min<size_t>(size, rest.size()));
    }
    static int is_at_end(void* self) { return static_cast<StbInput*>(self)->rest.empty() ? 1 : 0; }
};

const stbi_uc* start_of(std::string_view file) { return reinterpret_cast<const stbi_uc*>(file.data()); }
int size_of(std::string_view file) { return static_cast<int>(std::min<size_t>(file.size(), INT32_MAX)); }

void append(void* file, void* bytes, int size) {
    static_cast<std::string*>(file)->append(static_cast<char*>(bytes), size);
}

}  // namespace

bool stb_knows(std::string_view file) {
    return stbi_info_from_memory(start_of(file), size_of(file), nullptr, nullptr, nullptr) != 0;
}

Frame decode_with_stb(const PictureFile& file) {
    const stbi_uc* const bytes = start_of(file.bytes);
    const int size = size_of(file.bytes);
    Shape shape;
    if (stbi_info_from_memory(bytes, size, &shape.width, &shape.height, nullptr) == 0)
        throw Failure("the header of {} is cut off or damaged", file.name);
    shape.height = std::abs(shape.height);  // a BMP's is negative if its top row comes first
    check_size(shape, file.name);

    StbInput input{file.bytes};
    const stbi_io_callbacks callbacks{StbInput::read, StbInput::skip, StbInput::is_at_end};
    int stored = 0;
    const auto load = [&](auto function, Format format) -> void* {
        shape.format = format;
        return function(&callbacks, &input, &shape.width, &shape.height, &stored, channels_of(format));
    };
    bool is_damaged = false;
    const auto load_jpeg = std::bind_front(load_watched_jpeg, std::cref(input.rest), std::ref(is_damaged));
    const std::unique_ptr<void, void (*)(void*)> pixels(
        file.bytes.starts_with(jpeg_signature)         ? load(load_jpeg, Format::Rgba)
        : stbi_is_hdr_from_memory(bytes, size) != 0    ? load(stbi_loadf_from_callbacks, Format::RgbaF32)
        : stbi_is_16_bit_from_memory(bytes, size) != 0 ? load(stbi_load_16_from_callbacks, Format::Rgba64)
                                                       : load(stbi_load_from_callbacks, Format::Rgba),
        &stbi_image_free);
    if (input.ran_out) throw Failure("{} is cut off: the picture goes on past its {} bytes", file.name, size);
    if (is_damaged) throw Failure("{} is damaged: its data does not end where its picture does", file.name);
    if (!pixels) throw Failure("cannot decode {}: {}", file.name, stbi_failure_reason());

    Frame picture;
    picture.pixels = Image(shape);
    std::memcpy(picture.pixels.bytes().data(), pixels.get(), shape.bytes());
    picture.view = picture.pixels.view();
    picture.description.stored = {stored < 3 ? Traits::Gray : Traits::Rgb, traits_of(shape.format).depth,
                                  stored % 2 == 0};
    return picture;
}

std::string encode_with_stb(const ImageView& picture, std::string_view extension, int jpeg_quality) {
    const int width = picture.shape.width;
    const int height = picture.shape.height;
    const int channels = channels_of(picture.shape.format);
    const void* const pixels = bytes_of(picture).data();
    std::string file;
    int status = 0;
    if (extension == ".png") {
        stbi_write_force_png_filter = png_filter_up;
        if (bytes_of(picture).size() + height <= INT32_MAX)
            status = stbi_write_png_to_func(append, &file, width, height, channels, pixels, 0);
    } else if (extension == ".bmp") {
        status = stbi_write_bmp_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".tga") {
        status = stbi_write_tga_to_func(append, &file, width, height, channels, pixels);
    } else if (extension == ".hdr") {
        // The format holds only finite numbers from 0 up, and stb does not check.
        const auto* const first = static_cast<const float*>(pixels);
        std::vector<float> light(first, first + bytes_of(picture).size() / sizeof(float));
        for (float& value : light) value = value > 0 ? std::min(value, 1e38F) : 0;
        status = stbi_write_hdr_to_func(append, &file, width, height, channels, light.data());
    } else {
        status = stbi_write_jpg_to_func(append, &file, width, height, channels, pixels, jpeg_quality);
    }
    if (status == 0) throw Failure("there is not enough memory to encode the picture");
    return file;
}

}  // namespace shd::media
