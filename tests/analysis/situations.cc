// Situations whose reports are easy to get wrong, for a clock that the sleeps drive. The argument
// names one. Each takes ten seconds, in ticks of 10 ms.
#include <netdb.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

#define SITE __attribute__((noinline))

enum { TICKS = 1000, ENTRIES = 20000, ENTRY = 1000 };

void *cache[ENTRIES], *hoard[ENTRIES * 4], *volatile sink;
static size_t hoarded;

SITE static void answer() {
    sink = malloc(3000);
    free(sink);
}

static void serve(int ticks, const std::function<void(int)> &work) {
    for (int tick = 0; tick < ticks; tick++) {
        work(tick);
        answer();
        usleep(10000);
    }
}

// Caches

SITE static void put(int slot) {
    free(cache[slot]);
    cache[slot] = calloc(1, ENTRY);
}

SITE static void warm_up() {
    for (int slot = 0; slot < ENTRIES; slot++) {
        put(slot);
    }
}

SITE static void update(int tick) {
    for (int i = 0; i < 15; i++) {
        put(tick * 15 + i);
    }
}

SITE static void keep_cursor(size_t size) {
    hoard[hoarded++] = calloc(1, size);
}

// Each tick, the leak takes as many bytes as the cache gives up.
static void push_out(size_t size, bool is_refilled) {
    warm_up();
    serve(TICKS, [=](int tick) {
        for (int slot = tick * 12; slot < tick * 12 + 12; slot++) {
            free(cache[slot]);
            cache[slot] = nullptr;
        }
        for (size_t bytes = 0; bytes < 12UL * ENTRY; bytes += size) {
            keep_cursor(size);
        }
        for (int i = 0; is_refilled && i < 40; i++) {
            put(ENTRIES - 1 - (tick * 40 + i) % 8000);
        }
    });
}

// Rises and falls

SITE static void load_late() {
    for (void *&slot : cache) {
        slot = calloc(1, 500);
    }
}

static void leak_then_rest(int resting_s) {
    serve(TICKS, [](int) { keep_cursor(5000); });
    for (int second = 0; second < resting_s; second++) {
        answer();
        sleep(1);
    }
}

static void load_then_serve() {
    serve(TICKS, [](int) { keep_cursor(50000); });
    for (int tenth = 0; tenth < 200; tenth++) {
        answer();
        usleep(100000);
    }
}

static void touch_while_idle() {
    static char pages[40 << 20];
    leak_then_rest(0);
    for (size_t second = 0; second < 20; second++) {
        sink = memset(pages + (second << 21), 1, 2 << 20);
        answer();
        sleep(1);
    }
}

static void flush_once(int tick) {
    keep_cursor(5000);
    while (tick == TICKS / 2 && hoarded > 0) {
        free(hoard[--hoarded]);
    }
}

static void empty_cache() {
    for (void *&slot : cache) {
        free(slot);
        slot = nullptr;
    }
}

SITE static void keep_a_few() {
    for (int slot = 0; slot < 100; slot++) {
        put(slot);
    }
    sink = nullptr;
}

SITE static void export_report() {
    sink = malloc(16 << 20);
}

// Names

namespace core {

class Audit {
    std::vector<std::string> lines;

  public:
    SITE void add(int id) {
        lines.push_back("a line that is too long to be kept inline, number " + std::to_string(id));
    }
};

} // namespace core

SITE static void resolve() {
    addrinfo hints = {};
    hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
    addrinfo *list = nullptr;
    sink = getaddrinfo("127.0.0.1", "9", &hints, &list) == 0 ? list : nullptr;
}

SITE static void *obtain(size_t size) {
    return memset(malloc(size), 1, size);
}

SITE static void log_in() {
    sink = obtain(400);
}

SITE static void render() {
    free(obtain(4000));
    sink = nullptr;
}

SITE static void *new_session() {
    return memset(malloc(600), 1, 600);
}

SITE static void sign_up() {
    sink = new_session();
}

SITE static void visit() {
    free(new_session());
    sink = nullptr;
}

SITE static void *take_slot() {
    enum { PIECE = 65536, SLOT = 256 };
    static char *piece;
    static size_t left;
    if (left == 0) {
        piece = static_cast<char *>(malloc(PIECE));
        left = PIECE;
    }
    left -= SLOT;
    return piece + left;
}

__attribute__((always_inline)) static inline void first_leak() {
    sink = malloc(700);
}

__attribute__((always_inline)) static inline void second_leak() {
    sink = malloc(900);
}

SITE static void both_leaks() {
    first_leak();
    second_leak();
}

static void leak_by_many_names() {
    core::Audit audit;
    serve(TICKS, [&](int tick) {
        for (int i = 0; i < 10; i++) {
            audit.add(tick * 10 + i);
            resolve();
            log_in();
            render();
            sign_up();
            visit();
            sink = take_slot();
            both_leaks();
        }
    });
}

// It stores what it allocates, so its callers are not to blame.
SITE static void log_event(size_t size) {
    hoard[hoarded++] = malloc(size);
}

template <size_t Size> SITE static void handle() {
    log_event(Size);
    sink = nullptr;
}

static void log_from_many_callers() {
    for (int i = 0; i < 1000; i++) {
        handle<500>();
    }
    serve(TICKS, [](int) {
        handle<1000>();
        handle<2000>();
        handle<4000>();
    });
}

static void replace_cache() {
    warm_up();
    serve(TICKS, update);
}

static void free_midway() {
    warm_up();
    serve(TICKS / 2, [](int) {});
    empty_cache();
    keep_a_few();
    serve(TICKS / 2, [](int) {});
}

// A level cache is freed at the end, beside a larger leak that is not.
static void end_with(void (*ending)()) {
    warm_up();
    serve(TICKS, [](int) { keep_cursor(50000); });
    empty_cache();
    ending();
}

int main(int, char **argv) {
    const std::map<std::string, void (*)()> situations = {
        {"replaced", replace_cache},
        {"pushed_by_other_sizes", [] { push_out(300, false); }},
        {"pushed_by_like_sizes", [] { push_out(ENTRY, false); }},
        {"pushed_while_refilled", [] { push_out(ENTRY, true); }},
        {"late_load", [] { serve(TICKS, [](int tick) { tick == 850 ? load_late() : void(); }); }},
        {"paused", [] { leak_then_rest(20); }},
        {"long_idle", [] { leak_then_rest(200); }},
        {"loaded", load_then_serve},
        {"touched", touch_while_idle},
        {"flushed", [] { serve(TICKS, flush_once); }},
        {"logged", log_from_many_callers},
        {"few_buffers",
         [] { serve(TICKS, [](int tick) { tick % 140 == 70 ? export_report() : void(); }); }},
        {"freed_midway", free_midway},
        {"exits", [] { end_with([] {}); }},
        {"execs", [] { end_with([] { execlp("true", "true", nullptr); }); }},
        {"names", leak_by_many_names},
    };
    situations.at(argv[1])();
}
