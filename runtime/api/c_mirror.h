#pragma once

#include "shd/shd.h"
#include "shd/shd.hpp"

namespace shd::c {

/// Describes C++ values in C structs, which it owns. They point into the values, so those must outlive it.
class Mirror {
public:
    shd_diagnostic of(const Diagnostic& diagnostic);
    shd_reflection of(const Reflection& reflection);
    shd_signature of(const Signature& signature);
    shd_library_shader of(const LibraryShader& shader);

    /// Ends with null.
    template <class Values> auto list(const Values& values) {
        using Item = decltype(of(*values.begin()));
        auto& items = keep<std::vector<Item>>();
        auto& pointers = keep<std::vector<const Item*>>();
        for (const auto& value : values) items.push_back(of(value));
        for (const Item& item : items) pointers.push_back(&item);
        pointers.push_back(nullptr);
        return pointers.data();
    }

private:
    shd_choice of(const Parameter::Choice& choice);
    shd_parameter of(const Parameter& parameter);
    shd_texture of(const Texture& texture);
    shd_pass of(const Pass& pass);
    shd_value of(const Signature::Value& value);

    template <class T> T& keep() { return *static_cast<T*>(kept_.emplace_back(std::make_shared<T>()).get()); }

    std::vector<std::shared_ptr<void>> kept_;
    size_t parameter_count_ = 0;
};

}  // namespace shd::c
