#pragma once

#include "shd/shd.hpp"

namespace shd {

/// A source that can be compiled again when the caller's files are gone. It asks the caller for each include once.
class KeptSource {
public:
    KeptSource(std::string_view source, CompileOptions given);

    /// From now on it finds only what it has found before, and any number of threads may compile it.
    void seal();

    std::string text;
    CompileOptions options;

private:
    struct Includes;
    std::shared_ptr<Includes> includes_;
};

}  // namespace shd
