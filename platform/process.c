#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/rounding.h"
#include "platform/os.h"
#include "platform/text_file.h"

/* Field numbers of /proc/PID/stat, as proc(5) counts them. */
enum { STATE = 3, THREAD_COUNT = 20, START_TIME = 22 };

typedef struct process_status {
    bool alive;
    unsigned threads;
    uint64_t start_ticks;
} process_status;

static uint64_t number_after_spaces(const char *text, int spaces) {
    for (; text && spaces > 0; spaces--) {
        text = strchr(text + 1, ' ');
    }
    return text ? strtoull(text, NULL, 10) : 0;
}

static process_status read_status(const char *path) {
    char text[1024];
    os_read_text(path, text, sizeof text);
    const char *name_end = strrchr(text, ')'); /* the name itself can hold anything */
    if (!name_end || name_end[1] != ' ') {
        return (process_status){0};
    }
    const char *state = name_end + 2;
    unsigned threads = (unsigned)number_after_spaces(state, THREAD_COUNT - STATE);
    return (process_status){
        .alive = *state != 'Z' || threads > 1, /* the main thread may have left before the others */
        .threads = threads,
        .start_ticks = number_after_spaces(state, START_TIME - STATE),
    };
}

static process_status status_of(int pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    return read_status(path);
}

process_identity process_identify(int pid) {
    return (process_identity){.pid = pid, .start_ticks = status_of(pid).start_ticks};
}

process_identity process_identify_self(void) {
    return (process_identity){.pid = os_process_id(),
                              .start_ticks = read_status("/proc/self/stat").start_ticks};
}

bool process_is_running(process_identity process) {
    process_status status = status_of(process.pid);
    return status.alive && status.start_ticks == process.start_ticks;
}

process_memory process_own_memory(void) {
    static const char *const labels[] = {
        "VmSize:", "VmData:", "VmHWM:", "VmRSS:", "RssAnon:", "RssFile:", "RssShmem:"};
    uint64_t kib[sizeof labels / sizeof *labels] = {0};
    read_labelled_numbers("/proc/thread-self/status", labels, kib, sizeof kib / sizeof *kib);
    return (process_memory){kib[0] << 10, kib[1] << 10, kib[2] << 10, kib[3] << 10,
                            kib[4] << 10, kib[5] << 10, kib[6] << 10};
}

unsigned process_own_thread_count(void) {
    /* One link for each thread, besides "." and "..". This takes no descriptor from the host. */
    struct stat tasks;
    return os_stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2
               ? (unsigned)tasks.st_nlink - 2
               : read_status("/proc/self/stat").threads; /* gVisor has no such links */
}

static uint64_t own_status_number(const char *label, uint64_t otherwise) {
    read_labelled_numbers("/proc/thread-self/status", &label, &otherwise, 1);
    return otherwise;
}

unsigned process_own_seccomp_filters(void) {
    return (unsigned)own_status_number("Seccomp_filters:", own_status_number("Seccomp:", 0) > 0);
}

enum { WAS_READ = 1, IS_FILTERED = 2, COUNTS_FILTERS = 4, TELLS_TABLE_SIZE = 8 };

static unsigned sandbox_facts(void) {
    static _Atomic unsigned facts;
    if (!facts) {
        static const char *const labels[] = {"Seccomp:", "Seccomp_filters:", "FDSize:"};
        uint64_t numbers[] = {1, 0, 0};
        read_labelled_numbers("/proc/thread-self/status", labels, numbers,
                              sizeof numbers / sizeof *numbers);
        facts = WAS_READ | (numbers[0] ? IS_FILTERED : 0) | (numbers[1] ? COUNTS_FILTERS : 0) |
                (numbers[2] ? TELLS_TABLE_SIZE : 0);
    }
    return facts;
}

void process_inspect_sandbox(void) {
    sandbox_facts();
}

bool process_has_inherited_filter(void) {
    return sandbox_facts() & IS_FILTERED;
}

/* close_range came with the count of filters, in Linux 5.9. Older systems' filters kill for it. */
void process_leave_descriptor_table(bool may_unshare) {
    unsigned facts = sandbox_facts();
    bool is_safe = !(facts & IS_FILTERED) || facts & COUNTS_FILTERS;
    if ((is_safe && os_close_all_in_copy() == 0) || !may_unshare || !(facts & TELLS_TABLE_SIZE) ||
        os_unshare_descriptors() != 0) {
        return;
    }
    /* Reading the size takes a descriptor, which a full table has only after one is closed. */
    os_close(0);
    for (uint64_t file = own_status_number("FDSize:", 0); file > 0; file--) {
        os_close((int)file - 1);
    }
}

static int read_pagemap(uintptr_t start, size_t size, uint8_t *pages) {
    enum { BATCH = 256, PRESENT_BIT = 63 };
    int file = os_open("/proc/thread-self/pagemap", O_RDONLY);
    if (file < 0) {
        return file;
    }
    size_t count = units_for(size, os_page_size());
    size_t done = 0;
    for (long length = 1; length > 0 && done < count;) {
        uint64_t entries[BATCH];
        length = os_read_at(file, entries,
                            (count - done < BATCH ? count - done : BATCH) * sizeof *entries,
                            (start / os_page_size() + done) * sizeof *entries);
        for (long i = 0; i < length / (long)sizeof *entries; i++) {
            pages[done++] = (uint8_t)(entries[i] >> PRESENT_BIT);
        }
    }
    os_close(file);
    return done == count ? 0 : -EIO;
}

/* gVisor calls every page resident. */
static bool mincore_tells_truth(void) {
    static _Atomic enum { NOT_TRIED, HONEST, WRONG } state;
    void *untouched = state == NOT_TRIED ? os_map_inaccessible(os_page_size()) : NULL;
    if (untouched) {
        uint8_t flags = 0;
        os_mincore((uintptr_t)untouched, os_page_size(), &flags);
        state = flags & 1 ? WRONG : HONEST;
        os_unmap(untouched, os_page_size());
    }
    return state != WRONG;
}

/* An inherited filter cannot be read, and systemd's @system-service kills for mincore. */
int process_own_resident_pages(uintptr_t start, size_t size, uint8_t *pages) {
    return process_has_inherited_filter() || !mincore_tells_truth()
               ? read_pagemap(start, size, pages)
               : os_mincore(start, size, pages);
}

int64_t process_own_run_delay_ns(void) {
    char text[64];
    os_read_text("/proc/self/schedstat", text, sizeof text);
    return text[0] ? (int64_t)number_after_spaces(text, 1) : 0;
}

uint64_t process_own_pid_namespace(void) {
    char target[OS_PATH_MAX];
    const char *number = os_read_link("/proc/self/ns/pid", target) > 0 ? strchr(target, '[') : NULL;
    return number ? strtoull(number + 1, NULL, 10) : 0;
}

void process_boot_id(char id[BOOT_ID_SIZE]) {
    os_read_text("/proc/sys/kernel/random/boot_id", id, BOOT_ID_SIZE);
}

void process_restore_name(char *name, size_t capacity) {
    char program[OS_PATH_MAX];
    os_read_link("/proc/thread-self/exe", program);
    const char *started_as = basename((const char *)getauxval(AT_EXECFN) ?: program);
    if (!name[0] || !after_prefix(basename(program), name)) { /* as python3 fits python3.11 */
        snprintf(name, capacity, "%s", started_as);
    }
}
