#include "stock_stb.h"

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#endif
#include <stb_image.h>
#include <stb_image_write.h>

namespace shd::bench {

bool copy_with_stock_stb(const char* from, const char* to) {
    int width = 0;
    int height = 0;
    int channels = 0;
    stbi_uc* const pixels = stbi_load(from, &width, &height, &channels, 0);
    const bool is_saved = pixels != nullptr && stbi_write_png(to, width, height, channels, pixels, 0) != 0;
    stbi_image_free(pixels);
    return is_saved;
}

}  // namespace shd::bench
