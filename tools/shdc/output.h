#pragma once

#include "shdc/chain.h"

namespace shd::command {

/// The file that a run writes. It tells the user of all that the input has and that does not get there.
class Output {
public:
    /// `picture` is the first frame's, where the back end reads it. There is none without an input.
    Output(const Request& request, Chain& chain, const media::Stream& stream, const media::Frame& first,
           const std::optional<ImageView>& picture);

    /// What the chain is to draw for a frame of the input, of which it would by itself make `natural`.
    Shape shape_for(const media::Frame& input, const Shape& natural);
    /// The frame without its pixels, and without what `--strip` drops.
    media::Frame label_of(const media::Frame& input) const;

    void write(const media::Frame& frame) { sink_->write(frame); }
    void finish() { publish(sink_->finish()); }

private:
    Shape as_requested(const media::Frame& input, Shape natural) const;
    std::vector<media::Extra> kept(std::vector<media::Extra> extras) const;
    bool needs_alpha(Chain& chain, const std::optional<ImageView>& picture) const;
    void warn_of_tags(const media::Frame& first) const;
    void warn_of_changes(const media::Frame& input, const Shape& natural) const;

    const Request& request_;
    media::SinkRequest wish_;
    const media::Losses& losses_ = wish_.losses;
    std::unique_ptr<media::Sink> sink_;
    bool awaits_transparency_ = false;  ///< in pictures that have had none so far, and whose output has no alpha
};

}  // namespace shd::command
