// The part of `Instance` that runs a shader once for each plane.
#include "instance.h"

namespace shd {

bool Instance::works_by_plane(const Shape& output) {
    if (effect_->contract.space != Space::Planes || is_one_plane_ || !input()) return false;
    const Shape& source = input()->shape;
    if (source.plane_count() == 1 && !coding_of(source).is_yuv) return false;
    supply_uniforms(output, output);
    // A shader that only moves pixels needs no planes, and takes them only where they need no conversion.
    return !effect_->orientation || (has_plain_planes(source.format) && source.format == output.format &&
                                     coding_of(source) == coding_of(output) && only_moves_samples(output));
}

void Instance::convert(size_t n, const ImageView& from, const MutableImageView& to, const Task& task) {
    if (!converters_[n]) {
        const CompileOptions options{.space = Space::Yuv, .is_snippet = true};
        converters_[n] = std::make_unique<Instance>(std::make_shared<Effect>("pixel", options, effect_->level));
    }
    converters_[n]->set_input(from);
    converters_[n]->perform(to, task);
}

void Instance::perform_by_plane(const MutableImageView& output, const Task& task) {
    const auto room_for = [&](size_t n, const Shape& shape) {
        converted_[n].reshape(shape, device_);
        return converted_[n].view();
    };
    ImageView source = *input();
    if (!has_plain_planes(source.shape.format)) {
        Shape planar = source.shape;
        planar.format = format_with(traits_of(planar.format)).value();
        convert(0, source, room_for(0, planar), task);
        source = converted_[0].view();
    }
    const bool fits = source.shape.format == output.shape.format && coding_of(source.shape) == coding_of(output.shape);
    const MutableImageView target =
        fits ? output : room_for(1, {output.shape.width, output.shape.height, source.shape.format, source.shape.tags});

    for (int plane = 0; plane < source.shape.plane_count(); ++plane) {
        if (std::ssize(by_plane_) == plane) by_plane_.push_back(std::make_unique<Instance>(effect_));
        Instance& part = *by_plane_[plane];
        part.is_one_plane_ = true;
        part.words_ = words_;
        part.is_set_ = is_set_;
        part.set_time(now_.frame, now_.seconds);
        for (uint32_t n = 0; n < textures_.size(); ++n) {
            const std::optional<ImageView> picture = n == effect_->input ? source : textures_[n].picture;
            if (picture)
                part.set_picture(n,
                                 picture->shape.format == source.shape.format ? plane_alone(*picture, plane) : picture);
        }
        part.perform(plane_alone(target, plane), task);
    }
    if (!fits) convert(1, target, output, task);
}

}  // namespace shd
