#pragma once

#include <filesystem>

#include "media/pictures.h"

/// Shared objects that are installed with the command. Loading their libraries takes longer than most runs, so each
/// waits until a file needs it.
namespace shd::media {

std::filesystem::path module_path(const std::string& name);

/// Loads one, and gives its function `shd_NAME_module`. A failure's message starts with `need`.
void* load_module(const std::string& name, const std::string& need);

/// What `ffmpeg/` offers.
struct FfmpegModule {
    /// Messages call it `name`.
    std::unique_ptr<Source> (*open)(const std::string& path, const std::string& name);
    std::unique_ptr<Sink> (*create)(const SinkRequest& request);
    std::string (*encode_picture)(const ImageView& picture, const OutputOptions& options);
};

/// What `codecs/` offers: the pictures that stb lacks, or that FFmpeg gets wrong.
struct CodecsModule {
    using Open = std::unique_ptr<Source> (*)(const PictureFile& file);
    using Create = std::unique_ptr<PictureEncoder> (*)(const SinkRequest& request);

    Frame (*decode_jpeg)(const PictureFile& file);
    Open open_gif, open_webp, open_heic, open_tiff, open_avif, open_exr;
    Create create_tiff, create_webp, create_gif, create_avif, create_exr;
};

/// What `records/` offers: EXIF, XMP, IPTC and ICC profiles.
struct RecordsModule {
    /// Adds those of a JPEG, JPEG 2000, PNG or TIFF to a picture's description. Exiv2 stops at the first damage, so a
    /// file may come as several that each hold one kind of record.
    void (*extract)(const std::vector<std::string_view>& files, Frame& picture);
    /// Takes a picture's turn and resolution from its records, and drops their thumbnails.
    void (*interpret)(Frame& picture);
    /// Makes them true of this page. With `needs_exif` there is no other place for its resolution.
    void (*update)(Metadata& metadata, const Page& page, bool needs_exif);
    /// Adds them to a JPEG, TIFF or WebP.
    void (*embed)(std::string& file, const Metadata& metadata, const Losses& losses);
};

/// These throw, naming `path`, if the module cannot be loaded.
const FfmpegModule& ffmpeg_for(const std::string& path);
const CodecsModule& codecs_for(const std::string& path);
const RecordsModule& records_for(const std::string& path);

}  // namespace shd::media

extern "C" {
const shd::media::FfmpegModule* shd_ffmpeg_module();
const shd::media::CodecsModule* shd_codecs_module();
const shd::media::RecordsModule* shd_records_module();
}
