#include "random/trial.h"

#include <fstream>

#include "ir/float_mode.h"
#include "support/settings.h"

namespace shd::test {

Trial::Trial(uint32_t seed) : dice_(seed) {
    if (std::ifstream file{settings().shader_file}) std::getline(file, shader_.text, '\0');
    compilation_.host = Host::Native;
    options_.chroma = dice_.up_to(Filter::Linear);  // the default would depend on which reads are optimised away
    if (shader_.is_for_gray) compilation_.space = Space::Planes;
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
    const Shape shape{width, height, format, any_tags(dice_)};
    // Between two ranges, planes would be rounded twice.
    return shader_.is_for_gray ? Shape{width, height, Format::Gray} : shape;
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
        fill(dice_, plane, traits_of(shape.format).depth == 32);
        std::copy(plane.begin(), plane.end(), picture[1].planes()[n].begin());
    }
    return picture;
}

std::unique_ptr<Stream> Trial::stream_for(Way way, GuardedImage::Edge edge) {
    std::shared_ptr<const Compiled>& compiled = compiled_[static_cast<size_t>(way.level)];
    if (!compiled)
        compiled = std::make_shared<Compiled>(
            std::vector{std::make_shared<const Effect>(shader_.text, compilation_, way.level)});
    auto stream = std::make_unique<Stream>(compiled);
    stream->arguments().set_input(input_[edge].view());
    stream->arguments().set_texture("codes", input_[edge].view());
    stream->arguments().set_texture("other", other_[edge].view());
    return stream;
}

void Trial::draw_frames(Way way, GuardedImage::Edge edge, const MutableImageView& output, const RunOptions& options) {
    const ir::FloatMode mode;
    const std::unique_ptr<Stream> stream = stream_for(way, edge);
    stream->run(output, options, *way.backend);
    if (!has_second_frame_) return;
    for (const auto& [name, value] : {std::pair("gain", "1.5"), {"count", "2"}, {"flag", "false"}})
        stream->arguments().set(name, value);
    stream->run(output, options, *way.backend);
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
    return stream_for(way, GuardedImage::AtEnd)->plan(target_, options_, *way.backend).list_code();
}

}  // namespace shd::test
