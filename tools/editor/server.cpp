#include "editor/server.h"

#include <fmt/ranges.h>
#include <httplib.h>
#include <sys/random.h>

#include "media/failure.h"

namespace shd::editor {
namespace {

constexpr const char* loopback = "127.0.0.1";

std::string secret_folder() {
    std::array<uint8_t, 16> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0)
        throw media::Failure("cannot make a token: {}", std::strerror(errno));
    return fmt::format("/{:02x}/", fmt::join(bytes, ""));
}

/// The time that it takes says nothing of the secret.
bool lies_in(std::string_view path, std::string_view secret) {
    if (path.size() < secret.size()) return false;
    int differences = 0;
    for (size_t n = 0; n < secret.size(); ++n) differences |= path[n] ^ secret[n];
    return differences == 0;
}

Reply refusal(int status, std::string reason) { return {"text/plain; charset=utf-8", std::move(reason), {}, status}; }

/// A foreign Host is a page whose name has been pointed at loopback. The port may differ, as through a tunnel.
bool is_from_own_page(const httplib::Request& request) {
    const std::string host = request.get_header_value("Host");
    const std::string name = host.substr(0, host.rfind(':'));
    return (name == loopback || name == "localhost") && request.get_header_value_count("Host") == 1 &&
           (!request.has_header("Origin") || request.get_header_value("Origin") == "http://" + host);
}

/// cpp-httplib bounds neither a body that is chunked, compressed or of unknown length, nor a range.
std::optional<Reply> check_size(const httplib::Request& request) {
    for (const char* header : {"Transfer-Encoding", "Content-Encoding", "Range"})
        if (request.has_header(header)) return refusal(400, fmt::format("{} is not supported", header));
    if (request.method != "GET" && !request.has_header("Content-Length")) return refusal(411, "the length is missing");
    if (std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10) > largest_upload)
        return refusal(413, fmt::format("the limit on uploads is {} MiB", largest_upload >> 20));
    return std::nullopt;
}

/// A provider's bytes go as they are. A body would be compressed, which takes far longer than loopback does.
void send(Reply reply, httplib::Response& response) {
    response.status = reply.status;
    const auto kept = std::make_shared<const Reply>(std::move(reply));
    std::vector<std::span<const std::byte>> parts{std::as_bytes(std::span(kept->text))};
    size_t size = kept->text.size();
    for (const auto& picture : kept->pictures) size += parts.emplace_back(picture->bytes()).size();
    if (size == 0) return;
    response.set_content_provider(size, kept->type, [kept, parts](size_t, size_t, httplib::DataSink& sink) {
        return std::all_of(parts.begin(), parts.end(), [&](std::span<const std::byte> part) {
            return sink.write(reinterpret_cast<const char*>(part.data()), part.size());
        });
    });
}

httplib::Server::Handler adapt(const Server::Handler& handler) {
    return [handler](const httplib::Request& request, httplib::Response& response) {
        try {
            send(handler({request.body, {request.params.begin(), request.params.end()}}), response);
        } catch (const Error& error) {
            send(refusal(error.cause == Error::Cause::Cancelled ? 410 : 422, error.message), response);
        } catch (const Json::exception& mistake) {
            send(refusal(400, mistake.what()), response);
        } catch (const std::exception& failure) {
            send(refusal(422, failure.what()), response);
        }
    };
}

}  // namespace

Reply Reply::of(const Json& json) {
    return {"application/json", json.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Server::Server(int port)
    : http_(std::make_unique<httplib::Server>()), token_(secret_folder()), ticket_(secret_folder()) {
    // A browser keeps up to six connections open, and each holds a thread.
    http_->new_task_queue = [] { return new httplib::ThreadPool(24); };
    http_->set_tcp_nodelay(true).set_keep_alive_max_count(SIZE_MAX);
    // The default, SO_REUSEPORT, would let two editors share one port.
    http_->set_socket_options([](int socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_->set_default_headers({{"Content-Security-Policy",
                                 "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"Referrer-Policy", "same-origin"},
                                {"Cache-Control", "no-store"}});
    http_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
        const bool is_own = is_from_own_page(request);
        const std::optional<Reply> refused = !is_own ? refusal(403, "the editor answers only its own page")
                                             : !lies_in(request.path, token_)
                                                 ? refusal(403, "open the whole address that shdc edit printed")
                                                 : check_size(request);
        if (!refused) return httplib::Server::HandlerResponse::Unhandled;
        if (is_own && lies_in(request.path, ticket_) && !is_ticket_used_.exchange(true)) {
            response.set_redirect(token_);
        } else {
            response.status = refused->status;
            response.set_content(refused->text, refused->type);  // a provider would trust the request's range
        }
        return httplib::Server::HandlerResponse::Handled;
    });

    const int bound = port == 0 ? http_->bind_to_any_port(loopback) : http_->bind_to_port(loopback, port) ? port : -1;
    if (bound < 0) throw media::Failure("cannot listen on port {}: {}", port, std::strerror(errno));
    origin_ = fmt::format("http://{}:{}", loopback, bound);
}

Server::~Server() = default;

void Server::get(const std::string& path, const Handler& handler) { http_->Get(token_ + path, adapt(handler)); }
void Server::post(const std::string& path, const Handler& handler) { http_->Post(token_ + path, adapt(handler)); }

void Server::listen() {
    if (!http_->listen_after_bind()) throw media::Failure("cannot accept connections: {}", std::strerror(errno));
}

}  // namespace shd::editor
