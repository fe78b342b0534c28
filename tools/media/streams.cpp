// Which reader or writer a path gets.
#include "media/streams.h"

#include <bit>
#include <cstring>
#include <utility>

#include "media/cube.h"
#include "media/failure.h"
#include "media/frames.h"
#include "media/modules.h"
#include "media/output_file.h"
#include "media/pictures.h"
#include "media/sequences.h"

namespace shd::media {
namespace {

bool is_headerless(std::string_view extension) {
    return extension == ".raw" || extension == ".yuv" || extension == ".v210";
}

}  // namespace

Turn turn_for_orientation(int64_t orientation) {
    constexpr std::array<Turn, 8> turns{{upright,
                                         {-1, 0, 0, 1},
                                         {-1, 0, 0, -1},
                                         {1, 0, 0, -1},
                                         {0, 1, 1, 0},
                                         {0, 1, -1, 0},
                                         {0, -1, -1, 0},
                                         {0, -1, 1, 0}}};
    return orientation >= 1 && orientation <= std::ssize(turns) ? turns[orientation - 1] : upright;
}

bool shows_through(const ImageView& picture) {
    const Shape& shape = picture.shape;
    if (shape.format != Format::Rgba && shape.format != Format::Rgba64 && shape.format != Format::RgbaF32)
        return traits_of(shape.format).has_alpha;
    const size_t size = traits_of(shape.format).depth / 8;
    const uint32_t opaque = shape.format == Format::RgbaF32 ? std::bit_cast<uint32_t>(1.0F) : UINT32_MAX;
    for (ptrdiff_t y = 0; y < shape.height; ++y)
        for (size_t at = 3 * size; at < shape.width * 4 * size; at += 4 * size)
            if (std::memcmp(picture.planes[0].data + y * picture.planes[0].stride + at, &opaque, size) != 0)
                return true;
    return false;
}

Format with_alpha(Format format, bool has_alpha) {
    Traits traits = traits_of(format);
    if (std::exchange(traits.has_alpha, has_alpha) == has_alpha) return format;
    if (traits.is_float) return has_alpha ? Format::RgbaF32 : format;
    if (traits.model == Traits::Gray) traits.model = Traits::Yuv;
    return format_with(traits).value_or(format);
}

Format as_yuv(Format format) {
    const Traits traits = traits_of(format);
    if (format == Format::GrayF32) return Format::Gray16;
    if (traits.model != Traits::Rgb) return format_with(traits).value();
    return format_with({Traits::Yuv, traits.depth > 8 ? 10 : 8, traits.has_alpha && !traits.is_float, Traits::Both})
        .value();
}

Matrix usual_matrix(const Shape& shape) {
    return shape.width >= 1280 || shape.height > 576 ? Matrix::Bt709 : Matrix::Bt601;
}

std::unique_ptr<Source> open_file(const std::string& path, const InputOptions& options) {
    const std::string extension = extension_of(path);
    if (options.size && (is_picture_extension(extension) || extension == ".y4m"))
        throw Misuse("--in-size is for headerless frames, and {} has a header", path);
    if (!options.size && is_headerless(extension)) throw Misuse("{} has no header, so it needs --in-size", path);
    if (!options.size && (options.format || options.stride))
        throw Misuse("--in-format and --in-stride are for headerless frames, which also need --in-size");
    if (is_sequence(path)) return open_sequence(path);

    InputFile file(path);
    if (options.size)
        return open_raw(std::move(file), options,
                        extension == ".v210"  ? Format::V210
                        : extension == ".yuv" ? Format::Yuv420p
                                              : Format::Rgba);
    if (extension == ".cube") return still(read_cube(file.read_all(largest_cube_file), file.name()));
    // A pipe gives back only one byte, which is enough: no picture starts with that of Y4M.
    const bool is_pipe = path == "-" || !file.bytes_left();
    const std::string head = is_pipe ? std::string(1, static_cast<char>(file.peek())) : file.bytes_at(0, 64);
    if (head.starts_with(is_pipe ? "Y" : "YUV4MPEG2")) return open_y4m(std::move(file));
    if (is_pipe || is_picture(head, extension)) return open_picture(file.read_all(), file.name());
    if (extension == ".y4m") return open_y4m(std::move(file));  // to be told what it lacks
    return ffmpeg_for(path).open(path, path);
}

bool always_holds_alpha(const OutputOptions& options) {
    const std::string extension = extension_of(options.path);
    if (is_picture_extension(extension) && !picture_holds_alpha(extension)) return false;
    return options.format ? traits_of(*options.format).has_alpha : is_picture_file(options);
}

bool is_video_file(const OutputOptions& options) {
    const std::string extension = extension_of(options.path);
    return !extension.empty() && !is_headerless(extension) && !is_picture_file(options);
}

std::unique_ptr<Sink> open_sink(const SinkRequest& request) {
    const OutputOptions& options = request.options;
    const std::string extension = extension_of(options.path);
    if (!options.is_one_file && is_sequence(options.path)) return create_sequence(request);
    if (options.quality && (options.names_codec() || !picture_has_quality(extension)))
        tell("warning", "--quality is only for JPEG and WebP, and does nothing for {}",
             options.names_codec() ? "a --codec"
             : extension.empty()   ? "a pipe"
                                   : extension);
    if (is_picture_file(options)) return create_picture(request);
    const bool is_pipe = extension.empty() && is_stream(options.path);
    if (!is_pipe && extension != ".y4m" && !is_headerless(extension)) return ffmpeg_for(options.path).create(request);
    if (options.names_codec()) throw Misuse("{} has no codec to choose or set", options.path);
    const bool pipes_y4m = is_pipe && !options.pipe_is_headerless && (!options.format || y4m_holds(*options.format));
    if (extension == ".y4m" || pipes_y4m) return create_y4m(request);
    return create_raw(request, extension == ".v210" ? std::optional(Format::V210) : std::nullopt);
}

}  // namespace shd::media
