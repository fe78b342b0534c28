#include "large_stack.h"

#include <pthread.h>

#include <future>
#include <system_error>

#include "ir/limits.h"

namespace shd {

void run_on_large_stack(const std::function<void()>& work) {
    constexpr size_t bytes_per_level = 16384;  // enough under AddressSanitizer; only those used are ever paged in
    using Task = std::packaged_task<void()>;
    Task task(work);
    const auto start = [](void* own) -> void* { return (*static_cast<Task*>(own))(), nullptr; };

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, limits::depth * bytes_per_level);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, start, &task);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "no thread for a deeply nested shader");
    pthread_join(thread, nullptr);
    task.get_future().get();
}

}  // namespace shd
