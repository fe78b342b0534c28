// Draws a frame for each line of input, with the latest version of a shader file that compiles.
#include <fstream>
#include <iostream>
#include <shd/shd.hpp>

struct Live {
    shd::Shader shader;
    shd::Bindings bindings{shader};
};

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): each result is tested before `*`
    if (argc != 2) {
        std::cerr << "usage: hot_reload SHADER\n";
        return 2;
    }
    std::string tried;
    std::optional<Live> live;
    shd::Image frame({64, 64});
    for (std::string line; std::getline(std::cin, line);) {
        std::ifstream file(argv[1], std::ios::binary);
        if (const std::string text{std::istreambuf_iterator<char>(file), {}}; text != tried) {
            tried = text;
            if (const shd::Result<shd::Shader> shader = shd::compile(text, {.name = argv[1]})) live = Live{*shader};
            else
                for (const shd::Diagnostic& diagnostic : shader.error().diagnostics) std::cerr << diagnostic.text;
        }
        if (live) {
            // Whoever edits the shader can write one that is far too slow.
            const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
            const shd::Result<> done = live->shader.run(live->bindings, frame.view(), {.deadline = deadline});
            if (!done) std::cerr << done.error().message << '\n';
        }
        std::cout << "red is " << std::to_integer<int>(frame.bytes()[0]) << std::endl;
    }
}
