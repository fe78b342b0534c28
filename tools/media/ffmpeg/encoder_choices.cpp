// Which codec a video is written in. Whoever holds video in an editing or a lossless codec has chosen it, so that is
// kept, with its profile. All else gets what plays everywhere.
#include <cmath>

#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/encoder.h"

namespace shd::media::av {
namespace {

struct Home {
    AVCodecID codec;
    std::array<std::string_view, 4> containers;
};

/// Where each is usually found. Any of them, and any other lossless codec, is also kept in the type that it came in.
constexpr auto homes = std::to_array<Home>({
    {AV_CODEC_ID_PRORES, {"mov", "mxf", "matroska"}},
    {AV_CODEC_ID_DNXHD, {"mov", "mxf", "matroska"}},
    {AV_CODEC_ID_CFHD, {"mov", "avi", "matroska"}},
    {AV_CODEC_ID_DVVIDEO, {"mov", "mxf", "avi", "matroska"}},
    {AV_CODEC_ID_SPEEDHQ, {"mov", "avi"}},
    {AV_CODEC_ID_JPEG2000, {"mov"}},
    {AV_CODEC_ID_HAP, {"mov", "avi"}},
    {AV_CODEC_ID_V210, {"mov", "avi", "matroska", "nut"}},
    {AV_CODEC_ID_FFV1, {"matroska", "avi", "nut"}},
    {AV_CODEC_ID_UTVIDEO, {"matroska", "avi", "nut", "mov"}},
    {AV_CODEC_ID_HUFFYUV, {"matroska", "avi", "nut"}},
    {AV_CODEC_ID_FFVHUFF, {"matroska", "avi", "nut"}},
    {AV_CODEC_ID_MAGICYUV, {"matroska", "avi", "nut", "mov"}},
    {AV_CODEC_ID_QTRLE, {"mov"}},
    {AV_CODEC_ID_PNG, {"mov", "avi", "matroska"}},
});

bool is_at_home(const AVOutputFormat& container, const Demuxer& input) {
    const AVCodecID codec = input.video().codecpar->codec_id;
    const auto* home = std::find_if(homes.begin(), homes.end(), [&](const Home& each) { return each.codec == codec; });
    if (home != homes.end() && std::count(home->containers.begin(), home->containers.end(), container.name) > 0)
        return true;
    const bool is_lossless = (avcodec_descriptor_get(codec)->props & AV_CODEC_PROP_LOSSY) == 0;
    return (home != homes.end() || is_lossless) && av_guess_format(nullptr, input.file().url, nullptr) == &container;
}

/// DNxHD's variants are known by their megabits a second at 25 frames, and each has one size of picture. At another
/// size DNxHR's profile of that quality takes over.
std::vector<EncoderChoice> dnx_choices(EncoderChoice choice, const Demuxer& input) {
    const AVCodecParameters& earlier = *input.video().codecpar;
    if (earlier.profile > 0) {
        choice.settings = {{"profile", std::to_string(earlier.profile)}};
        return {choice};
    }
    const Own<AVPacket> frame = Demuxer(input.path(), input.path()).read_video();
    const double megabits = frame ? frame->size * 8 * 25e-6 : 0;
    using Variant = std::pair<int, const char*>;
    const auto [rate, profile] = std::min<Variant>(
        {{36, "dnxhr_lb"}, {60, "dnxhr_sq"}, {90, "dnxhr_hq"}, {120, "dnxhr_sq"}, {185, "dnxhr_hq"}},
        [&](Variant a, Variant b) { return std::fabs(a.first - megabits) < std::fabs(b.first - megabits); });
    EncoderChoice any_size = choice;
    choice.settings = {{"b", fmt::format("{}M", rate)}};
    const Traits traits = traits_of(nearest_format(choice.layout));
    any_size.settings = {{"profile", traits.subsampling == Traits::None ? "dnxhr_444"
                                     : traits.depth > 8                 ? "dnxhr_hqx"
                                                                        : profile}};
    if (traits.subsampling == Traits::None) return {any_size};
    return {choice, any_size};
}

std::vector<EncoderChoice> keeping(const AVCodec& codec, const Demuxer& input, bool needs_alpha) {
    constexpr int prores_4444 = 4;
    const AVCodecParameters& earlier = *input.video().codecpar;
    EncoderChoice choice{.codec = &codec, .is_kept = true, .layout = static_cast<AVPixelFormat>(earlier.format)};
    if (codec.id == AV_CODEC_ID_DNXHD) return dnx_choices(choice, input);
    if (codec.id == AV_CODEC_ID_PRORES && earlier.profile >= (needs_alpha ? prores_4444 : 0))
        choice.settings = {{"profile", std::to_string(earlier.profile)}};
    return {choice};
}

std::vector<EncoderChoice> candidates(const AVOutputFormat& container, const SinkRequest& request,
                                      const Demuxer* input) {
    const OutputOptions& options = request.options;
    const AVCodecID earlier = input != nullptr ? input->video().codecpar->codec_id : AV_CODEC_ID_NONE;
    const bool needs_alpha = options.format ? traits_of(*options.format).has_alpha : request.needs_alpha;
    std::vector<EncoderChoice> choices;
    if (!options.codec.empty()) {
        const AVCodec& named = encoder_named(options.codec);
        if (named.id == earlier && !options.format && is_at_home(container, *input))
            choices = keeping(named, *input, needs_alpha);
        choices.push_back({&named});
        return choices;
    }
    const AVCodec* const same =
        earlier == AV_CODEC_ID_PRORES ? avcodec_find_encoder_by_name("prores_ks") : avcodec_find_encoder(earlier);
    if (same != nullptr && is_at_home(container, *input)) choices = keeping(*same, *input, needs_alpha);

    std::vector<const char*> names;
    if (needs_alpha && is_one_of(container, {"mov"})) names.push_back("prores_ks");
    if (needs_alpha && is_one_of(container, {"matroska", "avi", "nut"})) names.push_back("ffv1");
    if (earlier == AV_CODEC_ID_HEVC) names.push_back("libx265");
    names.push_back("libx264");
    const bool needs_mpeg2 = is_one_of(container, {"mpeg"}) &&
                             (earlier == AV_CODEC_ID_MPEG2VIDEO || request.natural.tags.scan != Scan::Progressive);
    const AVCodec* usual = avcodec_find_encoder(needs_mpeg2 ? AV_CODEC_ID_MPEG2VIDEO : container.video_codec);
    for (auto name = names.rbegin(); name != names.rend(); ++name)
        if (const AVCodec* codec = avcodec_find_encoder_by_name(*name); codec != nullptr && holds(container, codec->id))
            usual = codec;
    if (usual == nullptr) throw Misuse("{} cannot hold video", options.path);
    choices.push_back({usual});
    return choices;
}

}  // namespace

const AVCodec& encoder_named(const std::string& name) {
    const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
    const AVCodecDescriptor* family = avcodec_descriptor_get_by_name(name.c_str());
    if (codec == nullptr && family != nullptr) codec = avcodec_find_encoder(family->id);
    if (codec == nullptr || codec->type != AVMEDIA_TYPE_VIDEO)
        throw Misuse("there is no video encoder '{}'; 'ffmpeg -encoders' lists them", name);
    return *codec;
}

std::vector<EncoderChoice> encoder_choices(const AVOutputFormat& container, const SinkRequest& request,
                                           const Demuxer* input) {
    std::vector<EncoderChoice> choices = candidates(container, request, input);
    for (EncoderChoice& choice : choices)
        if (choice.codec->id == AV_CODEC_ID_RAWVIDEO) choice.layouts = raw_layouts(container);
    return choices;
}

}  // namespace shd::media::av
