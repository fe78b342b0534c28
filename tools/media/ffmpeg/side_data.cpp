#include "media/ffmpeg/side_data.h"

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <cmath>
#include <cstring>
#include <utility>

#include "media/bytes.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

/// Side data of frames that stays true after a filter. The rest is the encoder's own, such as motion vectors.
struct Rider {
    AVFrameSideDataType type;
    std::string_view name;
    const char* option = "";  ///< which the encoders have that can write it
    bool is_content = false;

    Extra extra() const {
        return {std::string(name), is_content,
                type == AV_FRAME_DATA_SEI_UNREGISTERED || type == AV_FRAME_DATA_S12M_TIMECODE};
    }
};
constexpr auto riders = std::to_array<Rider>({
    {AV_FRAME_DATA_A53_CC, "the closed captions", "a53cc", true},
    {AV_FRAME_DATA_SEI_UNREGISTERED, "the user data in the video stream", "udu_sei"},
    {AV_FRAME_DATA_STEREO3D, "the stereo layout", "x264-params"},
    {AV_FRAME_DATA_AFD, "the active format description"},
    {AV_FRAME_DATA_S12M_TIMECODE, "the timecodes of the frames", "s12m_tc"},
    {AV_FRAME_DATA_DYNAMIC_HDR_PLUS, "the HDR10+ data"},
    {AV_FRAME_DATA_DYNAMIC_HDR_VIVID, "the HDR Vivid data"},
    {AV_FRAME_DATA_DOVI_RPU_BUFFER, "the Dolby Vision data"},
});

using Riding = std::vector<std::pair<const Rider*, std::string>>;

template <class SideData> std::string_view bytes_in(const SideData& data) {
    return {reinterpret_cast<const char*>(data.data), data.size};
}

template <class T> const T& as(std::string_view bytes) { return *reinterpret_cast<const T*>(bytes.data()); }

void read_display(const AVMasteringDisplayMetadata& from, Metadata& to) {
    const auto in = [](AVRational value, int unit) { return std::llround(av_q2d(value) * unit); };
    MasteringDisplay& display = to.display.emplace();
    for (size_t n = 0; n < 8 && from.has_primaries != 0; ++n)
        display.chromaticities[n / 2][n % 2] = static_cast<int>(
            in((n < 6 ? from.display_primaries[n / 2] : from.white_point)[n % 2], MasteringDisplay::chromaticity_unit));
    if (from.has_luminance == 0) return;
    display.brightest = in(from.max_luminance, MasteringDisplay::luminance_unit);
    display.darkest = in(from.min_luminance, MasteringDisplay::luminance_unit);
}

AVMasteringDisplayMetadata as_ffmpeg(const MasteringDisplay& display) {
    AVMasteringDisplayMetadata result{};
    for (size_t n = 0; n < display.chromaticities.size(); ++n) {
        AVRational* const point = n < 3 ? result.display_primaries[n] : result.white_point;
        for (size_t axis = 0; axis < 2; ++axis)
            point[axis] = {display.chromaticities[n][axis], MasteringDisplay::chromaticity_unit};
    }
    result.max_luminance = {static_cast<int>(display.brightest), MasteringDisplay::luminance_unit};
    result.min_luminance = {static_cast<int>(display.darkest), MasteringDisplay::luminance_unit};
    result.has_primaries = display.chromaticities[0][0] != 0 ? 1 : 0;
    result.has_luminance = display.brightest != 0 ? 1 : 0;
    return result;
}

void read_levels(const AVContentLightMetadata& from, Metadata& to) { to.light_levels = {from.MaxCLL, from.MaxFALL}; }

/// The nearest quarter turn or mirror image.
void read_turn(const std::array<int32_t, 9>& matrix, Description& description) {
    const auto sign = [&](int n) { return matrix[n] < 0 ? -1 : 1; };
    const auto [least, most] = std::minmax({std::abs(int64_t{matrix[0]}), std::abs(int64_t{matrix[1]})});
    description.turn =
        std::abs(int64_t{matrix[0]}) < most ? Turn{0, sign(1), sign(3), 0} : Turn{sign(0), 0, 0, sign(4)};
    if (100 * least > most) tell("warning", "the input asks for a slanted turn, and gets the nearest quarter turn");
}

std::optional<Extra> extra_for(AVPacketSideDataType type) {
    if (type == AV_PKT_DATA_SPHERICAL) return Extra{"the spherical projection"};
    return type == AV_PKT_DATA_STEREO3D ? std::optional(Extra{"the stereo layout"}) : std::nullopt;
}

void attach(AVStream& track, AVPacketSideDataType type, const void* data, size_t size) {
    uint8_t* const room = new_side_data(track, type, size);
    if (room == nullptr) throw std::bad_alloc();
    std::memcpy(room, data, size);
}

}  // namespace

void read_side_data(const AVStream& track, Description& description) {
    for (const AVPacketSideData& data : side_data_of(track)) {
        const std::string_view bytes = bytes_in(data);
        if (data.type == AV_PKT_DATA_DISPLAYMATRIX) read_turn(as<std::array<int32_t, 9>>(bytes), description);
        if (data.type == AV_PKT_DATA_MASTERING_DISPLAY_METADATA)
            read_display(as<AVMasteringDisplayMetadata>(bytes), description.metadata);
        if (data.type == AV_PKT_DATA_CONTENT_LIGHT_LEVEL)
            read_levels(as<AVContentLightMetadata>(bytes), description.metadata);
        if (data.type == AV_PKT_DATA_ICC_PROFILE) description.metadata.profile = bytes;
    }
}

void read_side_data(const AVFrame& frame, Description& description) {
    Riding riding;
    description.extras.clear();
    for (const AVFrameSideData* data : std::span(frame.side_data, frame.nb_side_data)) {
        const std::string_view bytes = bytes_in(*data);
        if (data->type == AV_FRAME_DATA_DISPLAYMATRIX) read_turn(as<std::array<int32_t, 9>>(bytes), description);
        if (data->type == AV_FRAME_DATA_MASTERING_DISPLAY_METADATA)
            read_display(as<AVMasteringDisplayMetadata>(bytes), description.metadata);
        if (data->type == AV_FRAME_DATA_CONTENT_LIGHT_LEVEL)
            read_levels(as<AVContentLightMetadata>(bytes), description.metadata);
        if (data->type == AV_FRAME_DATA_ICC_PROFILE) description.metadata.profile = bytes;
        const auto* rider =
            std::find_if(riders.begin(), riders.end(), [&](const Rider& each) { return each.type == data->type; });
        const bool names_encoder = data->type == AV_FRAME_DATA_SEI_UNREGISTERED &&
                                   (contains(bytes, "x264") || contains(bytes, "x265") || contains(bytes, "Lavc"));
        if (rider == riders.end() || names_encoder) continue;
        riding.emplace_back(rider, bytes);
        description.extras.push_back(rider->extra());
    }
    description.side_data = riding.empty() ? nullptr : std::make_shared<Riding>(std::move(riding));
}

void crop(const AVStream& track, AVFrame& frame) {
    for (const AVPacketSideData& data : side_data_of(track)) {
        if (data.type != cropping_side_data) continue;
        size_t at = 0;
        for (size_t* margin : {&frame.crop_top, &frame.crop_bottom, &frame.crop_left, &frame.crop_right})
            *margin = little_endian(bytes_in(data), std::exchange(at, at + 4), 4);
        check(av_frame_apply_cropping(&frame, AV_FRAME_CROP_UNALIGNED), "crop the video as its container asks");
    }
}

std::vector<Extra> track_extras(const AVStream& track) {
    std::vector<Extra> extras;
    for (const AVPacketSideData& data : side_data_of(track))
        if (const std::optional<Extra> extra = extra_for(data.type)) extras.push_back(*extra);
    return extras;
}

void copy_side_data(const AVStream& from, AVStream& to, bool is_filtered) {
    for (const AVPacketSideData& data : side_data_of(from))
        if (!is_filtered || extra_for(data.type)) attach(to, data.type, data.data, data.size);
}

void write_side_data(const Metadata& metadata, AVStream& track) {
    if (metadata.display) {
        const AVMasteringDisplayMetadata display = as_ffmpeg(*metadata.display);
        attach(track, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, &display, sizeof display);
    }
    if (metadata.light_levels) {
        const AVContentLightMetadata levels{metadata.light_levels->brightest_pixel,
                                            metadata.light_levels->brightest_frame};
        attach(track, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, &levels, sizeof levels);
    }
    if (!metadata.profile.empty())
        attach(track, AV_PKT_DATA_ICC_PROFILE, metadata.profile.data(), metadata.profile.size());
}

std::vector<Extra> write_side_data(const Description& description, const AVCodecContext& encoder, AVFrame& frame) {
    std::vector<Extra> lost;
    if (!description.side_data) return lost;
    for (const auto& [rider, bytes] : *static_cast<const Riding*>(description.side_data.get())) {
        const auto is_it = [name = rider->name](const Extra& extra) { return extra.name == name; };
        if (std::none_of(description.extras.begin(), description.extras.end(), is_it)) continue;  // it was stripped
        if (encoder.codec->priv_class == nullptr ||
            av_opt_find(encoder.priv_data, rider->option, nullptr, 0, 0) == nullptr) {
            lost.push_back(rider->extra());
            continue;
        }
        const AVFrameSideData* const room = av_frame_new_side_data(&frame, rider->type, bytes.size());
        if (room == nullptr) throw std::bad_alloc();
        std::memcpy(room->data, bytes.data(), bytes.size());
    }
    return lost;
}

std::vector<std::pair<std::string, std::string>> side_data_options(const AVCodec& codec, const Metadata& metadata) {
    const bool is_x264 = codec.name == std::string_view("libx264");
    if (!is_x264 && codec.name != std::string_view("libx265")) return {};
    const std::string list = is_x264 ? "x264-params" : "x265-params";
    std::vector<std::pair<std::string, std::string>> options{{"a53cc", "1"}, {"udu_sei", "1"}};
    if (const auto& display = metadata.display) {
        const auto [red, green, blue, white] = display->chromaticities;
        options.emplace_back(
            list, fmt::format("{}=G({})B({})R({})WP({})L({},{})", is_x264 ? "mastering-display" : "master-display",
                              fmt::join(green, ","), fmt::join(blue, ","), fmt::join(red, ","), fmt::join(white, ","),
                              display->brightest, display->darkest));
    }
    if (const auto& levels = metadata.light_levels)
        options.emplace_back(list, fmt::format("{}={},{}", is_x264 ? "cll" : "max-cll", levels->brightest_pixel,
                                               levels->brightest_frame));
    return options;
}

}  // namespace shd::media::av
