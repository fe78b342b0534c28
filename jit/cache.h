#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace shd::jit {

/// Keeps the few most recently used values, for any number of threads. A value that is dropped lives
/// on for those who hold it.
template <class Key, class Value> class Cache {
public:
    /// `make` returns a shared pointer. Other threads wait for it, since they probably want the same.
    template <class Make> std::shared_ptr<const Value> find_or_make(const Key& key, Make make) const {
        const std::lock_guard lock(mutex_);
        auto found =
            std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.first == key; });
        if (found == entries_.end()) {
            Entry entry(key, make());
            if (entries_.size() == capacity) entries_.pop_back();
            found = entries_.insert(entries_.end(), std::move(entry));
        }
        std::rotate(entries_.begin(), found, found + 1);
        return entries_.front().second;
    }

private:
    using Entry = std::pair<Key, std::shared_ptr<const Value>>;
    static constexpr size_t capacity = 8;

    mutable std::mutex mutex_;
    mutable std::vector<Entry> entries_;
};

}  // namespace shd::jit
