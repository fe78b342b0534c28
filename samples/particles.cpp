// Calls a script's functions: one on a number, and one on each struct of an array.
#include <iostream>
#include <shd/shd.hpp>

constexpr const char* source = R"(
    struct Particle { float height, speed; int bounces; };
    float gravity = 10;

    float time_to_fall(float height) { return sqrt(2 * height / gravity); }

    void advance(inout Particle p, float seconds) {
        p.height += (p.speed - gravity * seconds / 2) * seconds;
        p.speed -= gravity * seconds;
        if (p.height < 0) {
            p.height = 0;
            p.speed *= -0.8;
            ++p.bounces;
        }
    }
)";

struct Particle {
    float height = 0;
    float speed = 0;
    int32_t bounces = 0;
};

template <class T> T or_exit(shd::Result<T> result) {
    if (result) return std::move(*result);
    std::cerr << result.error().message << '\n';
    std::exit(1);
}

int main() {
    const shd::Script script = or_exit(shd::compile_script(source));

    const shd::Function time_to_fall = or_exit(script.find("time_to_fall"));
    shd::Bindings falling(time_to_fall);
    std::cout << "20 m takes " << or_exit(time_to_fall.call(falling, {20}))[0] << " s\n";

    std::vector<Particle> particles(10'000);
    for (size_t n = 0; n < particles.size(); ++n) particles[n].height = static_cast<float>(n + 1);
    const shd::Function advance = or_exit(script.find("advance"));
    shd::Bindings advancing(advance);
    for (int step = 0; step < 8; ++step) or_exit(advance.map(advancing, {particles, 0.25F}, {particles}));
    std::cout << "after 2 s, the lowest has bounced " << particles.front().bounces << " times and the highest is at "
              << particles.back().height << " m\n";
}
