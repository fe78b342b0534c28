// What every input needs: the user's word on its tags, a guess at the rest, and turning upright.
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
    Input(std::unique_ptr<Source> file, const std::string& path, const InputOptions& options) : file_(std::move(file)) {
        stream = file_->stream;
        if (options.rate) {
            stream.rate = *options.rate;
            stream.tick = stream.rate.inverse();
            has_own_clock_ = true;
            if (!stream.container.empty())
                tell("warning", "--rate changes the speed of the pictures, and not that of any sound");
        }
        Tags& tags = stream.shape.tags;
        const bool guesses = !options.matrix && !stream.says_matrix;
        tags.matrix = guesses ? usual_matrix(stream.shape) : options.matrix.value_or(tags.matrix);
        stream.says_matrix = !guesses;
        if (options.range) tags.range = options.range;
        tags.siting = options.siting.value_or(tags.siting);
        tags.scan = options.scan.value_or(tags.scan);
        if (guesses && !stream.unknown_matrix.empty())
            tell("warning", "the matrix of {} is {}, which is not supported; --matrix picks the nearest", path,
                 stream.unknown_matrix);
        else if (guesses && traits_of(stream.shape.format).model == Traits::Yuv)
            tell("note", "{} does not say its colours, so by its size they are taken as --matrix {} --range {}",
                 path == "-" ? "the input" : path, tags.matrix == Matrix::Bt709 ? 709 : 601,
                 stream.shape.range() == Range::Full ? "full" : "limited");
        if (stream.turn == upright) return;
        turner_ = take(compile(turning_shader, {.defines = {{"TURN", fmt::to_string(fmt::join(stream.turn, ", "))}}}));
        bindings_.emplace(*turner_);
    }

    void seek(int64_t first) override { file_->seek(first); }

    bool read(Frame& frame) override {
        Frame& stored = turner_ ? stored_ : frame;
        if (!file_->read(stored)) return false;
        stored.view.shape.tags = stream.shape.tags;
        frame.number = stored.number;
        frame.time = has_own_clock_ ? stored.number : stored.time;
        frame.duration = has_own_clock_ ? 1 : stored.duration;
        if (!turner_) return true;
        take(bindings_->set_input(stored.view));
        if (const Shape shape = take(turner_->output_shape(*bindings_)); shape != frame.pixels.shape())
            frame.pixels = Image(shape);
        take(turner_->run(*bindings_, frame.pixels.view(), {.threads = 1}));
        frame.view = frame.pixels.view();
        return true;
    }

private:
    std::unique_ptr<Source> file_;
    bool has_own_clock_ = false;
    std::optional<Shader> turner_;
    std::optional<Bindings> bindings_;
    Frame stored_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::string& path, const InputOptions& options) {
    return std::make_unique<Input>(open_file(path, options), path, options);
}

std::unique_ptr<Source> open_source_in_memory(std::string_view picture_file, const std::string& name) {
    return std::make_unique<Input>(open_picture(picture_file, name), name, InputOptions{});
}

}  // namespace shd::media
