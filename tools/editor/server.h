#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>

#include "shdc/describe.h"

namespace httplib {
class Server;
}

namespace shd::editor {

using command::Json;

constexpr size_t largest_upload = size_t{64} << 20;

/// A body in parts, so that pictures are sent from where they lie.
struct Reply {
    std::string type;
    std::string text;
    std::vector<std::shared_ptr<const Image>> pictures{};
    int status = 200;

    static Reply of(const Json& json);
};

struct Message {
    std::string_view body;
    std::map<std::string, std::string> query;
};

/// HTTP on loopback, for whoever knows its address: the paths lie under a random token.
class Server {
public:
    using Handler = std::function<Reply(const Message&)>;

    explicit Server(int port);
    ~Server();

    /// What a handler throws goes to the page as a message.
    void get(const std::string& path, const Handler& handler);
    void post(const std::string& path, const Handler& handler);

    std::string address() const { return origin_ + token_; }
    /// Leads to `address`, once. It is for a browser's command line, which other users can read.
    std::string invitation() const { return origin_ + ticket_; }

    void listen();

private:
    std::unique_ptr<httplib::Server> http_;
    std::string origin_;
    std::string token_;
    std::string ticket_;
    std::atomic<bool> is_ticket_used_ = false;
};

}  // namespace shd::editor
