#pragma once

#include <string>

namespace shd::media {

/// A profile is valid only for its own model, gray or RGB. This gives one for the model asked, in which grays look as
/// they did, or nothing if the profile is of another kind.
std::string profile_for_model(const std::string& profile, bool is_gray);

}  // namespace shd::media
