#include "shdc/resident.h"

#include "shdc/scripts.h"

namespace shd::command {

MutableImageView Resident::reshape(const Shape& shape) {
    if (shape == this->shape()) return view();
    if (is_on_device()) on_device_ = take(DeviceImage::make(shape, options_->device));
    else on_host_ = Image(shape);
    return view();
}

ImageView Resident::receive(const ImageView& picture) {
    if (!is_on_device()) return picture;
    take(copy_pixels(picture, reshape(picture.shape), options_->threads));
    return view();
}

void Resident::lend(Image& image, const std::function<void()>& use) {
    if (is_on_device()) {
        if (image.shape() != shape()) image = Image(shape());
        take(copy_pixels(view(), image.view(), options_->threads));
        return use();
    }
    std::swap(image, on_host_);
    use();
    std::swap(image, on_host_);
}

}  // namespace shd::command
