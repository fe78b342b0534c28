// The reference is the graph as it was built: no rewrite, each stage alone on whole frames, in the interpreter.
#include "exec/stream.h"
#include "random/links.h"
#include "random/pictures.h"
#include "support/catch.h"
#include "support/settings.h"

namespace shd::test {
namespace {

/// All that one seed decides: a chain, its pictures, and how the work is cut up.
class GraphTrial {
public:
    explicit GraphTrial(uint32_t seed) : dice_(seed) {
        for (unsigned n = 1 + dice_.below(dice_.one_in(10) ? 8 : 3); n > 0; --n) {
            RandomLink link = random_link(dice_, is_smooth_);
            // Most links cannot run ahead for it.
            if (link.options.name != "deinterlace" || links_.empty()) links_.push_back(std::move(link));
        }
        const Shape input = any_shape();
        for (unsigned n = dice_.one_in(4) ? 3 : 1; n > 0; --n) inputs_.push_back(any_picture(input));
        other_ = any_picture(any_shape());
        volume_ = any_picture({3, 9, dice_.one_in(2) ? Format::Rgba : Format::Rgb48});
        cube_ = any_picture({2, 12, dice_.one_in(2) ? Format::Rgba : Format::Yuv444p});
        target_ = any_shape();
        if (is_smooth_ || !dice_.one_in(4))
            std::tie(target_.width, target_.height) = std::pair(input.width, input.height);
        if (dice_.one_in(2)) std::tie(target_.format, target_.tags) = std::pair(input.format, input.tags);
        if (dice_.one_in(8)) target_.tags.scan = dice_.up_to(Scan::TopFieldFirst);
        if (is_smooth_ && traits_of(target_.format).depth != 8) target_.format = Format::Rgba;
        options_.chroma = dice_.up_to(Filter::Linear);  // the default would depend on which reads are optimised away
        options_.dithers = dice_.one_in(8);
        if (dice_.one_in(10)) options_.alpha = dice_.up_to(Alpha::Opaque);
    }

    bool is_smooth() const { return is_smooth_; }

    std::string describe(bool is_alone) {
        const Shape& input = inputs_[0].shape();
        std::string text = fmt::format("{}x{} {} to {}x{} {}", input.width, input.height, name_of(input.format),
                                       target_.width, target_.height, name_of(target_.format));
        for (const RandomLink& link : is_alone ? links_ : std::vector<RandomLink>()) text += "\n" + link.text;
        if (!is_alone) return text;
        const std::unique_ptr<Stream> stream = stream_for(passes::Level::Precise, 0);
        return text + stream->plan(target_, options_, jit::interpreter()).list_graph();
    }

    /// All frames, each followed by whether it lost transparency. Any but the reference is cut up in a new way.
    std::vector<uint8_t> run(Way way) {
        RunOptions options = options_;
        uint32_t strip_rows = 0;
        if (way.level != passes::Level::None) {
            strip_rows = dice_.below(10);
            if (!dice_.one_in(3)) options.scheduler = any_scheduler();
        }
        const std::unique_ptr<Stream> stream = stream_for(way.level, strip_rows);
        const GuardedImage output(target_, GuardedImage::AtEnd);
        std::vector<uint8_t> frames;
        for (size_t n = 0; n < inputs_.size(); ++n) {
            stream->arguments().set_input(inputs_[n].view());
            if (n + 1 < inputs_.size()) stream->arguments().set_next_input(inputs_[n + 1].view());
            stream->set_time(static_cast<int64_t>(n), static_cast<double>(n));
            for (size_t link = 0; link < links_.size() && n > 0; ++link)
                if (is_written(link)) set(*stream, link, n == 1 ? "shift" : "gain", n == 1 ? "3" : "1.25");
            bool has_lost = false;
            if (watches_alpha_) options.lost_transparency = &has_lost;
            stream->run(output.view(), options, *way.backend);
            for (const std::byte byte : output.bytes()) frames.push_back(static_cast<uint8_t>(byte));
            frames.push_back(has_lost ? 1 : 0);
        }
        return frames;
    }

    /// Whether the graph says that the output is opaque, though it is not.
    bool hides_transparency() {
        const std::unique_ptr<Stream> stream = stream_for(passes::Level::Fast, 0);
        Picture output(target_.width, target_.height);
        if (!stream->is_opaque(output.view().shape, options_)) return false;
        for (size_t n = 0; n < 3; ++n) {
            stream->arguments().set_input(inputs_[n % inputs_.size()].view());
            stream->set_time(static_cast<int64_t>(n), static_cast<double>(n));
            stream->run(output.view(), options_, jit::interpreter());
            if (std::ranges::any_of(output.pixels, [](const Pixel& pixel) { return pixel[3] < 0.99F; })) return true;
        }
        return false;
    }

    /// NaN and numbers that overflow are outside what `is_opaque` promises.
    bool may_meet_nan() const {
        const auto takes_root = [](const RandomLink& link) { return link.text.find("sqrt(c)") != std::string::npos; };
        return std::ranges::any_of(links_, takes_root) || traits_of(inputs_[0].shape().format).is_float ||
               traits_of(other_.shape().format).is_float;
    }

private:
    Shape any_shape() {
        const Forms usual{"rgba", "rgb24", "gray", "yuv420p", "yuv420p", "yuv422p10le", "nv12", "yuv444p"};
        Format format = dice_.one_in(4) ? dice_.one_of(all_formats()) : format_named(dice_.one_of(usual)).value();
        if (is_smooth_ && traits_of(format).is_float) format = Format::Rgba;
        const auto side = [&](unsigned most) {
            return static_cast<int>(is_smooth_ ? 8 + dice_.below(most) / 8 * 8 : 1 + dice_.below(most));
        };
        const int width = side(dice_.one_in(10) ? 200 : 20);
        const int height = side(dice_.one_in(10) ? 130 : 40);
        Tags tags = any_tags(dice_);
        if (!is_smooth_ && dice_.one_in(6))
            tags.colours = {
                transfer_named(dice_.one_of(Forms{"srgb", "709", "linear", "pq", "hlg", "gamma28"})).value(),
                primaries_named(dice_.one_of(Forms{"709", "601", "smpte431", "2020"})).value()};
        return {width, height, format, tags};
    }

    Image any_picture(const Shape& shape) {
        Image picture(shape);
        fill(dice_, picture.bytes(), traits_of(shape.format).depth == 32);
        return picture;
    }

    /// Parts of any height, in any order, or several threads.
    Scheduler any_scheduler() {
        const int step = 1 + static_cast<int>(dice_.below(dice_.one_in(2) ? 3 : 30));
        if (dice_.one_in(4)) return race(2 + static_cast<int>(dice_.below(3)), step);
        return [step](int rows, const std::function<void(int, int)>& draw) {
            for (int end = rows; end > 0; end -= step) draw(std::max(end - step, 0), end);
        };
    }

    bool is_written(size_t link) const { return links_[link].options.name == CompileOptions().name; }

    static void set(Stream& stream, size_t link, std::string_view name, std::string_view value) {
        stream.arguments().set(fmt::format("{}.{}", link + 1, name), value);
    }

    std::unique_ptr<Stream> stream_for(passes::Level level, uint32_t strip_rows) {
        std::shared_ptr<const Compiled>& compiled = compiled_[static_cast<size_t>(level)];
        if (!compiled) {
            std::vector<std::shared_ptr<const Effect>> effects;
            for (const RandomLink& link : links_)
                effects.push_back(std::make_shared<Effect>(link.text, link.options, level));
            compiled = std::make_shared<Compiled>(effects);
        }
        auto stream = std::make_unique<Stream>(compiled, strip_rows);
        stream->arguments().set_input(inputs_[0].view());
        for (size_t n = 0; n < links_.size(); ++n) {
            for (const auto& [name, value] : links_[n].parameters) set(*stream, n, name, value);
            if (!is_written(n)) continue;
            stream->arguments().set_texture(fmt::format("{}.other", n + 1), other_.view());
            stream->arguments().set_texture(fmt::format("{}.volume", n + 1), volume_.view());
            stream->arguments().set_texture(fmt::format("{}.cube", n + 1), cube_.view());
        }
        return stream;
    }

    Dice dice_;
    bool is_smooth_ = dice_.one_in(3);
    bool watches_alpha_ = dice_.one_in(8);
    std::vector<RandomLink> links_;
    std::vector<Image> inputs_;
    Image other_;
    Image volume_;
    Image cube_;
    Shape target_;
    RunOptions options_{.threads = 1};
    std::array<std::shared_ptr<const Compiled>, 3> compiled_;  ///< by level
};

void compare_graphs(GraphTrial& trial, uint32_t seed, Way way) {
    INFO(way.backend_name);
    const std::vector<uint8_t> reference = trial.run({});
    add_digest("graph", seed, trial.describe(true), std::as_bytes(std::span(reference)));
    way.level = passes::Level::Precise;
    CHECK(difference(trial.run(way), reference, "precise byte", std::equal_to{}) == no_difference);

    if (!trial.may_meet_nan()) CHECK(!trial.hides_transparency());

    way.level = passes::Level::Fast;
    const auto is_near = [](int a, int b) { return std::abs(a - b) <= 1; };
    if (trial.is_smooth()) {
        CHECK(difference(trial.run(way), reference, "fast byte", is_near) == no_difference);
    } else {
        CHECK(difference(trial.run(way), trial.run(way.interpreted()), "fast byte", std::equal_to{}) == no_difference);
    }
}

void compare_graphs(uint32_t count, std::span<const Way> ways) {
    for (uint32_t seed = settings().first_seed; seed < settings().first_seed + count; ++seed) {
        GraphTrial trial(seed);
        INFO("seed " << seed << ", " << trial.describe(settings().programs == 1));
        CHECK_NOTHROW(compare_graphs(trial, seed, ways[seed % ways.size()]));
    }
}

}  // namespace

TEST_CASE("random graphs give what their stages give one by one", "[graphs]") {
    compare_graphs(settings().programs, every_backend(passes::Level::Precise));
}

TEST_CASE("random graphs give the same on OpenCL", "[opencl][generated]") {
    constexpr uint32_t fewer = 100;  // a driver takes long to build all their kernels
    if (const std::optional<Way> way = opencl_way(passes::Level::Precise))
        compare_graphs((settings().programs + fewer - 1) / fewer, {&*way, 1});
}

}  // namespace shd::test
