#pragma once

#include "media/streams.h"

/// Numbered pictures, named by a path with %d or %04d in it.
namespace shd::media {

bool is_sequence(const std::string& path);
/// Those of a sequence that exist, or else the path itself.
std::vector<std::string> files_named(const std::string& path);

/// Runs from the lowest number that exists to the highest. A gap is an error.
std::unique_ptr<Source> open_sequence(const std::string& path);
std::unique_ptr<Sink> create_sequence(const SinkRequest& request);

}  // namespace shd::media
