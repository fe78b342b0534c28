// What every frame needs: the user's word on its tags, a guess at the rest, and turning upright.
#include <map>
#include <utility>

#include "media/cube.h"
#include "media/failure.h"
#include "media/pictures.h"
#include "shd/shd.hpp"

namespace shd::media {
namespace {

constexpr std::string_view turning_shader = R"(
    sampler stored = sampler_state { Filter = Point; };
    static const float2x2 turn = {TURN};
    float4 Turn(float2 uv : TEXCOORD) : COLOR { return tex2D(stored, mul(turn, uv - 0.5) + 0.5); }
    technique { pass < string space = "planes"; float2x2 orientation = turn; > { PixelShader = compile ps_3_0 Turn(); } })";

class Input : public Source {
public:
    Input(std::unique_ptr<Source> file, const std::string& path, const InputOptions& options)
        : file_(std::move(file)), name_(path == "-" ? "the input" : path), options_(options) {
        stream = file_->stream;
        if (!options.rate) return;
        stream.rate = *options.rate;
        stream.seconds.reset();
        stream.tick = stream.rate.inverse();
        if (!stream.container.empty())
            tell("warning", "--rate changes the speed of the pictures, and not that of any sound");
    }

    void seek(int64_t first) override { file_->seek(first); }

    std::optional<double> measure() const override { return options_.rate ? stream.duration() : file_->measure(); }

    bool read(Frame& frame) override {
        if (!file_->read(frame)) return false;
        if (options_.rate) {
            frame.time = frame.number;
            frame.duration = 1;
        }
        complete_tags(frame.view.shape, frame.description);
        complete_colours(frame.view.shape, frame.description);
        if (frame.description.turn != upright) turn_upright(frame);
        return true;
    }

private:
    void complete_tags(Shape& shape, Description& said) const {
        Tags& tags = shape.tags;
        const bool guesses = !options_.matrix && !said.says_matrix;
        tags.matrix = guesses ? (options_.colours.primaries == Primaries::Bt2020 ? Matrix::Bt2020 : usual_matrix(shape))
                              : options_.matrix.value_or(tags.matrix);
        said.says_matrix = !guesses;
        if (options_.range) tags.range = options_.range;
        tags.siting = options_.siting.value_or(tags.siting);
        tags.scan = options_.scan.value_or(tags.scan);
        if (guesses && !said.unknown_matrix.empty())
            tell("warning", "the matrix of {} is {}, which is not supported; --matrix picks the nearest", name_,
                 said.unknown_matrix);
        else if (guesses && tags.matrix != Matrix::Bt2020 && traits_of(shape.format).model == Traits::Yuv)
            tell("note", "{} does not say its colours, so by its size they are taken as --matrix {} --range {}", name_,
                 tags.matrix == Matrix::Bt709 ? 709 : 601, shape.range() == Range::Full ? "full" : "limited");
    }

    void complete_colours(Shape& shape, Description& said) const {
        Metadata& metadata = said.metadata;
        const Transfer own = metadata.colours().transfer;
        metadata.say(options_.colours);
        if (own != Transfer::Unspecified && own != metadata.colours().transfer) {
            metadata.display.reset();
            metadata.light_levels.reset();
        }
        ColourSpace& colours = shape.tags.colours = metadata.colours();
        if (colours.transfer == Transfer::Unspecified && said.stored && traits_of(shape.format).is_float)
            colours.transfer = Transfer::Linear;
    }

    void turn_upright(Frame& frame) {
        const Turn turn = std::exchange(frame.description.turn, upright);
        if (!turners_.contains(turn))
            turners_.emplace(
                turn, take(compile(turning_shader, {.defines = {{"TURN", fmt::to_string(fmt::join(turn, ", "))}}})));
        const Shader& turner = turners_.at(turn);
        Bindings bindings(turner);
        take(bindings.set_input(frame.view));
        if (const Shape shape = take(turner.output_shape(bindings)); shape != spare_.shape()) spare_ = Image(shape);
        take(turner.run(bindings, spare_.view(), {.threads = 1}));
        std::swap(frame.pixels, spare_);
        frame.view = frame.pixels.view();
    }

    std::unique_ptr<Source> file_;
    std::string name_;
    InputOptions options_;
    std::map<Turn, Shader> turners_;
    Image spare_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& path, const InputOptions& options) {
    return std::make_unique<Input>(open_file(path, options), path, options);
}

std::unique_ptr<Source> open_source_in_memory(std::string picture_file, const std::string& name) {
    return std::make_unique<Input>(extension_of(name) == ".cube" ? still(read_cube(picture_file, name))
                                                                 : open_picture(std::move(picture_file), name),
                                   name, InputOptions{});
}

}  // namespace shd::media
