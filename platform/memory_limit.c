#include "platform/memory_limit.h"

#include <stdio.h>
#include <string.h>

#include "platform/os.h"
#include "platform/text_file.h"

/* Version 1 has no word for it, but a number near the largest. */
#define NO_LIMIT (UINT64_C(1) << 62)

typedef struct group_version {
    const char *marker; /* before the path, in /proc/self/cgroup */
    const char *mount, *limit, *usage, *cache[2];
} group_version;

static const group_version versions[] = {
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"total_inactive_file ", "total_active_file "}},
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file ", "active_file "}},
};

static uint64_t number_in(const char *folder, const char *name, const char *label) {
    char path[OS_PATH_MAX];
    os_join_path(path, folder, name);
    uint64_t number = 0;
    read_labelled_numbers(path, &label, &number, 1);
    return number;
}

static uint64_t room_under(uint64_t limit, uint64_t used) {
    return !limit ? UINT64_MAX : limit > used ? limit - used : 0;
}

static void consider_group(group_memory *tightest, const group_version *version,
                           const char *folder) {
    bool is_unified = version == &versions[1];
    tightest->dies_as_one |= is_unified && number_in(folder, "memory.oom.group", "") != 0;
    uint64_t limit = number_in(folder, version->limit, "");
    limit = limit < NO_LIMIT ? limit : 0;
    uint64_t throttle = is_unified ? number_in(folder, "memory.high", "") : 0;
    uint64_t usage = limit || throttle ? number_in(folder, version->usage, "") : 0;
    if (usage == 0) {
        return;
    }
    uint64_t cache[2] = {0};
    char path[OS_PATH_MAX];
    os_join_path(path, folder, "memory.stat");
    read_labelled_numbers(path, version->cache, cache, 2);
    uint64_t used = usage > cache[0] + cache[1] ? usage - cache[0] - cache[1] : 0;
    if (room_under(limit, used) < room_under(tightest->limit, tightest->used)) {
        tightest->limit = limit;
        tightest->used = used;
    }
    uint64_t room = room_under(throttle && (!limit || throttle < limit) ? throttle : limit, used);
    tightest->room = room < tightest->room ? room : tightest->room;
}

/* In a container the path may be the machine's, and only its last ancestor is there. */
static void take_membership(void *tightest, const char *line) {
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        const group_version *version = &versions[i];
        const char *marker = strstr(line, version->marker);
        char folder[512];
        if (marker && snprintf(folder, sizeof folder, "%s%s/", version->mount,
                               marker + strlen(version->marker)) < (int)sizeof folder) {
            for (char *end; (end = strrchr(folder + strlen(version->mount), '/'));) {
                *end = '\0';
                consider_group(tightest, version, folder);
            }
        }
    }
}

group_memory tightest_memory_group(void) {
    group_memory tightest = {.room = UINT64_MAX};
    read_lines("/proc/self/cgroup", take_membership, &tightest);
    return tightest;
}

uint64_t room_in_machine(void) {
    uint64_t available = number_in("/proc", "meminfo", "MemAvailable:") * 1024;
    return available ? available : UINT64_MAX;
}

uint64_t room_to_commit(void) {
    enum { NEVER_OVERCOMMIT = 2 };
    uint64_t kib[2] = {0};
    if (number_in("/proc/sys/vm", "overcommit_memory", "") == NEVER_OVERCOMMIT) {
        read_labelled_numbers("/proc/meminfo", (const char *[]){"CommitLimit:", "Committed_AS:"},
                              kib, 2);
    }
    return room_under(kib[0] * 1024, kib[1] * 1024);
}
