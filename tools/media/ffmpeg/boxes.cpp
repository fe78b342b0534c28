// A box is its length, a type of four letters, and a body, which may be more boxes. The header, `moov`, points into the
// frames before it but nothing points into the header, so one at the end of a file can grow.
#include "media/ffmpeg/boxes.h"

#include <fstream>

#include "media/bytes.h"
#include "media/ffmpeg/containers.h"
#include "media/files.h"
#include "media/modules.h"

namespace shd::media::av {
namespace {

constexpr std::string_view xmp_uuid = "\xBE\x7A\xCF\xCB\x97\xA9\x42\xE8\x9C\x71\x99\x94\x91\xE3\xAF\xAC";

/// Places in the file. The default is a box that is not there.
struct Box {
    std::string type{};
    int64_t start = 0;
    int64_t body = 0;
    int64_t end = 0;
};

class BoxReader {
public:
    explicit BoxReader(const std::string& path) : file_(path), whole_{.end = file_.bytes_left().value_or(0)} {}

    const Box& whole() const { return whole_; }

    /// The last may overrun its parent.
    std::vector<Box> children(const Box& parent) const {
        std::vector<Box> boxes;
        for (int64_t at = parent.body; at + 8 <= std::min(parent.end, whole_.end); at = boxes.back().end) {
            const std::string head = file_.bytes_at(at, 16);
            const bool is_long = big_endian(head, 0, 4) == 1;
            const auto length = static_cast<int64_t>(
                std::min<uint64_t>(is_long ? big_endian(head, 8, 8) : big_endian(head, 0, 4), whole_.end + 1));
            const int64_t body = at + (is_long ? 16 : 8);
            if (head.size() < 8 || at + length < body) break;
            boxes.push_back({head.substr(4, 4), at, body, at + length});
        }
        return boxes;
    }

    Box find(Box box, std::initializer_list<std::string_view> path) const {
        for (const std::string_view type : path) {
            const std::vector<Box> boxes = children(box);
            const auto found =
                std::find_if(boxes.begin(), boxes.end(), [&](const Box& each) { return each.type == type; });
            box = found != boxes.end() ? *found : Box{};
        }
        return box;
    }

    std::string body(const Box& box, int64_t most = INT32_MAX) const {
        return box.end > whole_.end ? "" : file_.bytes_at(box.body, std::min(box.end - box.body, most));
    }

private:
    InputFile file_;
    Box whole_;
};

std::string boxed(std::string_view type, std::string_view body) {
    return as_big_endian(8 + body.size(), 4).append(type).append(body);
}

/// QuickTime's way: a list of names, and one of values that refer to them by number.
std::string keyed_tags(const TagList& tags) {
    constexpr int utf8 = 1;
    std::string keys = as_big_endian(tags.size(), 8);
    std::string values;
    for (size_t n = 0; n < tags.size(); ++n) {
        keys += boxed("mdta", tags[n].first);
        values += boxed(as_big_endian(n + 1, 4),
                        boxed("data", as_big_endian(utf8, 4) + std::string(4, '\0') + tags[n].second));
    }
    const std::string handler = std::string(8, '\0') + "mdta" + std::string(13, '\0');
    return boxed("meta", boxed("hdlr", handler) + boxed("keys", keys) + boxed("ilst", values));
}

std::string without_thumbnails(const std::string& xmp, const std::string& path) {
    Frame holder;
    holder.description.metadata.xmp = xmp;
    records_for(path).interpret(holder);
    return holder.description.metadata.xmp;
}

}  // namespace

bool ends_within_box(const std::string& path) {
    const BoxReader file(path);
    const std::vector<Box> boxes = file.children(file.whole());
    return !boxes.empty() && boxes.back().end > file.whole().end &&
           is_one_of<std::string_view>(boxes.back().type,
                                       {"moov", "mdat", "moof", "mfra", "sidx", "ssix", "styp", "emsg", "prft", "meta",
                                        "udta", "uuid", "free", "skip", "wide"});
}

void read_track_names(const std::string& path, AVFormatContext& input) {
    const BoxReader file(path);
    for (const Box& track : file.children(file.find(file.whole(), {"moov"}))) {
        const std::string name = track.type == "trak" ? file.body(file.find(track, {"udta", "name"})) : "";
        if (name.empty()) continue;
        const std::string header = file.body(file.find(track, {"tkhd"}));
        const uint64_t id = big_endian(header, big_endian(header, 0, 1) == 1 ? 20 : 12, 4);  // after two dates
        for (AVStream* stream : streams_of(input)) {
            if (static_cast<uint32_t>(stream->id) != id) continue;
            av_dict_set(&stream->metadata, "name", nullptr, 0);  // which newer readers call it
            av_dict_set(&stream->metadata, "title", name.c_str(), 0);
        }
    }
}

std::vector<Extra> BoxedRecords::extras() const {
    std::vector<Extra> extras;
    if (!xmp.empty()) extras.push_back({.name = "the XMP data", .is_metadata = true});
    if (!windows_tags.empty()) extras.push_back({.name = "the Windows tags", .is_metadata = true});
    return extras;
}

BoxedRecords boxed_records(const Demuxer& input) {
    if (!has_boxes(input.file())) return {};
    const BoxReader file(input.path());
    const Box user_data = file.find(file.whole(), {"moov", "udta"});
    BoxedRecords records{file.body(file.find(user_data, {"XMP_"})), file.body(file.find(user_data, {"Xtra"}))};
    for (const Box& box : file.children(file.whole()))
        if (box.type == "uuid" && file.body(box, xmp_uuid.size()) == xmp_uuid)
            records.xmp = file.body(box).substr(xmp_uuid.size());
    return records;
}

void add_boxes(const std::string& path, const AVOutputFormat& container, const BoxedRecords& records,
               const TagList& tags) {
    if (tags.empty() && records.extras().empty()) return;
    const BoxReader file(path);
    const Box header = file.find(file.whole(), {"moov"});
    if (header.end != file.whole().end) throw Failure("cannot add tags to {}, whose header is not at its end", path);
    std::string parts;
    std::string user_data;
    for (const Box& box : file.children(header)) {
        if (box.type == "udta") user_data += file.body(box);
        else parts += boxed(box.type, file.body(box));
    }
    std::string trailer;
    if (!records.windows_tags.empty()) user_data += boxed("Xtra", records.windows_tags);
    if (!records.xmp.empty()) {
        const std::string xmp = without_thumbnails(records.xmp, path);
        if (is_one_of(container, {"mov"})) user_data += boxed("XMP_", xmp);
        else trailer = boxed("uuid", std::string(xmp_uuid) + xmp);
    }
    parts += boxed("udta", user_data) + (tags.empty() ? "" : keyed_tags(tags));
    std::fstream output(path, std::ios::in | std::ios::out | std::ios::binary);
    output.seekp(header.start) << boxed("moov", parts) << trailer << std::flush;
    if (!output) throw Failure("cannot add tags to {}", path);
}

}  // namespace shd::media::av
