#pragma once

#include <string>

/// The text in files, which seldom say their encoding.
namespace shd::media {

bool is_ascii(std::string_view text);
/// What is not UTF-8 already is taken as Latin-1.
std::string as_utf8(std::string_view text);

}  // namespace shd::media
