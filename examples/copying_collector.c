/* A small runtime with a copying collector, recorded with its own frames and types. The lines that
 * mention tenure are all that the recording takes.
 *
 *     cc -O2 copying_collector.c $(pkg-config --cflags --libs tenure)
 *     TENURE_OPTIONS=directory=recording,interval=64k,rotate=0.1s,paths ./a.out
 *     tenure report recording
 *
 * Usage: copying_collector [REQUESTS [unrecorded]] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tenure.h>
#include <tenure_paths.h>

enum { SPACE_SIZE = 96 << 20, CACHE_SLOTS = 8000, SWEEP_WORKERS = 2 };

typedef struct object {
    struct object *forwarded; /* its new place, once it has been copied */
    struct object *next;
    const char *type;
    size_t size; /* with the bytes that follow */
} object;

typedef struct call_frame {
    const char *function;
    int line;
    const struct call_frame *caller;
} call_frame;

typedef struct machine {
    char *space, *spare_space;
    char *top;
    char *limit; /* the end of the space, or the next sample point if that comes first */
    const call_frame *frame;
    object *sessions, *cache[CACHE_SLOTS]; /* the roots */

    pthread_barrier_t workers;
    tenure_heap *heap;
    tenure_gap gap;
    char *counted_to; /* the gap's bytes run from here */
} machine;

/* ---- What tenure asks of the runtime ---- */

static void walk(void *context, tenure_stack *stack) {
    const machine *vm = context;
    for (const call_frame *frame = vm->frame; frame; frame = frame->caller) {
        tenure_stack_push(stack, frame->function, "server.toy", frame->line);
    }
}

static void *fate(void *context, void *sampled) {
    (void)context;
    return ((object *)sampled)->forwarded;
}

static void list_roots(void *context, tenure_search *search) {
    const machine *vm = context;
    tenure_search_root(search, "sessions", vm->sessions);
    for (int slot = 0; slot < CACHE_SLOTS; slot++) {
        tenure_search_root(search, "cache", vm->cache[slot]);
    }
}

static void list_references(void *context, tenure_search *search, const void *holder) {
    (void)context;
    tenure_search_reference(search, "next", ((const object *)holder)->next);
}

static size_t measure(void *context, const void *holder, const char **type) {
    (void)context;
    *type = ((const object *)holder)->type;
    return ((const object *)holder)->size;
}

/* The collector's second worker. */
static void *help_sweeps(void *context) {
    machine *vm = context;
    for (;;) {
        pthread_barrier_wait(&vm->workers);
        tenure_sweep_work(vm->heap, fate, vm);
        pthread_barrier_wait(&vm->workers);
    }
    return NULL;
}

static void sweep_samples(machine *vm) {
    tenure_sweep_begin(vm->heap, false, SWEEP_WORKERS);
    pthread_barrier_wait(&vm->workers);
    tenure_sweep_work(vm->heap, fate, vm);
    pthread_barrier_wait(&vm->workers);
    tenure_sweep_end(vm->heap);
}

/* ---- The collector ---- */

static object *copy(machine *vm, object *original) {
    if (original && !original->forwarded) {
        original->forwarded = memcpy(vm->top, original, original->size);
        vm->top += original->size;
    }
    return original ? original->forwarded : NULL;
}

static void collect(machine *vm) {
    char *old_space = vm->space;
    vm->space = vm->top = vm->spare_space;
    vm->spare_space = old_space;
    vm->sessions = copy(vm, vm->sessions);
    for (int slot = 0; slot < CACHE_SLOTS; slot++) {
        vm->cache[slot] = copy(vm, vm->cache[slot]);
    }
    for (char *scan = vm->space; scan < vm->top; scan += ((object *)scan)->size) {
        ((object *)scan)->next = copy(vm, ((object *)scan)->next);
    }
    if (vm->heap) {
        sweep_samples(vm); /* while the old space still has the forwarding addresses */
        tenure_heap_set_usage(vm->heap, (size_t)(vm->top - vm->space), 2 * (size_t)SPACE_SIZE);
    }
}

/* ---- The allocator ---- */

static size_t room_in(const machine *vm) {
    return (size_t)(vm->space + SPACE_SIZE - vm->top);
}

__attribute__((noinline)) static void *allocate_slowly(machine *vm, size_t size, const char *type) {
    vm->gap.bytes -= vm->heap ? (size_t)(vm->top - vm->counted_to) : 0;
    if (size > room_in(vm)) {
        collect(vm);
    }
    if (size > room_in(vm)) {
        abort();
    }
    void *made = vm->top;
    vm->counted_to = vm->top += size;
    if (vm->heap && tenure_gap_alloc(vm->heap, &vm->gap, made, size, NULL)) {
        tenure_set_type(vm->heap, made, type);
    }
    vm->limit = vm->top + (vm->heap && vm->gap.bytes < room_in(vm) ? vm->gap.bytes : room_in(vm));
    return made;
}

/* The fast path is the same with and without tenure. */
static object *allocate(machine *vm, size_t size, const char *type) {
    object *made = (object *)vm->top;
    if (size <= (size_t)(vm->limit - vm->top)) {
        vm->top += size;
    } else {
        made = allocate_slowly(vm, size, type);
    }
    memset(made, 0, size);
    made->size = size;
    made->type = type;
    return made;
}

/* ---- A program in the runtime's language, as its interpreter would run it ---- */

static object *call(machine *vm, const char *function, int line, size_t size, const char *type) {
    call_frame frame = {function, line, vm->frame};
    vm->frame = &frame;
    object *made = allocate(vm, size, type);
    vm->frame = frame.caller;
    return made;
}

static void handle_request(machine *vm, long number) {
    call_frame frame = {"handle_request", 30, NULL};
    vm->frame = &frame;
    for (int i = 0; i < 40; i++) {
        call(vm, "format_reply", 21, 64, "String"); /* garbage */
    }
    if (number % 16 == 0) {
        object *page = call(vm, "cache_page", 12, 4000, "Page"); /* bounded */
        vm->cache[number / 16 % CACHE_SLOTS] = page;
    }
    if (number % 64 == 0) {
        object *session = call(vm, "open_session", 3, 256, "Session"); /* the leak */
        session->next = vm->sessions;
        vm->sessions = session;
    }
    vm->frame = NULL;
}

static void record(machine *vm) {
    if (tenure_start(NULL) != TENURE_OK) {
        fprintf(stderr, "not recording: %s\n", tenure_last_error());
    }
    tenure_heap_options how = TENURE_HEAP_OPTIONS_INIT;
    how.collected = true;
    how.walk_stack = walk;
    how.context = vm;
    vm->heap = tenure_heap_open("toy", &how);

    tenure_tracer tracer = TENURE_TRACER_INIT;
    tracer.context = vm;
    tracer.list_roots = list_roots;
    tracer.list_references = list_references;
    tracer.measure = measure;
    tracer.needs_safepoint = true;
    tenure_heap_set_tracer(vm->heap, &tracer);

    pthread_t helper;
    pthread_barrier_init(&vm->workers, NULL, SWEEP_WORKERS);
    if (pthread_create(&helper, NULL, help_sweeps, vm) != 0) {
        abort();
    }
}

int main(int argc, char **argv) {
    static machine vm;
    vm.space = vm.top = vm.limit = vm.counted_to = malloc(SPACE_SIZE);
    vm.spare_space = malloc(SPACE_SIZE);
    if (!vm.space || !vm.spare_space) {
        return 1;
    }
    if (argc < 3) {
        record(&vm);
    }
    long requests = argc > 1 ? strtol(argv[1], NULL, 10) : 6400000;
    for (long number = 0; number < requests; number++) {
        handle_request(&vm, number);
        if (number % 4096 == 0) {
            tenure_poll(); /* between requests, every object is reachable from the roots or dead */
        }
    }
    tenure_stop();
    return 0;
}
