#pragma once

#include "shd/shd.hpp"
#include "syntax/builtin_types.h"

/// Between what users type, numbers, and the words of the uniform block.
namespace shd {

double to_number(uint32_t word, syntax::Base base);
/// Integers wrap.
uint32_t to_word(double number, syntax::Base base);
/// Floats may round, but integers must be exact.
bool can_hold(syntax::Base base, double number);

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split_at_commas(std::string_view text);
std::optional<std::vector<double>> parse_numbers(std::string_view text);
/// #RRGGBB or #RRGGBBAA.
std::optional<std::vector<double>> parse_colour(std::string_view text);

/// Both throw if the value does not suit the parameter.
std::vector<double> parse_value(const Parameter& parameter, std::string_view text);
void check_value(const Parameter& parameter, syntax::Base base, std::span<const double> values);

}  // namespace shd
