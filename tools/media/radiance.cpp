#include "media/radiance.h"

#include <sstream>

#include "media/failure.h"
#include "media/stb.h"

namespace shd::media {

std::unique_ptr<Source> open_radiance(const PictureFile& file) {
    Frame picture = decode_with_stb(file);
    std::istringstream header(std::string(file.bytes.substr(0, file.bytes.find("\n\n"))));
    double tallness = 1;
    for (std::string line; std::getline(header, line);) {
        const std::string key = line.substr(0, line.find('='));
        const double number = std::atof(&line[std::min(key.size() + 1, line.size())]);
        const auto keep = [&](const char* name, bool affects_picture) {
            picture.description.metadata.native.push_back({NativeRecord::Radiance, key, line, name, affects_picture});
        };
        if (key == "PIXASPECT") tallness *= number;
        else if (key == "EXPOSURE" || key == "GAMMA") keep(number == 1 ? "" : "the exposure or gamma", true);
        else if (key == "PRIMARIES" || key == "COLORCORR") keep("the Radiance file's word on its colours", true);
        else if (key != "FORMAT" && !line.starts_with("#?"))  // a comment names the writer, as a rule
            keep(line.starts_with('#') ? "" : "the Radiance header", false);
    }
    set_resolution(picture, {.across = tallness, .down = 1, .has_unit = false});
    return still(std::move(picture));
}

std::string encode_radiance(const Page& page) {
    std::string header = "#?RADIANCE\n";
    for (const NativeRecord& record : page.metadata.native)
        if (record.type == NativeRecord::Radiance) header += record.bytes + '\n';
    if (const auto [width, height] = page.view.shape.tags.pixel_aspect; width != height)
        header += fmt::format("PIXASPECT={}\n", 1.0 * height / width);
    std::string file = encode_with_stb(page.view, ".hdr");
    return file.replace(0, file.find("\n\n"), header + "FORMAT=32-bit_rle_rgbe");
}

}  // namespace shd::media
