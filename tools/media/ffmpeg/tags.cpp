#include "media/ffmpeg/tags.h"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/timecode.h>
}

#include <cmath>
#include <cstring>
#include <regex>
#include <set>

#include "media/ffmpeg/containers.h"

namespace shd::media::av {
namespace {

/// Without those that a muxer makes up, which say how the old file was written.
TagList users_tags(const AVDictionary* tags) {
    static const std::regex of_the_encoding(
        "encoder.*|software|major_brand|minor_version|compatible_brands|vendor_id|rotate|alpha_mode|stereo_mode|"
        "(duration|bps|number_of_.*|_statistics_.*)(-...)?|itunsmpb|wmfsdk.*|isvbr|aspectratio.|"
        "operational_pattern_ul|(generation_|product_)?uid|.*_umid|company_name|product_.*|application_platform|"
        "toolkit_version.*|modification_date",
        std::regex::icase);
    static const std::regex says_nothing("und|(Video|Sound|Subtitle|Data)Handler|00:00:00[:;]00");
    TagList list;
    for (const AVDictionaryEntry* tag = nullptr; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;)
        if (!std::regex_match(tag->key, of_the_encoding) &&
            (std::strlen(tag->value) > 16 || !std::regex_match(tag->value, says_nothing)))
            list.emplace_back(tag->key, tag->value);
    return list;
}

Extra named(const TagList& tags) {
    std::set<std::string_view> keys;
    for (const auto& tag : tags) keys.insert(tag.first);
    return {.name = fmt::format("the tag{} {:?}", keys.size() > 1 ? "s" : "", fmt::join(keys, ", ")),
            .is_metadata = true};
}

void advance_timecode(AVDictionary*& tags, AVRational rate, int64_t frames, int fields) {
    const std::string start = tag_of(tags, "timecode");
    AVTimecode timecode;
    std::array<char, AV_TIMECODE_STR_SIZE> text{};
    const bool is_known =
        !start.empty() &&
        av_timecode_init_from_string(&timecode, av_div_q(rate, {fields, 1}), start.c_str(), nullptr) >= 0 &&
        av_timecode_init(&timecode, rate, static_cast<int>(timecode.flags), timecode.start * fields, nullptr) >= 0;
    av_dict_set(&tags, "timecode",
                is_known ? av_timecode_make_string(&timecode, text.data(), static_cast<int>(frames)) : nullptr, 0);
}

}  // namespace

std::string tag_of(const AVDictionary* tags, const char* key) {
    const AVDictionaryEntry* const tag = av_dict_get(tags, key, nullptr, 0);
    return tag != nullptr ? tag->value : "";
}

void copy_tags(const AVDictionary* from, AVDictionary*& to, bool strips) {
    for (const auto& [key, value] : users_tags(from))
        if (!strips || key == "language") av_dict_set(&to, key.c_str(), value.c_str(), 0);
}

void copy_tags(const Demuxer& input, AVFormatContext& output, int64_t first_frame, int fields, bool strips) {
    AVStream& video = *output.streams[0];
    copy_tags(input.file().metadata, output.metadata, strips);
    copy_tags(input.video().metadata, video.metadata, strips);
    if (first_frame > 0 || fields > 1)
        for (AVDictionary** tags : {&output.metadata, &video.metadata})
            advance_timecode(*tags, video.avg_frame_rate, first_frame, fields);
    if (const std::string timecode = tag_of(video.metadata, "timecode");
        !timecode.empty() && !keeps_timestamps(*output.oformat))
        av_dict_set(&output.metadata, "timecode", timecode.c_str(), 0);
}

void copy_chapters(const AVFormatContext& input, AVFormatContext& output, double origin, double end) {
    constexpr AVRational millisecond{1, 1000};
    const auto on_output = [&](int64_t time, AVRational tick) {
        return std::llround((std::clamp(seconds(time, tick), origin, end) - origin) / av_q2d(millisecond));
    };
    for (const AVChapter* from : std::span(input.chapters, input.nb_chapters)) {
        const int64_t start = on_output(from->start, from->time_base);
        const int64_t stop = on_output(from->end, from->time_base);
        if (stop <= start && (from->end > from->start || seconds(from->start, from->time_base) < origin ||
                              seconds(from->start, from->time_base) >= end))
            continue;
        auto* const to = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
        if (to == nullptr) throw std::bad_alloc();
        *to = {
            .id = output.nb_chapters + 1, .time_base = millisecond, .start = start, .end = stop, .metadata = nullptr};
        av_dict_copy(&to->metadata, from->metadata, 0);
        av_dynarray_add(&output.chapters, reinterpret_cast<int*>(&output.nb_chapters), to);
    }
}

TagList all_tags(const AVFormatContext& file) {
    TagList all = users_tags(file.metadata);
    for (const AVStream* stream : streams_of(file))
        for (auto& tag : users_tags(stream->metadata))
            if (!is_one_of<std::string_view>(tag.first,
                                             {"handler_name", "HANDLER_NAME", "creation_time", "filename", "mimetype"}))
                all.push_back(std::move(tag));
    return all;
}

TagList unwritten_tags(const AVDictionary* given, const AVDictionary* written) {
    TagList tags = users_tags(given);
    std::erase_if(tags, [&](const auto& tag) {
        return tag.first == "timecode" || !tag_of(written, tag.first.c_str()).empty();  // that becomes a track
    });
    return tags;
}

std::vector<Extra> tags_and_chapters(const Demuxer& input) {
    return missing_tags(all_tags(input.file()), input.file().nb_chapters > 0, nullptr);
}

/// Containers have their own names for the same tag, so the values are compared.
std::vector<Extra> missing_tags(TagList given, bool has_chapters, const AVFormatContext* written) {
    if (written != nullptr)
        for (const auto& found : all_tags(*written))
            std::erase_if(given, [&](const auto& tag) {
                return tag.second == found.second || av_strcasecmp(tag.first.c_str(), found.first.c_str()) == 0;
            });
    std::vector<Extra> extras;
    if (!given.empty()) extras.push_back(named(given));
    if (has_chapters && (written == nullptr || written->nb_chapters == 0))
        extras.push_back({.name = "the chapters", .is_metadata = true});
    return extras;
}

}  // namespace shd::media::av
