#include "shdc/selection.h"

#include <cmath>
#include <utility>

#include "media/failure.h"

namespace shd::command {
namespace {

using media::Frame;

/// Containers round times, often to milliseconds.
constexpr double rounding_of_times = 0.0005;

}  // namespace

Selection::Selection(Request& request, bool has_margins) : request_(request), margin_(has_margins ? 1 : 0) {
    if (request.input) {
        source_ = media::open_source(*request.input, request.in);
        stream = source_->stream;
    } else {
        stream.rate = request.in.rate.value_or(stream.rate);
        stream.tick = stream.rate.inverse();
    }
    if (request.time) request.first_frame = frame_at(request.time->first);
    if (request.time && std::isfinite(request.time->second)) request.end_frame = frame_at(request.time->second);
    next_ = request.first_frame;

    const bool is_still = stream.kind == media::Stream::Pages && stream.frames == 1;
    if (source_ && is_still && request.end_frame.value_or(request.first_frame + 1) > 1) {
        source_->read(still_.emplace());
        source_.reset();
        if (request.end_frame > request.first_frame + 1) stream.kind = media::Stream::Video;
    }
    if (!source_) {
        request.end_frame = request.end_frame.value_or(request.first_frame + 1);
        if (still_) stream.frames = stream.kind == media::Stream::Video ? *request.end_frame : 1;
    } else if (request.time) {
        find_time(request.time->first);
    } else {
        source_->seek(std::max<int64_t>(next_ - margin_, 0));
    }
}

int64_t Selection::frame_at(double seconds) const {
    return std::max<int64_t>(std::llround(std::ceil(stream.rate.times(1) * (seconds - rounding_of_times))), 0);
}

bool Selection::has_reached(const Frame& frame, double seconds) const {
    return stream.tick.times(frame.time) >= seconds - rounding_of_times;
}

/// Where the rate varies, the guess may be too late, and then the search starts from the beginning.
void Selection::find_time(double seconds) {
    const int64_t guess = std::max<int64_t>(next_ - 1, 0);
    source_->seek(guess);
    Frame frame;
    bool is_there = source_->read(frame);
    if (guess > 0 && !stream.container.empty() && (!is_there || has_reached(frame, seconds))) {
        source_ = media::open_source(*request_.input, request_.in);
        is_there = source_->read(frame);
    }
    while (is_there && !has_reached(frame, seconds)) {
        read_early_.clear();
        if (margin_ > 0) read_early_.push_back(std::exchange(frame, {}));
        is_there = source_->read(frame);
    }
    if (!is_there) throw media::Failure("{} ends before {} seconds", *request_.input, seconds);
    if (request_.end_frame) *request_.end_frame += frame.number - next_;
    request_.first_frame = next_ = frame.number;
    read_early_.push_back(std::move(frame));
}

std::optional<int64_t> Selection::count() const {
    const std::optional<int64_t>& asked = request_.end_frame;
    const std::optional<int64_t> known = source_ ? stream.frames : std::nullopt;
    const std::optional<int64_t> end = asked && known ? std::min(asked, known) : std::max(asked, known);
    return end ? std::optional(*end - request_.first_frame) : std::nullopt;
}

std::optional<double> Selection::duration() const {
    if (const std::optional<double> own = source_ ? source_->measure() : std::nullopt) return own;
    return request_.end_frame ? std::optional(stream.rate.inverse().times(*request_.end_frame)) : std::nullopt;
}

bool Selection::includes(const Frame& frame) const {
    if (!source_) return true;
    return frame.number >= request_.first_frame &&
           (request_.time ? !has_reached(frame, request_.time->second)
                          : frame.number < request_.end_frame.value_or(INT64_MAX));
}

bool Selection::read(Frame& frame) {
    const bool goes_by_time = source_ && request_.time;
    has_ended_ |= !goes_by_time && request_.end_frame == next_ - (source_ ? margin_ : 0);
    if (has_ended_) return false;
    if (!read_early_.empty()) {
        read_early_.front().room = std::move(frame.room);
        frame = std::move(read_early_.front());
        read_early_.pop_front();
    } else if (source_) {
        do has_ended_ = !source_->read(frame);
        while (!has_ended_ && frame.number < request_.first_frame - margin_);
        if (has_ended_) return false;
    } else {
        frame.number = frame.time = next_;
        if (still_) std::tie(frame.view, frame.description) = std::tie(still_->view, still_->description);
    }
    next_ = frame.number + 1;
    has_ended_ = frame.number >= request_.first_frame && !includes(frame);
    return !has_ended_ || margin_ > 0;
}

}  // namespace shd::command
