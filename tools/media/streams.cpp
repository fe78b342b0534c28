// Which reader or writer a path gets.
#include "media/streams.h"

#include "media/failure.h"
#include "media/ffmpeg.h"
#include "media/frames.h"
#include "media/pictures.h"
#include "media/sequences.h"

namespace shd::media {
namespace {

bool is_headerless(std::string_view extension) {
    return extension == ".raw" || extension == ".yuv" || extension == ".v210";
}

}  // namespace

Format with_alpha(Format format, bool has_alpha) {
    Traits traits = traits_of(format);
    if (std::exchange(traits.has_alpha, has_alpha) == has_alpha) return format;
    if (traits.model == Traits::Gray) traits.model = Traits::Yuv;
    return format_with(traits).value_or(format);
}

Format as_yuv(Format format) {
    const Traits traits = traits_of(format);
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
    const bool is_pipe = path == "-" || !file.bytes_left();
    if (extension == ".y4m" || (is_pipe && file.peek() == 'Y')) return open_y4m(std::move(file));
    if (is_pipe || is_stb_extension(extension)) return open_picture(file.read_all(), file.name());
    return ffmpeg_for(path).open(path);
}

bool always_holds_alpha(const OutputOptions& options) {
    const std::string extension = extension_of(options.path);
    if (is_picture_extension(extension) && !picture_holds_alpha(extension)) return false;
    return options.format ? traits_of(*options.format).has_alpha : is_picture_extension(extension);
}

std::unique_ptr<Sink> open_sink(const SinkRequest& request) {
    const OutputOptions& options = request.options;
    const std::string extension = extension_of(options.path);
    const bool is_pipe = options.path == "-" || options.path.starts_with("/dev/");
    const bool is_plain = is_pipe || extension == ".y4m" || is_headerless(extension);
    if ((is_plain || is_stb_extension(extension)) && (!options.codec.empty() || !options.codec_options.empty()))
        throw Misuse("{} has no codec to choose or set", options.path);
    if (is_sequence(options.path)) return create_sequence(request);
    if (is_picture_extension(extension)) return create_picture(request);
    if (!is_plain) return ffmpeg_for(options.path).create(request);
    const bool pipes_y4m = is_pipe && !options.pipe_is_headerless && (!options.format || y4m_holds(*options.format));
    if (extension == ".y4m" || pipes_y4m) return create_y4m(request);
    return create_raw(request, extension == ".v210" ? std::optional(Format::V210) : std::nullopt);
}

}  // namespace shd::media
