#pragma once

#include <deque>

#include "shdc/request.h"

namespace shd::command {

/// The frames that a request asks for. With no input they have numbers and no pixels, and a still is repeated.
class Selection {
public:
    /// Gives the request the numbers of the frames that its times stand for. With `has_margins`, it also reads the
    /// frame before them and the one after.
    Selection(Request& request, bool has_margins);

    std::optional<int64_t> count() const;
    /// Of the whole input, so that a part has the pixels of a whole run. If that is not known, it is where this ends.
    std::optional<double> duration() const;

    bool read(media::Frame& frame);
    /// Otherwise it is a margin.
    bool includes(const media::Frame& frame) const;

    media::Stream stream;

private:
    int64_t frame_at(double seconds) const;
    bool has_reached(const media::Frame& frame, double seconds) const;
    void find_time(double seconds);

    Request& request_;
    std::unique_ptr<media::Source> source_;  ///< none if the frames are made up
    std::optional<media::Frame> still_;
    std::deque<media::Frame> read_early_;
    int64_t margin_;
    int64_t next_ = 0;
    bool has_ended_ = false;
};

}  // namespace shd::command
