#include "hosts/mpv_file.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include "base/parameters.h"

namespace shd::mpv {
namespace {

constexpr std::string_view marker = "//!";

std::vector<std::string_view> words_of(std::string_view text) {
    std::vector<std::string_view> words;
    for (size_t at = 0; (at = text.find_first_not_of(" \t\n", at)) != std::string_view::npos; at += words.back().size())
        words.push_back(text.substr(at, text.find_first_of(" \t\n", at) - at));
    return words;
}

struct Directive {
    syntax::Location location;
    std::string_view name;
    std::string_view rest;
};

float from_half(uint32_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const float size = exponent == 31 ? INFINITY
                                      : std::ldexp(static_cast<float>((bits & 1023) + (exponent > 0 ? 1024 : 0)),
                                                   std::max(exponent, 1) - 25);
    return (bits & 0x8000) != 0 ? -size : size;
}

class BlockReader {
public:
    explicit BlockReader(const Unpacker& source) : source_(source), text_(source.text()) {}

    File read() && {
        for (size_t at = next_block(0); at < text_.size();) {
            std::vector<Directive> header;
            for (std::string_view line; (line = trimmed(line_at(at))).starts_with(marker);
                 at = std::min(at + line_at(at).size() + 1, text_.size())) {
                const syntax::Location location{source_.file, static_cast<uint32_t>(line.data() - text_.data())};
                source_.diagnostics.use_budget(location, 16 + line.size());
                const std::string_view name = line.substr(marker.size(), line.find_first_of(" \t") - marker.size());
                header.push_back({location, name, trimmed(line.substr(marker.size() + name.size()))});
            }
            const syntax::Excerpt body{source_.file, at, next_block(at)};
            const auto has = [&](std::string_view name) {
                return std::ranges::count(header, name, &Directive::name) > 0;
            };
            if (has("TEXTURE")) read_table(header, text_.substr(at, body.end - at));
            else if (has("PARAM")) read_setting(header, text_.substr(at, body.end - at));
            else read_hook(header, body);
            if (file_.hooks.size() + file_.tables.size() + file_.settings.size() > 4 * limits::resources)
                stop(header[0], "there are more blocks than the limit");
            at = body.end;
        }
        if (file_.hooks.empty()) source_.diagnostics.stop({source_.file}, "there is no block with //!HOOK");
        return std::move(file_);
    }

private:
    std::string_view line_at(size_t at) const { return text_.substr(at, text_.find('\n', at) - at); }

    size_t next_block(size_t at) const {
        while (at < text_.size() && !trimmed(line_at(at)).starts_with(marker)) at += line_at(at).size() + 1;
        return std::min(at, text_.size());
    }

    [[noreturn]] void stop(const Directive& directive, std::string_view message) const {
        source_.diagnostics.stop(directive.location, "{}", message);
    }

    [[noreturn]] void refuse(const Directive& directive) const {
        const bool computes = directive.name == "COMPUTE" || directive.name == "BUFFER" || directive.name == "VAR" ||
                              directive.name == "STORAGE";
        stop(directive, computes ? fmt::format("{} is not supported", directive.name)
                                 : fmt::format("'{}' means nothing in this block", directive.name));
    }

    std::string_view name_in(const Directive& directive) const {
        source_.identifier(directive.rest, directive.location);
        return directive.rest;
    }

    std::vector<double> numbers_in(const Directive& directive, size_t least, size_t most) const {
        std::vector<double> numbers;
        const std::vector<std::string_view> words = words_of(directive.rest);
        for (const std::string_view word : words)
            if (const std::optional<double> number = number_in(word)) numbers.push_back(*number);
        if (numbers.size() != words.size() || numbers.size() < least || numbers.size() > most)
            stop(directive, fmt::format("{} takes {}{} number{}", directive.name, least < most ? "up to " : "", most,
                                        most > 1 ? "s" : ""));
        return numbers;
    }

    void read_hook(std::span<const Directive> header, syntax::Excerpt body) {
        Hook& hook = file_.hooks.emplace_back(Hook{header[0].location, body});
        for (const Directive& each : header) {
            if (each.name == "HOOK") hook.stages.push_back(name_in(each));
            else if (each.name == "BIND") hook.binds.push_back(name_in(each));
            else if (each.name == "SAVE") hook.saves = name_in(each);
            else if (each.name == "DESC") hook.description = each.rest;
            else if (each.name == "WIDTH" || each.name == "HEIGHT")
                hook.size[each.name == "WIDTH" ? 0 : 1] = words_of(each.rest);
            else if (each.name == "WHEN") hook.condition = words_of(each.rest);
            else if (each.name == "OFFSET" && each.rest == "ALIGN") hook.aligns = true;
            else if (each.name == "OFFSET") std::ranges::copy(numbers_in(each, 2, 2), hook.offset.begin());
            else if (each.name == "COMPONENTS")
                hook.components = static_cast<int>(std::clamp(numbers_in(each, 1, 1)[0], 0.0, 4.0));
            else refuse(each);
        }
        if (hook.stages.empty()) stop(header[0], "this block has no //!HOOK; an empty line ends the lines of a block");
    }

    void read_table(std::span<const Directive> header, std::string_view body) {
        Table& table = file_.tables.emplace_back();
        std::vector<double> sides;
        const Directive* format = nullptr;
        for (const Directive& each : header) {
            if (each.name == "TEXTURE") table.name = name_in(each);
            else if (each.name == "SIZE") sides = numbers_in(each, 1, 3);
            else if (each.name == "FORMAT") format = &each;
            else if (each.name == "FILTER" && (each.rest == "LINEAR" || each.rest == "NEAREST"))
                table.is_linear = each.rest == "LINEAR";
            else if (each.name == "BORDER" && each.rest == "REPEAT") table.address = "Wrap";
            else if (each.name == "BORDER" && each.rest == "MIRROR") table.address = "Mirror";
            else if (each.name != "BORDER" || each.rest != "CLAMP") refuse(each);
        }
        if (sides.empty() || format == nullptr) stop(header[0], "a TEXTURE needs a SIZE and a FORMAT");
        const bool is_volume = sides.size() == 3;
        sides.resize(3, 1);
        constexpr double largest_side = 32768;
        if (std::ranges::any_of(sides, [](double side) { return side < 1 || side != std::floor(side); }) ||
            std::max(sides[0], sides[1] * sides[2]) > largest_side)
            stop(header[0], "this SIZE is not supported");
        table.depth = is_volume ? static_cast<int>(sides[2]) : 0;
        table.picture =
            decode(*format, {static_cast<int>(sides[0]), static_cast<int>(sides[1] * sides[2]), Format::RgbaF32},
                   trimmed(body));
    }

    /// The numbers of a format that ends in 16f are given in 32 bits, and those of 16hf in 16.
    std::shared_ptr<Image> decode(const Directive& format, const Shape& shape, std::string_view body) const {
        const size_t channels = std::min(format.rest.find_first_of("0123456789"), format.rest.size());
        const std::string_view kind = format.rest.substr(channels);
        const size_t bytes = kind == "8"                      ? 1
                             : kind == "16" || kind == "16hf" ? 2
                             : kind == "16f" || kind == "32f" ? 4
                                                              : 0;
        if (channels == 0 || !std::string_view("rgba").starts_with(format.rest.substr(0, channels)) || bytes == 0)
            stop(format, "this FORMAT is not supported");
        const size_t texels = static_cast<size_t>(shape.width) * shape.height;
        const std::string_view digits = body.substr(0, body.find_first_not_of("0123456789abcdefABCDEF"));
        if (digits.size() != 2 * bytes * channels * texels)
            stop(format, fmt::format("this SIZE and FORMAT take a line of {} hexadecimal digits, not {}",
                                     2 * bytes * channels * texels, digits.size()));
        auto picture = std::make_shared<Image>(shape);
        for (size_t n = 0; n < texels; ++n) {
            std::array<float, 4> texel{0, 0, 0, 1};
            for (size_t channel = 0; channel < channels; ++channel) {
                uint32_t word = 0;
                for (size_t byte = 0; byte < bytes; ++byte) {
                    const char* const pair = &digits[2 * ((n * channels + channel) * bytes + byte)];
                    uint32_t value = 0;
                    std::from_chars(pair, pair + 2, value, 16);
                    word |= value << 8 * byte;
                }
                texel[channel] = bytes == 4       ? std::bit_cast<float>(word)
                                 : kind == "16hf" ? from_half(word)
                                                  : static_cast<float>(word) / (bytes == 1 ? 255.0F : 65535.0F);
            }
            std::memcpy(&picture->bytes()[n * sizeof texel], texel.data(), sizeof texel);
        }
        return picture;
    }

    void read_setting(std::span<const Directive> header, std::string_view body) {
        Setting& setting = file_.settings.emplace_back();
        Parameter& parameter = setting.description;
        bool is_enum = false;
        for (const Directive& each : header) {
            if (each.name == "PARAM") parameter.name = name_in(each);
            else if (each.name == "DESC") parameter.label = each.rest;
            else if (each.name == "MINIMUM") parameter.minimum = numbers_in(each, 1, 1)[0];
            else if (each.name == "MAXIMUM") parameter.maximum = numbers_in(each, 1, 1)[0];
            else if (each.name != "TYPE" || each.rest.empty()) refuse(each);
            else
                std::tie(parameter.type, is_enum) =
                    std::pair(words_of(each.rest).back(), each.rest.starts_with("ENUM"));
        }
        if ((setting.is_macro = parameter.type == "DEFINE")) parameter.type = "int";
        if (parameter.type != "float" && parameter.type != "int" && parameter.type != "uint")
            stop(header[0], "a PARAM needs a TYPE: float, int, uint or DEFINE");
        std::vector<std::string_view> lines = syntax::split(body, '\n');
        for (std::string_view& line : lines) line = trimmed(line.substr(0, line.find("//")));
        std::erase(lines, "");
        source_.diagnostics.use_budget(header[0].location, 16 * lines.size());
        for (size_t n = 0; is_enum && n < lines.size(); ++n)
            parameter.choices.push_back({source_.identifier(lines[n], header[0].location), static_cast<double>(n)});
        const std::optional<double> value = is_enum ? 0.0 : lines.empty() ? std::nullopt : number_in(lines[0]);
        if (!value) stop(header[0], "a PARAM is followed by a line with its default");
        parameter.default_value = {*value};
    }

    const Unpacker& source_;
    std::string_view text_;
    File file_;
};

}  // namespace

std::optional<double> number_in(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc{} && end == word.data() + word.size() && std::isfinite(number) ? std::optional(number)
                                                                                             : std::nullopt;
}

File read_file(const Unpacker& source) { return BlockReader(source).read(); }

}  // namespace shd::mpv
