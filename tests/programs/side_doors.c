/* Usage: side_doors SCENARIO [ARGUMENT...]. Allocates and frees by other ways than the hooks'
 * names. With -DPLUGIN, it is a plug-in for itself. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

#define SITE __attribute__((noipa))
#define WEAK __attribute__((weak))

enum { BLOCKS = 100, KEPT = 60, SIZE = 1024 };

static void *volatile kept;

#ifdef PLUGIN

SITE void plugin_work(void **blocks) {
    for (int i = KEPT; i < BLOCKS; i++) {
        free(blocks[i]);
    }
    kept = malloc(SIZE);
}

#else

void *mallocx(size_t size, int flags) WEAK;
void *rallocx(void *block, size_t size, int flags) WEAK;
size_t xallocx(void *block, size_t size, size_t extra, int flags) WEAK;
void sdallocx(void *block, size_t size, int flags) WEAK;
void dallocx(void *block, int flags) WEAK;
void free_sized(void *block, size_t size) WEAK;
void free_aligned_sized(void *block, size_t alignment, size_t size) WEAK;
void *tc_malloc(size_t size) WEAK;
void *tc_realloc(void *block, size_t size) WEAK;
void tc_free(void *block) WEAK;
void *mi_malloc(size_t size) WEAK;
void *mi_recalloc(void *block, size_t count, size_t size) WEAK;
char *mi_strdup(const char *text) WEAK;
void mi_free(void *block) WEAK;
void __libc_free(void *block);

static void *blocks[BLOCKS];
static char text[SIZE];

/* A site that ends with KEPT blocks of SIZE bytes. */
#define FORM(name, allocation, release)       \
    SITE static void by_##name(void) {        \
        for (int i = 0; i < BLOCKS; i++) {    \
            blocks[i] = allocation;           \
        }                                     \
        for (int i = KEPT; i < BLOCKS; i++) { \
            void *block = blocks[i];          \
            release;                          \
        }                                     \
    }

static void *resized_in_place(void *block) {
    xallocx(block, SIZE, 0, 0);
    return block;
}

FORM(sdallocx, malloc(SIZE), sdallocx(block, SIZE, 0))
FORM(mallocx, mallocx(SIZE, 0), dallocx(block, 0))
FORM(rallocx, rallocx(malloc(10), SIZE, 0), free(block))
FORM(xallocx, resized_in_place(malloc(SIZE - 1)), free(block))
FORM(look_up, malloc(SIZE), ((void (*)(void *, int))dlsym(RTLD_DEFAULT, "dallocx"))(block, 0))
FORM(tc_free, malloc(SIZE), tc_free(block))
FORM(tc_realloc, tc_realloc(tc_malloc(10), SIZE), free(block))
FORM(mi_free, malloc(SIZE), mi_free(block))
FORM(mi_recalloc, mi_recalloc(mi_malloc(10), 2, SIZE / 2), free(block))
FORM(mi_strdup, mi_strdup(text), free(block))
FORM(free_sized, malloc(SIZE), free_sized(block, SIZE))
FORM(free_aligned_sized, aligned_alloc(16, SIZE), free_aligned_sized(block, 16, SIZE))
FORM(strdup, strdup(text), free(block))
FORM(handle, malloc(SIZE), ((void (*)(void *))dlsym(dlopen("libc.so.6", RTLD_NOW), "free"))(block))
FORM(plugin, malloc(SIZE), (void)block)

/* Prints the forms that the allocator has. */
static void use_extensions(void) {
#define TRY(name, needed) ((needed) ? (by_##name(), puts(#name)) : 0)
    memset(text, 'x', SIZE - 1);
    TRY(sdallocx, sdallocx);
    TRY(mallocx, mallocx);
    TRY(rallocx, rallocx);
    TRY(xallocx, xallocx);
    TRY(look_up, dallocx);
    TRY(tc_free, tc_free);
    TRY(tc_realloc, tc_realloc);
    TRY(mi_free, mi_free);
    TRY(mi_recalloc, mi_recalloc);
    TRY(mi_strdup, mi_strdup);
    TRY(free_sized, free_sized);
    TRY(free_aligned_sized, free_aligned_sized);
    TRY(strdup, 1);
}

static void use_plugin(const char *path, int binding) {
    void (*work)(void **) = dlsym(dlopen(path, binding | RTLD_DEEPBIND), "plugin_work");
    by_plugin();
    work(blocks);
}

static int do_nothing(void *unused) {
    return 0;
}

SITE static void never_join(void) {
    for (int i = 0; i < 200; i++) {
        thrd_t thread;
        thrd_create(&thread, do_nothing, NULL);
    }
}

SITE static void keep_note(void) {
    void **note = malloc(40);
    *note = kept;
    kept = note;
}

SITE static void *make_message(size_t size) {
    void *volatile message = malloc(size);
    return message;
}

/* Messages of up to `spread` more bytes pass through a queue, beside a true leak. */
static void pass_messages(void (*release)(void *), int spread) {
    static void *queue[500];
    for (int i = 0; i < 40000; i++) {
        void **place = &queue[i % 500];
        release(*place);
        *place = make_message(2000 + (size_t)(random() % spread));
        keep_note();
        if (i % 100 == 0) {
            usleep(8000);
        }
    }
}

/* Far more is live than is resident. */
SITE static void leak_untouched(void) {
    for (int i = 0; i < 400; i++) {
        kept = calloc(1, 1 << 20);
        for (int j = 0; j < 10; j++) {
            kept = malloc(20000);
        }
        usleep(8000);
    }
}

int main(int argc, char **argv) {
    if (strcmp(argv[1], "extensions") == 0) {
        use_extensions();
    } else if (strcmp(argv[1], "plugin") == 0) {
        use_plugin(argv[2], argc > 3 ? RTLD_LAZY : RTLD_NOW);
    } else if (strcmp(argv[1], "handle") == 0) {
        by_handle();
    } else if (strcmp(argv[1], "threads") == 0) {
        never_join();
    } else if (strcmp(argv[1], "untouched") == 0) {
        leak_untouched();
    } else {
        pass_messages(strcmp(argv[1], "hidden") == 0 ? __libc_free : free, atoi(argv[2]));
    }
    return 0;
}

#endif
