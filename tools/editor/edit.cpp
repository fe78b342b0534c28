#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "editor/routes.h"

namespace shd::editor {
namespace {

/// In a session of its own, so that Ctrl-C ends the editor and not the browser.
void open_browser(std::string address) {
    std::string program = "xdg-open";
    const std::array<char*, 3> arguments{program.data(), address.data(), nullptr};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    pid_t child = 0;
    const int error = posix_spawnp(&child, program.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (int status = 0; error != 0 || waitpid(child, &status, 0) < 0 || status != 0)
        media::tell("note", "xdg-open found no browser, so open that address yourself");
}

}  // namespace
}  // namespace shd::editor

void shd_editor_module(const shd::command::Request& request) {
    using namespace shd::editor;
    if (request.input && (request.input == "-" || std::filesystem::is_other(*request.input)))
        throw shd::media::Misuse("the editor reads its input more than once, so it needs a file");
    Document document(request);
    Pictures pictures(document, Clip::from_file(request.input.value_or(page_folder() / "balloons.png"), request.in));
    Server server(request.port);
    add_page(server);
    add_routes(server, request, document, pictures);

    fmt::print("{}\n", server.address());
    std::fflush(stdout);
    shd::media::tell("note", "the editor is at that address until Ctrl-C");
    if (request.opens_browser) std::thread(open_browser, server.invitation()).detach();
    server.listen();
}
