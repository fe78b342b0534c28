#pragma once

#include <random>
#include <string_view>
#include <vector>

namespace shd::test {

using Forms = std::vector<std::string_view>;

/// The same throws for a seed on every machine, which the standard's distributions do not promise.
class Dice {
public:
    explicit Dice(uint32_t seed) : random_(seed) {}

    unsigned below(size_t count) { return static_cast<unsigned>(random_() % count); }
    bool one_in(unsigned count) { return below(count) == 0; }
    template <class List> typename List::value_type one_of(const List& list) { return list[below(list.size())]; }
    template <class Enum> Enum up_to(Enum last) { return static_cast<Enum>(below(static_cast<size_t>(last) + 1)); }

private:
    std::mt19937 random_;
};

}  // namespace shd::test
