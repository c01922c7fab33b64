#include "stacks/thread_parts.h"

#include <string.h>

#include "base/chance.h"
#include "platform/lock.h"

enum { LONG_LIST = 8 };

static thread_part *take_out(thread_part **link) {
    thread_part *part = *link;
    *link = part->next;
    return part;
}

static void release(part_pool *pool, thread_part *part) {
    arena_free(pool->memory, part, sizeof *part);
    pool->count--;
}

static thread_part **find(thread_part **link, int os_id, const char *name) {
    while (*link && ((*link)->os_id != os_id || (!os_id && strcmp((*link)->name, name) != 0))) {
        link = &(*link)->next;
    }
    return link;
}

void thread_parts_add(part_pool *pool, thread_part **parts, const thread_facts *thread,
                      double amount, double count) {
    assert(lock_is_held(LOCK_SAMPLER));
    thread_part **link = find(parts, thread->os_id, thread->name);
    thread_part *part = *link ? take_out(link) : NULL;
    if (!part && pool->count < MAX_THREAD_PARTS && arena_has_room(pool->memory)) {
        part = arena_allocate(pool->memory, sizeof *part);
        pool->count += part != NULL;
    }
    if (part) {
        *part = (thread_part){*parts, max(0, part->amount + amount), max(0, part->count + count),
                              thread->os_id, ""};
        memcpy(part->name, thread->name, sizeof part->name);
        *parts = part;
    }
}

void thread_parts_fold(part_pool *pool, thread_part **parts) {
    assert(lock_is_held(LOCK_SAMPLER));
    size_t place = 0;
    for (thread_part **link = parts; *link; place++) {
        thread_part *part = *link;
        bool is_gone = place >= LONG_LIST && part->os_id && !os_thread_exists(part->os_id);
        thread_part *namesake = is_gone ? *find(parts, 0, part->name) : NULL;
        if (namesake) {
            namesake->amount += part->amount;
            namesake->count += part->count;
            release(pool, take_out(link));
        } else {
            part->os_id = is_gone ? 0 : part->os_id;
            link = &part->next;
        }
    }
}

void thread_parts_free(part_pool *pool, thread_part **parts) {
    while (*parts) {
        release(pool, take_out(parts));
    }
}
