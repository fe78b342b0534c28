#pragma once

#include <atomic>

#include "shdc/chain.h"

namespace shd::command {

/// The file that a run writes. It tells the user of all that the input has and that does not get there.
class Output {
public:
    /// The chain would by itself make `natural` of the first frame. It draws so many `fields` of each.
    Output(const Request& request, const Chain& chain, const media::Stream& stream, const media::Frame& first,
           const Shape& natural, int fields);

    /// What the chain is to draw for a frame of the input, of which it would by itself make `natural`.
    Shape shape_for(const media::Frame& input, const Shape& natural);
    /// The frame that is drawn, without its pixels, and without what `--strip` drops.
    media::Frame label_of(const media::Frame& input, const ColourSpace& colours, int field = 0) const;
    bool dithers(const media::Frame& input) const;

    /// Whether the output has no alpha, and a frame may yet be the first that has some.
    bool awaits_transparency() const { return awaits_transparency_; }
    /// `has_lost_transparency` is what the run that drew it has found.
    void write(const media::Frame& frame, bool has_lost_transparency);
    void finish() { publish(sink_->finish()); }

private:
    void retag(media::Description& description, const ColourSpace& before, const ColourSpace& after) const;
    Shape as_requested(const media::Frame& input, Shape natural) const;
    std::vector<media::Extra> kept(std::vector<media::Extra> extras) const;
    bool needs_alpha(const Chain& chain, const std::optional<ImageView>& picture) const;
    void warn_of_tags(const media::Frame& first, const Chain& chain) const;
    void warn_of_changes(const media::Frame& label, const Shape& natural) const;

    const Request& request_;
    int fields_;
    media::SinkRequest wish_;
    const media::Losses& losses_ = wish_.losses;
    std::unique_ptr<media::Sink> sink_;
    std::atomic<bool> awaits_transparency_ = false;
};

}  // namespace shd::command
