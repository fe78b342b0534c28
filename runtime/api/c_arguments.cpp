#include "api/c_arguments.h"

#include <algorithm>

namespace shd::c {
namespace {

static_assert(SHD_BACKEND_NEON == static_cast<int>(Backend::Neon) &&
              SHD_ADDRESS_BORDER == static_cast<int>(Address::Border) + 1 &&
              SHD_ALPHA_OPAQUE == static_cast<int>(Alpha::Opaque) &&
              SHD_SITING_BOTTOM == static_cast<int>(Siting::Bottom));

/// Zero leaves it open.
template <class Enum> std::optional<Enum> optional_choice(int number) {
    return number == 0 ? std::nullopt : std::optional(choice<Enum>(int64_t{number} - 1));
}

/// In C the default comes first, so the first two change places, either way.
int other_matrix(int number) { return number == 0 || number == 1 ? 1 - number : number; }

/// A program built for a later release may pass longer options, as long as it leaves the new ones alone.
template <class Options> void check_size(const Options& options) {
    constexpr size_t largest = 4096;
    if (options.size < sizeof options || options.size > largest) reject("the options' size must be their sizeof");
    const auto unknown = std::span(reinterpret_cast<const char*>(&options), options.size).subspan(sizeof options);
    if (std::count(unknown.begin(), unknown.end(), 0) != std::ssize(unknown))
        reject("the options ask for something that shd {} does not have", version());
}

}  // namespace

CompileOptions options_of(const shd_compile_options* given) {
    CompileOptions options;
    if (given == nullptr) return options;
    check_size(*given);
    if (given->name != nullptr) options.name = given->name;
    if (given->entry != nullptr) options.entry = given->entry;
    if (given->technique != nullptr) options.technique = given->technique;
    for (const char* const* define = given->defines; define != nullptr && *define != nullptr; ++define) {
        const std::string_view text = *define;
        const size_t equals = text.find('=');
        options.defines.emplace_back(text.substr(0, equals),
                                     equals == std::string::npos ? "1" : text.substr(equals + 1));
    }
    if (given->include != nullptr)
        options.include = [given](std::string_view name, std::string_view includer) -> std::optional<Source> {
            const std::string wanted(name);
            const std::string from(includer);
            shd_source found{};
            if (given->include(given->include_context, wanted.c_str(), from.c_str(), &found) == 0) return std::nullopt;
            const std::span text = span_of(found.text, found.size, "the included text");
            return Source{found.name != nullptr ? found.name : wanted, {text.begin(), text.end()}};
        };
    options.host = choice<Host>(given->host);
    options.space = optional_choice<Space>(given->space);
    options.is_snippet = given->is_snippet != 0;
    options.precise = given->precise != 0;
    return options;
}

RunOptions options_of(const shd_run_options* given) {
    if (given == nullptr) return {};
    check_size(*given);
    RunOptions options{choice<Backend>(given->backend),        given->threads,
                       optional_choice<Filter>(given->filter), optional_choice<Address>(given->address),
                       optional_choice<Filter>(given->chroma), choice<Alpha>(given->alpha)};
    if (given->max_iterations != 0) options.max_iterations = given->max_iterations;
    options.device = given->device;
    options.dithers = given->dithers != 0;
    using Draw = std::function<void(int, int)>;
    if (given->scheduler != nullptr)
        options.scheduler = [given](int rows, const Draw& draw) {
            const auto call = [](const void* pass, int first, int end) {
                (*static_cast<const Draw*>(pass))(first, end);
            };
            given->scheduler(given->scheduler_context, rows, call, &draw);
        };
    if (given->stop != nullptr) options.stop = given->stop->source.get_token();

    using Clock = std::chrono::steady_clock;
    constexpr double for_ever = 1e9;
    if (given->timeout != 0 && !(given->timeout > 0)) reject("the timeout is {}", given->timeout);
    if (given->timeout > 0 && given->timeout < for_ever)
        options.deadline = Clock::now() + duration_cast<Clock::duration>(std::chrono::duration<double>(given->timeout));
    return options;
}

Shape shape_of(const shd_shape* given) {
    const shd_shape& shape = required(given, "the shape");
    const std::optional<Format> format = format_named(text_of(shape.format, "the format"));
    if (!format) {
        std::vector<std::string_view> known;
        for (const Format each : all_formats()) known.push_back(name_of(each));
        reject_name("shd has no pixel format", shape.format, known);
    }
    return {shape.width,
            shape.height,
            *format,
            {choice<Matrix>(other_matrix(shape.matrix)),
             optional_choice<Range>(shape.range),
             choice<Siting>(shape.siting),
             choice<Scan>(shape.scan),
             {std::max(shape.pixel_aspect[0], 1), std::max(shape.pixel_aspect[1], 1)}}};
}

ColourSpace colours_from(const shd_colours* given) {
    if (given == nullptr) return {};
    const auto tag = []<class Tag>(const char* name, std::optional<Tag> (*named)(std::string_view), const char* what) {
        if (name != nullptr && !named(name)) reject("'{}' is no name for {}", name, what);
        return name != nullptr ? *named(name) : Tag::Unspecified;
    };
    return {tag(given->transfer, transfer_named, "a transfer"), tag(given->primaries, primaries_named, "primaries"),
            static_cast<float>(given->peak)};
}

shd_shape c_shape_of(const Shape& shape) {
    const Tags& tags = shape.tags;
    // The names are literals, so they end with a NUL.
    return {shape.width,
            shape.height,
            name_of(shape.format).data(),
            other_matrix(static_cast<int>(tags.matrix)),
            tags.range ? static_cast<int>(*tags.range) + 1 : 0,
            static_cast<int>(tags.siting),
            static_cast<int>(tags.scan),
            {tags.pixel_aspect[0], tags.pixel_aspect[1]}};
}

MutableImageView view_of(const shd_image* given) {
    MutableImageView view{shape_of(&required(given, "the picture").shape)};
    for (size_t n = 0; n < view.planes.size(); ++n) view.planes[n] = {given->data[n], given->stride[n]};
    return view;
}

}  // namespace shd::c
