#include "random/pictures.h"

#include <atomic>
#include <cstring>
#include <thread>

namespace shd::test {

Tags any_tags(Dice& dice) {
    return {dice.up_to(Matrix::Bt2020), dice.up_to(Range::Full), dice.up_to(Siting::Bottom),
            dice.up_to(Scan::TopFieldFirst)};
}

void fill(Dice& dice, std::span<std::byte> plane, bool holds_floats) {
    using Float = std::numeric_limits<float>;
    constexpr std::array strange{Float::quiet_NaN(), Float::infinity(), -Float::infinity(), -0.0F, 1e-40F, 3e38F};
    for (size_t at = 0; at < plane.size(); at += sizeof(float)) {
        uint32_t word = dice.below(size_t{1} << 32);
        if (holds_floats && !dice.one_in(16))
            word =
                std::bit_cast<uint32_t>(dice.one_in(16) ? dice.one_of(strange) : static_cast<float>(word % 1000) / 999);
        std::memcpy(&plane[at], &word, std::min(sizeof word, plane.size() - at));
    }
}

Scheduler race(int threads, int step) {
    return [=](int rows, const std::function<void(int, int)>& draw) {
        std::atomic next = 0;
        const auto work = [&] {
            for (int first = 0; (first = next.fetch_add(step)) < rows; std::this_thread::yield())
                draw(first, std::min(first + step, rows));
        };
        std::vector<std::jthread> others;
        for (int n = 1; n < threads; ++n) others.emplace_back(work);
        work();
    };
}

}  // namespace shd::test
