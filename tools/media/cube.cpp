#include "media/cube.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "media/failure.h"

namespace shd::media {
namespace {

using Colour = std::array<float, 3>;

constexpr int longest_curve = 65536;
/// The shaper's first row has the two ends of its domain and its length. The entries fill the other rows.
constexpr int shaper_width = 256;

struct Domain {
    Colour low{0, 0, 0};
    Colour high{1, 1, 1};

    bool operator==(const Domain&) const = default;
    Colour normalised(Colour colour) const {
        for (size_t n = 0; n < colour.size(); ++n) colour[n] = (colour[n] - low[n]) / (high[n] - low[n]);
        return colour;
    }
};

void put_colours(Image& picture, size_t first, std::span<const Colour> colours) {
    for (const auto& [red, green, blue] : colours) {
        const std::array pixel{red, green, blue, 1.0F};
        std::memcpy(&picture.bytes()[first++ * sizeof pixel], pixel.data(), sizeof pixel);
    }
}

Image cube_of(std::span<const Colour> colours, int side) {
    Image picture({side, side * side, Format::RgbaF32});
    put_colours(picture, 0, colours);
    return picture;
}

/// Red changes fastest.
std::vector<Colour> lattice_of(const Domain& domain, int side) {
    std::vector<Colour> colours(static_cast<size_t>(side) * side * side);
    for (size_t n = 0; n < colours.size(); ++n)
        for (size_t axis = 0, rest = n; axis < 3; ++axis, rest /= side)
            colours[n][axis] = std::lerp(domain.low[axis], domain.high[axis],
                                         static_cast<float>(rest % side) / static_cast<float>(side - 1));
    return colours;
}

class CubeParser {
public:
    CubeParser(std::string_view text, const std::string& name) : name_(name) {
        if (text.size() >= largest_cube_file) throw Failure("{} passes the limit of {} bytes", name, largest_cube_file);
        if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
            throw Failure("{} is UTF-16; save it as UTF-8", name);
        if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        while (!text.empty()) {
            const auto* const end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
            const std::string_view line(text.begin(), end);
            text.remove_prefix(line.size());
            text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
            ++line_;
            take_line(line.substr(0, line.find('#')));
        }
        if (wanted() == 0) fail("the file ends with no LUT_3D_SIZE or LUT_1D_SIZE");
        if (rows_.size() < wanted()) fail("the file ends after {} of its {} colours", rows_.size(), wanted());
    }

    /// A 1D table alone gets a cube that changes nothing, and a cube alone a straight line across its domain.
    Frame picture() const {
        std::vector<Colour> curve(rows_.begin(), rows_.begin() + length_);
        const Domain of_curve = checked(curve_domain_.value_or(domain_));
        const Domain of_cube =
            side_ == 0 ? hull_of(curve) : checked(cube_domain_.value_or(length_ > 0 ? Domain{} : domain_));
        Frame frame;
        frame.pixels =
            side_ > 0 ? cube_of(std::span(rows_).subspan(length_), side_) : cube_of(lattice_of(of_cube, 2), 2);
        frame.view = frame.pixels.view();
        frame.description.stored = traits_of(Format::RgbaF32);
        for (Colour& colour : curve) colour = of_cube.normalised(colour);
        if (length_ > 0) frame.description.shaper = shaper_of(of_curve, curve);
        else if (of_cube != Domain{}) frame.description.shaper = shaper_of(of_cube, {Domain{}.low, Domain{}.high});
        return frame;
    }

private:
    template <class... Args> [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        throw Failure("{}:{}: {}", name_, line_, fmt::format(format, std::forward<Args>(args)...));
    }

    size_t wanted() const { return length_ + static_cast<size_t>(side_) * side_ * side_; }

    /// Takes the first word off the line.
    static std::string_view next_word(std::string_view& line) {
        const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
        const auto* const first = std::ranges::find_if_not(line, is_space);
        const auto* const end = std::find_if(first, line.end(), is_space);
        line = {end, line.end()};
        return {first, end};
    }

    /// For a message. The file may be anything.
    static std::string shown(std::string_view word) {
        std::string text(word.substr(0, 30));
        std::ranges::replace_if(
            text, [](char c) { return c < ' ' || c > '~'; }, '?');
        return text;
    }

    template <size_t count> std::array<float, count> numbers_in(std::string_view line) const {
        std::array<float, count> numbers{};
        size_t found = 0;
        for (std::string_view word = next_word(line); !word.empty(); word = next_word(line), ++found) {
            double number = 0;
            const auto [end, error] =
                std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), number);
            if (error != std::errc{} || end != word.end() || !(std::fabs(number) < 1e30))
                fail("'{}' is no number{}", shown(word),
                     word.find(',') != word.npos ? "; decimals have a point, and spaces go between numbers" : "");
            if (found < count) numbers[found] = static_cast<float>(number);
        }
        if (found != count) fail("this line needs {} number{}, and has {}", count, count > 1 ? "s" : "", found);
        return numbers;
    }

    void take_size(std::string_view line, int& size, int largest) {
        const float number = numbers_in<1>(line)[0];
        if (size != 0 || !rows_.empty()) fail("a size must come once, before the colours");
        if (number < 2 || number > static_cast<float>(largest) || number != std::floor(number))
            fail("the size is 2 to {}, not {}", largest, number);
        size = static_cast<int>(number);
    }

    Domain range_in(std::string_view line) {
        const auto [low, high] = numbers_in<2>(line);
        domain_line_ = line_;
        return {{low, low, low}, {high, high, high}};
    }

    void take_line(std::string_view line) {
        std::string_view rest = line;
        const std::string_view word = next_word(rest);
        if (word.empty()) return;
        if (std::isalpha(static_cast<unsigned char>(word[0])) != 0) return take_keyword(word, rest);
        const Colour colour = numbers_in<3>(line);
        if (wanted() == 0) fail("LUT_3D_SIZE or LUT_1D_SIZE must come before the colours");
        if (rows_.size() == wanted()) fail("there are more than the {} colours that the size asks for", wanted());
        rows_.push_back(colour);
    }

    void take_keyword(std::string_view word, std::string_view rest) {
        std::string key = shown(word);
        std::ranges::transform(key, key.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
        if (key == "LUT_3D_SIZE") take_size(rest, side_, largest_cube_side);
        else if (key == "LUT_1D_SIZE") take_size(rest, length_, longest_curve);
        else if (key == "DOMAIN_MIN") domain_.low = numbers_in<3>(rest);
        else if (key == "DOMAIN_MAX") domain_.high = numbers_in<3>(rest);
        else if (key == "LUT_1D_INPUT_RANGE") curve_domain_ = range_in(rest);
        else if (key == "LUT_3D_INPUT_RANGE") cube_domain_ = range_in(rest);
        else if (key == "LUT_IN_VIDEO_RANGE" || key == "LUT_OUT_VIDEO_RANGE")
            tell("warning", "{} says {}, but is applied with black as 0 and white as 1", name_, key);
        else if (!key.starts_with("TITLE")) fail("'{}' is no number, and no keyword of a .cube file", shown(word));
        if (key.starts_with("DOMAIN")) domain_line_ = line_;
    }

    Domain checked(const Domain& domain) const {
        for (size_t n = 0; n < 3; ++n)
            if (domain.low[n] >= domain.high[n])
                throw Failure("{}:{}: a domain must rise, but this goes from {} to {}", name_, domain_line_,
                              domain.low[n], domain.high[n]);
        return domain;
    }

    static Domain hull_of(std::span<const Colour> colours) {
        Domain hull;
        for (const Colour& colour : colours)
            for (size_t n = 0; n < 3; ++n) {
                hull.low[n] = std::min(hull.low[n], colour[n]);
                hull.high[n] = std::max(hull.high[n], colour[n]);
            }
        return hull;
    }

    static std::shared_ptr<const Image> shaper_of(const Domain& domain, const std::vector<Colour>& entries) {
        const auto length = static_cast<int>(entries.size());
        auto shaper = std::make_shared<Image>(Shape{shaper_width, 2 + (length - 1) / shaper_width, Format::RgbaF32});
        put_colours(*shaper, 0, std::array{domain.low, domain.high, Colour{static_cast<float>(length)}});
        put_colours(*shaper, shaper_width, entries);
        return shaper;
    }

    const std::string& name_;
    int64_t line_ = 0;
    int64_t domain_line_ = 0;
    int length_ = 0;
    int side_ = 0;
    Domain domain_;  ///< of whichever table comes first
    std::optional<Domain> curve_domain_;
    std::optional<Domain> cube_domain_;
    std::vector<Colour> rows_;
};

}  // namespace

Frame read_cube(std::string_view text, const std::string& name) { return CubeParser(text, name).picture(); }

std::string cube_text(const ImageView& slices) {
    std::string text = fmt::format("LUT_3D_SIZE {}\n", slices.shape.width);
    std::array<float, 4> pixel{};
    for (size_t at = 0; at < slices.shape.bytes(); at += sizeof pixel) {
        std::memcpy(pixel.data(), slices.planes[0].data + at, sizeof pixel);
        if (!std::isfinite(pixel[0] + pixel[1] + pixel[2]))
            throw Failure("a LUT holds only numbers, but one of its colours comes out as {}, {}, {}", pixel[0],
                          pixel[1], pixel[2]);
        text += fmt::format("{:.7f} {:.7f} {:.7f}\n", pixel[0], pixel[1], pixel[2]);
    }
    return text;
}

Image identity_cube(int side) { return cube_of(lattice_of({}, side), side); }

}  // namespace shd::media
