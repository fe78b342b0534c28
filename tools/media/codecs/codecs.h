#pragma once

#include "media/failure.h"
#include "media/modules.h"

/// libvips reads most pictures. It writes only what is whole before it starts, changes the colour under transparent
/// pixels in WebP and uses 255 colours in GIF, so each type is written by its own library.
namespace shd::media::codecs {

std::unique_ptr<Source> open_with_vips(const PictureFile& file);
/// The pixels of one page, as RGBA.
Frame decode_tiff_page(const PictureFile& file, int page);
/// Throws if the file is cut off.
std::string gif_comment(const PictureFile& file);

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
