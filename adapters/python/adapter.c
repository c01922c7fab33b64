#include "adapters/python/adapter.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "adapters/python/allocator.h"
#include "adapters/python/frames.h"
#include "adapters/python/free_lists.h"
#include "adapters/python/tracer.h"
#include "platform/libc.h"

const char *Py_GetVersion(void) __attribute__((weak));

typedef enum adapter_phase { UNSEEN, AWAITS_START, HOOKED, CANNOT_HOOK } adapter_phase;

static _Atomic adapter_phase phase;

static bool change_phase(adapter_phase from, adapter_phase to) {
    return phase == from && atomic_compare_exchange_strong(&phase, &from, to);
}

static void give_up(const char *obstacle) {
    phase = CANNOT_HOOK;
    tenure_heap_set_search_obstacle(python.heap, obstacle);
}

/* The modules are about to be emptied, so this is the last chance to see what they hold. A program
 * that embeds Python may start it again. */
static void note_finalization(void) {
    tenure_heap_ending(python.heap);
    python.modules = NULL;
    change_phase(HOOKED, AWAITS_START);
}

void python_poll(void) {
    if (phase != AWAITS_START || !python.main_interpreter() || python.is_finalizing() ||
        !change_phase(AWAITS_START, HOOKED)) {
        return;
    }
    int saved_errno = errno;
    const char *obstacle = hook_allocator();
    if (obstacle) {
        give_up(obstacle);
    } else {
        bypass_free_lists(note_finalization);
        set_python_tracer();
        tenure_heap_borrow_frames(NULL, python.heap);
    }
    errno = saved_errno;
}

static void find_python(void) {
    if (!tenure_records_python() || !change_phase(UNSEEN, CANNOT_HOOK)) {
        return;
    }
    int saved_errno = errno;
    tenure_heap_options options = TENURE_HEAP_OPTIONS_INIT;
    options.walk_stack = push_python_frames;
    if (!python.heap) {
        python.heap = tenure_heap_open("python", &options);
        pthread_atfork(NULL, NULL, draw_gap_anew);
    }
    const char *obstacle = find_interpreter();
    if (obstacle) {
        give_up(obstacle);
    } else {
        phase = AWAITS_START;
        python_poll();
    }
    errno = saved_errno;
}

bool python_is_present(void) {
    return Py_GetVersion != NULL;
}

void python_start(void) {
    if (python_is_present()) {
        find_python();
    }
}

void python_note_dlopen(const void *caller) {
    if (phase == UNSEEN && module_range_at(caller).start &&
        libc_exported_function(caller, "Py_GetVersion")) {
        find_python();
    }
}

void python_stop(void) {
    adapter_phase before = atomic_exchange(&phase, UNSEEN);
    if (before == HOOKED || before == AWAITS_START) {
        tenure_heap_borrow_frames(NULL, NULL);
        restore_free_lists();
        unhook_allocator();
        python.modules = NULL;
    }
}

void python_note_free(const void *block) {
    if (python.heap) {
        note_python_free(block);
    }
}
