// What a host's process may be like: a small stack, secrets on its disk, children.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "embedding/support.h"

namespace shd::test {
namespace {

void on_small_stack(std::function<void()> work) {
#ifdef __SANITIZE_ADDRESS__
    constexpr size_t bytes = size_t{8} << 20;  // its frames are many times larger
#else
    constexpr size_t bytes = size_t{512} << 10;
#endif
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread{};
    const auto start = [](void* own) -> void* { return (*static_cast<std::function<void()>*>(own))(), nullptr; };
    REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

}  // namespace

TEST_CASE("nesting of every depth works on a thread with a small stack") {
    for (int depth = 1; depth <= 257; depth += depth < 70 ? 1 : 17) {
        const std::string source = "int f(int x) { " + repeated("if (x > 0) ", depth / 2) +
                                   "x = " + repeated("1 + 1 * max(0, ", depth) + "x" + repeated(")", depth) +
                                   "; return x; }";
        Result<std::vector<double>> result;
        on_small_stack([&] {
            const Result<Script> script = compile_script(source);
            const Result<Function> function = script ? script->find("f") : script.error();
            if (!function) return void(result = function.error());
            Bindings bindings(*function);
            result = function->call(bindings, {1});
        });
        if (depth <= 256) CHECK(take(result)[0] == depth + 1);
        else CHECK_THAT(complaint(result), Contains("limit of 256"));
    }
}

TEST_CASE("so do includes, macros and a condition at their limits together, and the callback stays on that thread") {
    const std::string innermost = "#define M(a) a\n#if " + repeated("M(", 250) + repeated("(", 250) + "1" +
                                  repeated(")", 500) + "\nfloat4 main() : COLOR { return 1; }\n#endif";
    int depth = 0;
    bool changed_thread = false;
    std::string problem = "not compiled";
    on_small_stack([&] {
        const auto include = [&, own = pthread_self()](std::string_view, std::string_view) {
            changed_thread |= pthread_self() != own;
            return Source{"next", ++depth < 256 ? "#include \"next\"" : innermost};
        };
        problem = complaint(compile("#include \"next\"", {.include = include}));
    });
    CHECK(problem.empty());
    CHECK((depth == 256 && !changed_thread));
}

TEST_CASE("without a callback, a script reads no file") {
    const std::string path = std::filesystem::temp_directory_path() / ("shd-secret-" + std::to_string(getpid()));
    std::ofstream(path) << "#error the secret\n";
    for (const std::string& name : {path, std::filesystem::relative(path).string()}) {
        const std::string source = "#include \"" + name + "\"\n";
        CHECK_THAT(complaint(compile(source, {.name = path + ".fx"})), Contains("cannot find"));
        CHECK_THAT(complaint(compile_script(source)), Contains("cannot find"));
    }
    const Shader shader =
        take(compile("Texture2D a, b = \"" + path + "\"; float4 main() : COLOR { return b[int2(0, 0)]; }"));
    Bindings bindings(shader);
    CHECK(shader.reflection().textures.at(0).default_file == path);
    CHECK_THAT(complaint(shader.run(bindings, Image({1, 1}).view())), Contains("has not been set"));
    std::filesystem::remove(path);
}

TEST_CASE("a child of a fork runs what its parent compiled, compiles, and exits") {
    const Image input = random_picture({400, 300});
    const Shader shader = take(compile_library("sharpen"));
    for (int n = 0; n < 20; ++n) {
        const Image wanted = filtered(shader, input.view(), input.shape());  // so our threads are still astir
        std::fflush(nullptr);
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            const bool agrees = same(filtered(shader, input.view(), input.shape()), wanted) &&
                                same(filtered(snippet("pixel"), input.view(), input.shape()), input);
            std::exit(agrees ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        REQUIRE(status == 0);
    }
}

}  // namespace shd::test
