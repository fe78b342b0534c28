#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace shd::media {

/// A hidden file beside the one that it is to become. Unless it is published, it goes, also when a signal ends the
/// process.
class Draft {
public:
    /// Makes it empty, with the owner and permissions of the file that is there. Messages call that `name`.
    Draft(std::filesystem::path destination, std::string name);

    const std::string& path() const;

    /// Puts each in its place. No signal stops that half way.
    friend void publish(std::vector<Draft> drafts);

    struct Entry;

private:
    void flush() const;
    void take_place();
    void overwrite();

    std::unique_ptr<Entry, void (*)(Entry*)> entry_;
    std::filesystem::path destination_;
    std::string name_;
    bool replaces_file_ = false;
    bool has_right_owner_ = true;
};

void publish(std::vector<Draft> drafts);

}  // namespace shd::media
