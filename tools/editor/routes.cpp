#include "editor/routes.h"

namespace shd::editor {
namespace {

/// Lets a page's newest preview stop whatever that page asked for earlier.
class Turns {
public:
    std::stop_token current(const std::string& page) {
        const std::scoped_lock lock(mutex_);
        return pages_[page].second.get_token();
    }

    /// Requests travel on several connections, so they may arrive out of order.
    std::stop_token next(const std::string& page, int64_t serial) {
        const std::scoped_lock lock(mutex_);
        auto& [newest, source] = pages_[page];
        std::stop_source fresh;
        (serial < newest ? fresh : source).request_stop();
        if (serial >= newest) pages_[page] = {serial, fresh};
        return fresh.get_token();
    }

private:
    std::mutex mutex_;
    std::map<std::string, std::pair<int64_t, std::stop_source>> pages_;
};

/// The studio, for one request at a time.
class Booking {
public:
    explicit Booking(Studio& studio) : studio_(studio) {}

    template <class Action> Reply with(const std::stop_token& stop, Action action) {
        const std::scoped_lock lock(mutex_);
        if (stop.stop_requested()) throw Error{Error::Cause::Cancelled, "there is a newer preview"};
        return action(studio_);
    }

    Turns turns;

private:
    Studio& studio_;
    std::mutex mutex_;
};

Scene scene_of(const Json& ask) {
    const Json& json = ask.at("scene");
    Scene scene{json.at("text"), json.at("values"), json.at("frame")};
    if (scene.frame < 0 || scene.frame > INT32_MAX) throw media::Misuse("there is no frame {}", scene.frame);
    return scene;
}

Json describe_start(const command::Request& request, const Document& document) {
    const command::Script& script = document.script();
    Json start{{"name", script.name},
               {"path", document.path()},
               {"text", script.text},
               {"is_snippet", script.options.is_snippet},
               {"options", request.fixed_options},
               {"values", Json::array()},
               {"edited", document.edited()},
               {"largest_upload", largest_upload}};
    if (request.compile.precise) start["options"].push_back("--precise");
    for (const auto& [name, value] : document.values()) start["values"].push_back(Json::array({name, value}));
    for (size_t n = 0; n < document.scripts().size(); ++n) {
        const command::Script& link = document.scripts()[n];
        start["links"].push_back({{"prefix", document.prefixes()[n]},
                                  {"is_snippet", link.options.is_snippet},
                                  {"text", link.options.is_snippet ? link.text : link.options.name}});
    }
    for (const LibraryShader& shader : library())
        start["library"].push_back({{"name", shader.name}, {"summary", shader.summary}, {"text", shader.source}});
    return start;
}

void add_file_routes(Server& server, Document& document) {
    server.get("revisions", [&](const Message&) {
        return Reply::of({{"file", document.read().revision}, {"includes", document.includes_revision()}});
    });
    // A line of JSON, and then the bytes, which need not be text.
    server.get("file", [&](const Message&) {
        const Document::Contents file = document.read();
        return Reply{"application/octet-stream",
                     Reply::of({{"revision", file.revision}}).text + "\n" + file.bytes.value_or("")};
    });
    server.post("file", [&](const Message& message) {
        const std::optional<std::string> revision = document.save(message.body, message.query.at("revision"));
        return Reply::of({{"revision", revision ? Json(*revision) : Json()}});
    });
}

/// A line of JSON, the output if there is one, and the input unless the page has it.
Reply preview(Studio& studio, const Json& ask, const std::stop_token& stop) {
    const Scene scene = scene_of(ask);
    const Studio::Preview preview = studio.preview(scene, stop);
    Reply reply{"application/octet-stream", Reply::of(preview.facts).text + "\n"};
    if (preview.output) reply.pictures.push_back(preview.output);
    if (preview.facts["input"]["key"] != ask.at("input_key"))
        reply.pictures.push_back(std::make_shared<Image>(studio.input(scene.frame)));
    return reply;
}

Reply listing(Studio& studio, const Json& ask, const std::stop_token& /*stop*/) {
    const std::map<std::string, Stage> stages{
        {"vector", Stage::VectorOptimised}, {"scalar", Stage::ScalarOptimised}, {"asm", Stage::Assembly}};
    return Reply::of(studio.listing(scene_of(ask), stages.at(ask.at("stage"))));
}

Reply probe(Studio& studio, const Json& ask, const std::stop_token& stop) {
    return Reply::of(studio.probe(scene_of(ask), ask.at("input"), ask.at("output"), stop));
}

}  // namespace

void add_routes(Server& server, const command::Request& request, Document& document, Studio& studio) {
    server.get("start", [&](const Message&) { return Reply::of(describe_start(request, document)); });
    add_file_routes(server, document);

    const auto booking = std::make_shared<Booking>(studio);
    for (const auto& route : {std::pair("preview", &preview), {"listing", &listing}, {"probe", &probe}})
        server.post(route.first, [booking, answer = route.second](const Message& message) {
            const Json ask = Json::parse(message.body);
            const std::stop_token stop = answer == &preview ? booking->turns.next(ask.at("page"), ask.at("serial"))
                                                            : booking->turns.current(ask.at("page"));
            return booking->with(stop, [&](Studio& own) { return answer(own, ask, stop); });
        });
    server.post("export", [booking](const Message& message) {
        const Scene scene = scene_of(Json::parse(message.body));
        return booking->with({}, [&](Studio& own) { return Reply{"image/png", own.png(scene)}; });
    });
    server.post("picture", [booking](const Message& message) {
        const std::string& name = message.query.at("name");
        Clip picture(name, media::open_source_in_memory(std::string(message.body), name));
        return booking->with({}, [&](Studio& own) {
            own.set_picture(message.query.at("texture"), std::move(picture));
            return Reply::of(name);
        });
    });
}

}  // namespace shd::editor
