#pragma once

#include "semantics/module.h"
#include "shd/shd.hpp"

/// Between the functions of a module and those of the public API.
namespace shd {

/// Of a letter of `Signature::Value::kinds`.
syntax::Base base_of(char kind);

std::vector<Signature> publish(std::span<const semantics::Signature> all);

/// `name` may have the types of the parameters after it. Throws unless it means one function, which can be called.
const semantics::Signature& find_signature(std::string_view name, std::span<const semantics::Signature> all);

}  // namespace shd
