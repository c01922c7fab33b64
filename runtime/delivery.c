#include "runtime/delivery.h"

#include <errno.h>
#include <stdatomic.h>

int deliver_to_sink(int file, size_t size) {
    void *bytes = os_map_file(file, size);
    os_close(file);
    if (!bytes) {
        return -ENOMEM;
    }
    const tenure_options *options = &recorder.settings.options;
    bool was_taken = options->sink(options->context, bytes, size);
    os_unmap(bytes, size);
    return was_taken ? 0 : -ECANCELED;
}

void announce_rotation(void) {
    if (!recorder.has_news || this_thread.activity != IN_HOST || !lock_try(&recorder.rotation)) {
        return;
    }
    bool is_new = atomic_exchange(&recorder.has_news, false);
    rotation_news news = recorder.news;
    lock_release(&recorder.rotation);
    if (is_new) {
        int saved_errno = errno;
        news.callback(news.context, &news.rotation);
        errno = saved_errno;
    }
}
