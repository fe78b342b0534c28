#pragma once

#include "shd/shd.hpp"

namespace shd::command {

/// A frame where the back end works on it: on its device, or else in host memory.
class Resident {
public:
    explicit Resident(const RunOptions& options) : options_(&options) {}

    bool is_on_device() const { return options_->backend == Backend::OpenCl; }
    MutableImageView view() { return is_on_device() ? on_device_.view() : ordinary_.view(); }
    const Shape& shape() const { return is_on_device() ? on_device_.shape() : ordinary_.shape(); }

    MutableImageView reshape(const Shape& shape);
    /// Host memory from which a frame reaches the back end soonest: for a device, it is pinned.
    MutableImageView on_host(const Shape& shape);
    /// The picture where the back end wants it, which for the CPU is where it is.
    ImageView receive(const ImageView& picture);
    /// Its pixels in host memory.
    ImageView deliver();

private:
    const RunOptions* options_;
    Image ordinary_;
    DeviceImage pinned_;
    DeviceImage on_device_;
};

}  // namespace shd::command
