#pragma once

#include <algorithm>
#include <random>

#include "shd/shd.hpp"
#include "support/catch.h"
#include "support/take.h"

namespace shd::test {

inline std::vector<Backend> backends() {
    std::vector<Backend> all{Backend::Interpreter, Backend::Sse2, Backend::Avx2, Backend::Avx512, Backend::Neon};
    std::erase_if(all, [](Backend backend) { return !is_available(backend); });
    return all;
}

inline Shader snippet(std::string_view code) { return take(compile(code, {.is_snippet = true})); }

inline Image filtered(const Shader& shader, const ImageView& input, const Shape& shape,
                      const RunOptions& options = {}) {
    Bindings bindings(shader);
    take(bindings.set_input(input));
    Image output(shape);
    take(shader.run(bindings, output.view(), options));
    return output;
}

/// Every sample is one that the format can hold.
inline Image random_picture(const Shape& shape) {
    Image noise({shape.width, shape.height});
    std::minstd_rand random(shape.width);
    for (std::byte& byte : noise.bytes()) byte = static_cast<std::byte>(random() >> 8);
    return filtered(snippet("pixel"), noise.view(), shape, {.threads = 1});
}

inline bool same(const Image& a, const Image& b) {
    return std::equal(a.bytes().begin(), a.bytes().end(), b.bytes().begin(), b.bytes().end());
}

}  // namespace shd::test
