#include "shdc/output.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "media/pictures.h"

namespace shd::command {

using media::Frame;

Output::Output(const Request& request, const Chain& chain, const media::Stream& stream, const Frame& first,
               const Shape& natural, int fields)
    : request_(request),
      fields_(fields),
      wish_{.options = request.out,
            .natural = as_requested(first, natural),
            .source = stream,
            .first = label_of(first, as_requested(first, natural).tags.colours),
            .losses = {request.input, request.out.path}} {
    wish_.options.pipe_is_headerless = request.in.size.has_value();
    wish_.options.ends_early = request.end_frame && !(stream.frames && request.end_frame >= stream.frames);
    const std::optional<ImageView> picture = request.input ? std::optional(first.view) : std::nullopt;
    wish_.needs_alpha = needs_alpha(chain, picture);
    if (fields > 1) {
        wish_.fields = fields;
        media::Stream& own = wish_.source;
        own.rate = own.rate.denominator % 2 == 0 ? media::Ratio{own.rate.numerator, own.rate.denominator / 2}
                                                 : media::Ratio{2 * own.rate.numerator, own.rate.denominator};
        own.tick.denominator *= 2;
        if (own.frames) *own.frames *= 2;
    }
    sink_ = media::open_sink(wish_);

    if (stream.kind == media::Stream::Pages && stream.frames == 1 && !request.end_frame &&
        media::is_video_file(request.out))
        media::tell("note", "a still gives one frame; --time :5 makes a clip of five seconds");
    if (!sink_->holds_extras) losses_.cannot_hold(kept(stream.extras));
    awaits_transparency_ = !traits_of(sink_->shape.format).has_alpha ||
                           (!sink_->holds_alpha && !chain.is_opaque(picture, stream.frames == 1));
    warn_of_tags(first, chain);
}

Shape Output::as_requested(const Frame& input, Shape natural) const {
    if (traits_of(input.view.shape.format).model != Traits::Yuv && !input.description.says_matrix)
        natural.tags.matrix =
            natural.tags.colours.primaries == Primaries::Bt2020 ? Matrix::Bt2020 : media::usual_matrix(natural);
    const Format format = natural.format;  // the sink chooses that
    natural = requested_shape(request_, natural);
    natural.format = format;
    // Few programs heed the pixel aspect of a picture, so there a new size is meant as a new shape.
    if (media::has_square_pixels(input.view.shape) &&
        (input.description.stored || media::is_picture_file(request_.out)))
        natural.tags.pixel_aspect = {1, 1};
    natural.tags.pixel_aspect = request_.out_aspect.value_or(natural.tags.pixel_aspect);
    return natural;
}

std::vector<media::Extra> Output::kept(std::vector<media::Extra> extras) const {
    if (request_.out.strips) std::erase_if(extras, std::mem_fn(&media::Extra::is_metadata));
    return extras;
}

/// What described the input's colours does not hold for others.
void Output::retag(media::Description& description, const ColourSpace& before, const ColourSpace& after) const {
    media::Metadata& metadata = description.metadata;
    if (before.transfer == after.transfer && before.primaries == after.primaries) return;
    if (!metadata.profile.empty() && before.primaries == Primaries::Unspecified)
        media::tell("warning", "the input's ICC profile is not read, so its colours are converted as if they were "
                               "sRGB's; --transfer and --primaries say what they are");
    if (before.transfer == Transfer::Unspecified && request_.input && !description.stored)
        media::tell("note", "{} does not say its transfer, so it is taken as SDR; --transfer says otherwise",
                    *request_.input);
    metadata.profile.clear();
    std::erase_if(metadata.native, [](const media::NativeRecord& record) {
        return record.type == media::NativeRecord::Png && record.affects_picture;  // gamma and chromaticities
    });
    metadata.say(after);
    if (before.transfer == after.transfer) return;
    metadata.display.reset();
    metadata.light_levels.reset();
    const std::string extension = media::extension_of(request_.out.path);
    if (extension != ".exr" && extension != ".hdr") return;
    metadata.transfer = media::Metadata::unspecified;
    if (after.transfer != Transfer::Linear)
        media::tell("warning",
                    "a {} file is read as linear light, which this is not; --out-transfer linear converts it",
                    extension);
}

bool Output::dithers(const Frame& input) const {
    const int depth = input.description.stored.value_or(traits_of(input.view.shape.format)).depth;
    const bool is_video = wish_.source.kind != media::Stream::Pages && !media::is_picture_file(request_.out);
    return request_.dithers.value_or(is_video && traits_of(sink_->shape.format).depth < depth);
}

Frame Output::label_of(const Frame& input, const ColourSpace& colours, int field) const {
    Frame label{.view = {},
                .description = input.description,
                .number = input.number * fields_ + field,
                .time = input.time * fields_ + input.duration * field,
                .duration = input.duration};
    retag(label.description, input.view.shape.tags.colours, colours);
    if (field > 0) label.description.extras.clear();  // captions must not come twice
    label.description.extras = kept(label.description.extras);
    label.description.unread = kept(label.description.unread);
    if (request_.out.strips) label.description.metadata = label.description.metadata.stripped();
    return label;
}

bool Output::needs_alpha(const Chain& chain, const std::optional<ImageView>& picture) const {
    const media::Stream& stream = wish_.source;
    if (media::always_holds_alpha(wish_.options)) return false;
    if (!chain.is_opaque(picture, !stream.has_alpha)) return true;
    if (stream.kind != media::Stream::Sequence) return false;

    // A sequence may fade out. To look at all its files would double the time that it takes.
    constexpr int64_t looks = 8;
    const std::unique_ptr<media::Source> files = media::open_source(*request_.input, request_.in);
    const int64_t last = std::min(*stream.frames, request_.end_frame.value_or(INT64_MAX)) - 1;
    const int64_t step = (last - request_.first_frame) / looks + 1;
    Frame frame;
    for (int64_t number = last; number > request_.first_frame; number -= step) {
        files->seek(number);
        if (!files->read(frame) || !media::shows_through(frame.view)) continue;
        return !chain.is_opaque(frame.view, false);
    }
    return false;
}

void Output::warn_of_tags(const Frame& first, const Chain& chain) const {
    const Shape& shape = sink_->shape;
    const std::string& name = losses_.output();
    if (shape.tags.scan != Scan::Progressive && request_.input && shape.height != first.view.shape.height &&
        chain.mixes_fields())
        media::tell(
            "warning",
            "the input is interlaced, and a change of height mixes its fields; use resize, or deinterlace it first");
    if ((request_.out_matrix && request_.out_matrix != shape.tags.matrix) ||
        (request_.out_range && request_.out_range != shape.range() && traits_of(shape.format).model != Traits::Rgb))
        media::tell("warning", "{} cannot say that matrix or range, so it has the ones that players assume", name);
    const bool changes_guess =
        shape.tags.matrix != media::usual_matrix(shape) && !request_.out_matrix && !request_.in.matrix;
    if (traits_of(shape.format).model == Traits::Yuv && !sink_->says_matrix && changes_guess)
        media::tell("note",
                    "{} cannot say its matrix, which is not the usual one for its size; --out-matrix converts it",
                    name);
}

/// A video says these once, for all its frames.
void Output::warn_of_changes(const Frame& label, const Shape& natural) const {
    const media::Metadata& now = label.description.metadata;
    const media::Metadata& before = wish_.first.description.metadata;
    if (natural.tags.scan != wish_.natural.tags.scan) losses_.cannot_hold("the change of field order in the input");
    if (natural.tags.pixel_aspect != wish_.natural.tags.pixel_aspect)
        losses_.cannot_hold("the change of pixel aspect in the input");
    if (now.profile != before.profile || ((now.has_unusual_colours() || before.has_unusual_colours()) &&
                                          (now.primaries != before.primaries || now.transfer != before.transfer)))
        losses_.cannot_hold("the change of colour space in the input");
}

Shape Output::shape_for(const Frame& input, const Shape& natural) {
    const Shape wanted = as_requested(input, natural);
    Shape shape = sink_->shape_for(wanted);
    shape.tags.colours = wanted.tags.colours;
    if (shape.width != natural.width || shape.height != natural.height)
        throw media::Failure("frame {} comes out as {}x{}, but the first is {}x{}; --size makes them the same",
                             input.number, natural.width, natural.height, shape.width, shape.height);

    const Frame label = label_of(input, wanted.tags.colours);
    const media::Description& description = label.description;
    losses_.leave_out(description.unread);
    losses_.cannot_hold(sink_->capacity.excess(description.metadata, wanted.tags));
    if (!sink_->holds_extras) losses_.cannot_hold(description.extras);
    if (!sink_->describes_each_frame) warn_of_changes(label, wanted);
    const media::Stream& stream = wish_.source;
    const double frames_due = stream.rate.times(1) * stream.tick.times(label.time - wish_.first.time);
    if (sink_->has_fixed_rate && std::fabs(frames_due - static_cast<double>(label.number - wish_.first.number)) > 0.9)
        media::tell("warning", "the input's rate varies, which {} cannot hold, so the frames get even spacing",
                    losses_.output());
    return shape;
}

void Output::write(const Frame& frame, bool has_lost_transparency) {
    // Some sinks take alpha and then drop it, which the run cannot know.
    if (awaits_transparency_ && (has_lost_transparency || media::shows_through(frame.view))) {
        media::tell("warning", "{} has no place for alpha, so the transparency{} is lost", losses_.output(),
                    frame.number == wish_.first.number ? "" : fmt::format(" from frame {} on", frame.number));
        awaits_transparency_ = false;
    }
    sink_->write(frame);
}

}  // namespace shd::command
