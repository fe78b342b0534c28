#pragma once

#include "media/ffmpeg/av.h"

/// What rides with a video's frames, or with its track, besides pixels and tags.
namespace shd::media::av {

void read_side_data(const AVStream& track, Description& description);
/// Adds a frame's own. Codecs repeat the HDR data only now and then, so `description` should hold the frame before's.
void read_side_data(const AVFrame& frame, Description& description);
/// Hides the margins that the track asks to hide.
void crop(const AVStream& track, AVFrame& frame);

/// Of the track's side data, what no `Description` holds.
std::vector<Extra> track_extras(const AVStream& track);
/// Those, or all for a track whose packets are copied.
void copy_side_data(const AVStream& from, AVStream& to, bool is_filtered);

void write_side_data(const Metadata& metadata, AVStream& track);
/// Gives what the encoder cannot take.
std::vector<Extra> write_side_data(const Description& description, const AVCodecContext& encoder, AVFrame& frame);
/// What makes this encoder write side data, in pairs of an option and its value.
std::vector<std::pair<std::string, std::string>> side_data_options(const AVCodec& codec, const Metadata& metadata);

}  // namespace shd::media::av
