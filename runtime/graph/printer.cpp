#include "graph/printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "image/formats.h"

namespace shd::graph {
namespace {

/// Those in some planes of a picture.
std::string channels_of(const Shape& shape, std::span<const uint8_t> planes) {
    const FormatInfo& format = info(shape.format);
    if (shape.format == words) return "words";
    const auto names =
        format.traits.model == Traits::Rgb ? std::array{"R", "G", "B", "A"} : std::array{"Y", "Cb", "Cr", "A"};
    std::vector<std::string_view> held;
    for (size_t n = 0; n < names.size(); ++n)
        if (format.components[n] && std::ranges::find(planes, format.components[n].plane) != planes.end())
            held.emplace_back(names[n]);
    return fmt::to_string(fmt::join(held, ","));
}

std::string_view format_of(const Shape& shape) {
    if (shape.format == Format::GbrapF32 || (name_of(shape.format).empty() && traits_of(shape.format).is_float))
        return "floats";
    return shape.format == words ? "integers" : name_of(shape.format);
}

std::string storage_of(const Graph& graph, Buffer buffer, const Schedule* schedule) {
    switch (graph.pictures[buffer.picture].kind) {
    case Picture::Temporary: break;
    case Picture::Whole: return ", kept whole";
    case Picture::Remembered: return ", from an earlier frame";
    default: return "";
    }
    if (schedule == nullptr) return "";
    const std::optional<uint32_t> rows = schedule->window_rows(buffer);
    return rows ? fmt::format(", window of {} row{}", *rows, rows == 1U ? "" : "s") : ", whole frame from the pool";
}

/// Planes of one picture that are stored alike share a line.
std::string lines_for(const Graph& graph, std::string_view verb, std::span<const Buffer> buffers,
                      const Schedule* schedule) {
    std::map<std::pair<uint32_t, std::string>, std::vector<uint8_t>> planes;
    for (const Buffer buffer : buffers)
        if (buffer) planes[{buffer.picture, storage_of(graph, buffer, schedule)}].push_back(buffer.plane);
    std::string text;
    for (const auto& [key, own] : planes) {
        const Picture& picture = graph.pictures[key.first];
        text += fmt::format("    {:<6} {}: {} of {}x{} {}{}\n", verb, picture.name, channels_of(picture.shape, own),
                            picture.shape.width, picture.shape.height, format_of(picture.shape), key.second);
    }
    return text;
}

}  // namespace

std::string name_of(const Graph& graph, Buffer buffer) {
    if (!buffer) return "the uniforms";
    const Picture& picture = graph.pictures[buffer.picture];
    return picture.shape.plane_count() == 1 ? picture.name
                                            : picture.name + " " + channels_of(picture.shape, {&buffer.plane, 1});
}

std::string to_text(const Graph& graph, const Schedule* schedule) {
    std::string text;
    const std::span<const Schedule::Group> groups =
        schedule != nullptr ? schedule->groups() : std::span<const Schedule::Group>();
    for (size_t n = 0, group = 0; n < graph.stages.size(); ++n) {
        const Stage& stage = graph.stages[n];
        if (group < groups.size() && groups[group].first == n) text += fmt::format("group {}\n", ++group);
        text += fmt::format("  stage {}: {}, over {}x{}\n", n + 1, stage.name(), stage.domain[0], stage.domain[1]);
        text += lines_for(graph, "reads", stage.sources, nullptr);
        text += lines_for(graph, "counts", stage.counters, schedule);
        text += lines_for(graph, "writes", stage.targets, schedule);
    }
    return text;
}

}  // namespace shd::graph
