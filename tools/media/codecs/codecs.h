#pragma once

#include "media/failure.h"
#include "media/modules.h"

/// libvips reads most pictures. It writes only what is whole before it starts, changes the colour under transparent
/// pixels in WebP and uses 255 colours in GIF, so each type is written by its own library.
namespace shd::media::codecs {

/// The pixels of one page, as RGBA. `alpha` counts among the channels that follow the colours.
Frame decode_tiff_page(const PictureFile& file, int page, std::optional<int> alpha);
Frame decode_jpeg(const PictureFile& file);

struct GifBlocks {
    std::string pictures;  ///< a file of only those blocks that make the frames
    Description description;
};
/// Throws if the file is cut off or damaged.
GifBlocks sort_gif_blocks(const PictureFile& file);
/// The XMP and the colour tags of a HEIC or an AVIF, and what it holds besides its first picture.
Description describe_heif(const PictureFile& file);

std::unique_ptr<Source> open_gif(const PictureFile& file);
std::unique_ptr<Source> open_webp(const PictureFile& file);
std::unique_ptr<Source> open_heic(const PictureFile& file);
std::unique_ptr<Source> open_tiff(const PictureFile& file);
std::unique_ptr<Source> open_avif(const PictureFile& file);
std::unique_ptr<Source> open_exr(const PictureFile& file);

std::unique_ptr<PictureEncoder> create_tiff(const SinkRequest& request);
std::unique_ptr<PictureEncoder> create_webp(const SinkRequest& request);
std::unique_ptr<PictureEncoder> create_gif(const SinkRequest& request);
std::unique_ptr<PictureEncoder> create_avif(const SinkRequest& request);
std::unique_ptr<PictureEncoder> create_exr(const SinkRequest& request);

template <auto destroy> struct Destroy {
    template <class T> void operator()(T* object) const { destroy(object); }
};
/// Owns an object of a C library.
template <class T, auto destroy> using Handle = std::unique_ptr<T, Destroy<destroy>>;

inline const uint8_t* unsigned_bytes(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

}  // namespace shd::media::codecs
