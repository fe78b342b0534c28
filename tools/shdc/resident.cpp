#include "shdc/resident.h"

#include "shdc/scripts.h"

namespace shd::command {

MutableImageView Resident::reshape(const Shape& shape) {
    if (shape == this->shape()) return view();
    if (is_on_device()) on_device_ = take(DeviceImage::make(shape, options_->device));
    else ordinary_ = Image(shape);
    return view();
}

MutableImageView Resident::on_host(const Shape& shape) {
    if (!is_on_device()) return reshape(shape);
    if (shape != pinned_.shape())
        pinned_ = take(DeviceImage::make(shape, options_->device, DeviceImage::Place::Pinned));
    return pinned_.view();
}

ImageView Resident::receive(const ImageView& picture) {
    if (!is_on_device()) return picture;
    take(copy_pixels(picture, reshape(picture.shape), options_->threads));
    return view();
}

ImageView Resident::deliver() {
    const MutableImageView delivered = on_host(shape());
    if (is_on_device()) take(copy_pixels(view(), delivered));
    return delivered;
}

}  // namespace shd::command
