#pragma once

#include <nlohmann/json.hpp>

#include "shd/shd.hpp"

namespace shd::command {

using Json = nlohmann::ordered_json;

/// With no more digits than a float needs. Null if it is not finite.
Json number_json(double number);

/// The host, parameters, textures and passes.
Json to_json(const Reflection& shader);

}  // namespace shd::command
