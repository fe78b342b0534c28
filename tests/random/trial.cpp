#include "random/trial.h"

#include <atomic>
#include <cstring>
#include <fstream>
#include <thread>

#include "instance.h"
#include "support/settings.h"

namespace shd::test {
namespace {

/// Threads take `step` rows at a time, in whatever order they come.
Scheduler race(int threads, int step) {
    return [=](int rows, const std::function<void(int, int)>& draw) {
        std::atomic next = 0;
        const auto work = [&] {
            for (int first = 0; (first = next.fetch_add(step)) < rows; std::this_thread::yield())
                draw(first, std::min(first + step, rows));
        };
        std::vector<std::jthread> others;
        for (int n = 1; n < threads; ++n) others.emplace_back(work);
        work();
    };
}

}  // namespace

Trial::Trial(uint32_t seed) : dice_(seed) {
    if (std::ifstream file{settings().shader_file}) std::getline(file, shader_.text, '\0');
    compilation_.host = Host::Native;
    options_.chroma = dice_.up_to(Filter::Linear);  // the default would depend on which reads are optimised away
    if (shader_.is_continuous) return;
    if (dice_.one_in(24)) compilation_.host = Host::Wpf;  // which clamps and premultiplies
    if (dice_.one_in(10)) compilation_.space = dice_.up_to(Space::Planes);
    if (dice_.one_in(10)) options_.alpha = dice_.up_to(Alpha::Opaque);
    if (dice_.one_in(20)) options_.filter = dice_.up_to(Filter::Linear);
    if (dice_.one_in(20)) options_.address = dice_.up_to(Address::Border);
}

std::string Trial::describe() const {
    const Shape& input = input_[0].view().shape;
    return fmt::format("{}x{} {} to {}x{} {}", input.width, input.height, name_of(input.format), target_.width,
                       target_.height, name_of(target_.format));
}

Shape Trial::any_shape(int width, int height) {
    Format format = dice_.one_in(4) ? Format::Gray : is_tidy_ || dice_.one_in(2) ? Format::Rgba : Format::RgbaF32;
    if (dice_.one_in(12)) format = Format::Gray16;
    if (dice_.one_in(is_tidy_ ? 4 : 2)) format = dice_.one_of(all_formats());
    if (shader_.is_continuous && dice_.one_in(3)) format = Format::Rgba;
    return {width, height, format,
            Tags{dice_.up_to(Matrix::Bt2020), dice_.up_to(Range::Full), dice_.up_to(Siting::Bottom),
                 dice_.up_to(Scan::TopFieldFirst)}};
}

Shape Trial::any_target() {
    if (is_large_) return any_shape(512, 80);
    const unsigned width = is_tidy_ ? 16 * (2 + dice_.below(8)) : 1 + dice_.below(dice_.one_in(30) ? 300 : 70);
    const unsigned height = 1 + dice_.below(dice_.one_in(shader_.is_small ? 3 : 30) ? 40 : 7);
    return any_shape(static_cast<int>(width), static_cast<int>(height));
}

Shape Trial::any_input_shape() {
    Shape shape = is_tidy_ ? target_ : any_shape(target_.width, target_.height);
    if (shader_.is_continuous) {
        if (traits_of(shape.format).is_float) shape.format = Format::Rgba;
    } else if (dice_.one_in(is_tidy_ ? 2 : 3)) {
        std::swap(shape.width, shape.height);
    } else if (!is_tidy_ && dice_.one_in(3)) {
        shape.width = 1 + static_cast<int>(dice_.below(150));
        shape.height = 1 + static_cast<int>(dice_.below(9));
    }
    return shape;
}

Trial::Picture Trial::any_picture(const Shape& shape) {
    const bool has_columns = shape.format == Format::Sand128;
    const size_t padding = is_tidy_ || dice_.one_in(2) ? 0 : dice_.below(9) * (has_columns ? 2 : 1);
    const bool is_upside_down = !has_columns && dice_.one_in(5);
    Picture picture{{{shape, GuardedImage::AtStart, padding, is_upside_down},
                     {shape, GuardedImage::AtEnd, padding, is_upside_down}}};
    for (size_t n = 0; n < picture[0].planes().size(); ++n) {
        const std::span<std::byte> plane = picture[0].planes()[n];
        fill(plane, traits_of(shape.format).depth == 32);
        std::copy(plane.begin(), plane.end(), picture[1].planes()[n].begin());
    }
    return picture;
}

/// Most floats are from 0 to 1, and the rest are anything.
void Trial::fill(std::span<std::byte> plane, bool holds_floats) {
    using Float = std::numeric_limits<float>;
    constexpr std::array strange{Float::quiet_NaN(), Float::infinity(), -Float::infinity(), -0.0F, 1e-40F, 3e38F};
    for (size_t at = 0; at < plane.size(); at += sizeof(float)) {
        uint32_t word = dice_.below(size_t{1} << 32);
        if (holds_floats && !dice_.one_in(16))
            word = std::bit_cast<uint32_t>(dice_.one_in(16) ? dice_.one_of(strange)
                                                            : static_cast<float>(word % 1000) / 999);
        std::memcpy(&plane[at], &word, std::min(sizeof word, plane.size() - at));
    }
}

std::unique_ptr<Instance> Trial::instance_for(Way way, GuardedImage::Edge edge) {
    std::shared_ptr<const Effect>& effect = effects_[static_cast<size_t>(way.level)];
    if (!effect) effect = std::make_shared<Effect>(shader_.text, compilation_, way.level);
    auto instance = std::make_unique<Instance>(effect);
    instance->set_input(input_[edge].view());
    instance->set_texture("codes", input_[edge].view());
    instance->set_texture("other", other_[edge].view());
    return instance;
}

void Trial::draw_frames(Way way, GuardedImage::Edge edge, const MutableImageView& output, const RunOptions& options) {
    const ir::FloatMode mode;
    const std::unique_ptr<Instance> instance = instance_for(way, edge);
    instance->run(output, options, way.engine);
    if (!has_second_frame_) return;
    for (const auto& [name, value] : {std::pair("gain", 1.5), {"count", 2}, {"flag", 0}})
        instance->set_uniform(instance->uniform_named(name), {&value, 1});
    instance->run(output, options, way.engine);
}

std::vector<std::byte> Trial::run(Way way, GuardedImage::Edge edge, int threads) {
    RunOptions options = options_;
    options.threads = threads;
    if (threads > 1 && !is_large_) options.scheduler = race(threads, 1 + target_.height / 5);
    for (const std::span<std::byte> plane : output_[edge].planes())
        std::fill(plane.begin(), plane.end(), std::byte{0xA5});
    draw_frames(way, edge, output_[edge].view(), options);
    return output_[edge].bytes();
}

Image Trial::draw(Way way, Format format) {
    Image output({target_.width, target_.height, format, target_.tags});
    draw_frames(way, GuardedImage::AtEnd, output.view(), options_);
    return output;
}

std::string Trial::listing(Way way) {
    return instance_for(way, GuardedImage::AtEnd)->list_code(target_, options_, way.engine);
}

}  // namespace shd::test
