// Threads that keep 20 MB and leave as much for another to free.
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

namespace {

constexpr int pages_each = 5000, page_size = 1000;

struct shelf {
    char *kept[pages_each];
    void *passed_on[pages_each];
} shelves[4];

void *fill(void *argument) {
    auto *own = static_cast<shelf *>(argument);
    for (int i = 0; i < pages_each; i++) {
        own->kept[i] = new char[page_size]();
        own->passed_on[i] = std::calloc(1, page_size);
    }
    return nullptr;
}

} // namespace

int main() {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], nullptr, fill, &shelves[i]);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], nullptr);
        for (void *page : shelves[i].passed_on) {
            std::free(page);
        }
    }
    std::puts("done");
    return 3;
}
