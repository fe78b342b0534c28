#pragma once

#include "shd/shd.hpp"

namespace shd::command {

/// A frame where the back end works on it: on its device, or else in host memory.
class Resident {
public:
    explicit Resident(const RunOptions& options) : options_(&options) {}

    bool is_on_device() const { return options_->backend == Backend::OpenCl; }
    MutableImageView view() { return is_on_device() ? on_device_.view() : on_host_.view(); }
    const Shape& shape() const { return is_on_device() ? on_device_.shape() : on_host_.shape(); }

    MutableImageView reshape(const Shape& shape);
    /// The picture where the back end wants it, which for the CPU is where it is.
    ImageView receive(const ImageView& picture);
    /// While `use` runs, `image` holds the pixels: the CPU's on loan, or a copy of the device's.
    void lend(Image& image, const std::function<void()>& use);

private:
    const RunOptions* options_;
    Image on_host_;
    DeviceImage on_device_;
};

}  // namespace shd::command
