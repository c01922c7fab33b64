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

static uint64_t room_in(group_memory group) {
    return !group.limit ? UINT64_MAX : group.limit > group.used ? group.limit - group.used : 0;
}

static void consider_group(group_memory *tightest, const group_version *version,
                           const char *folder) {
    group_memory group = {.limit = number_in(folder, version->limit, "")};
    if (group.limit == 0 || group.limit >= NO_LIMIT) {
        return;
    }
    uint64_t usage = number_in(folder, version->usage, "");
    uint64_t cache = number_in(folder, "memory.stat", version->cache[0]) +
                     number_in(folder, "memory.stat", version->cache[1]);
    group.used = usage > cache ? usage - cache : 0;
    *tightest = usage > 0 && room_in(group) < room_in(*tightest) ? group : *tightest;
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
    group_memory tightest = {0};
    read_lines("/proc/self/cgroup", take_membership, &tightest);
    return tightest;
}

uint64_t memory_headroom(void) {
    uint64_t in_machine = number_in("/proc", "meminfo", "MemAvailable:") * 1024;
    uint64_t in_group = room_in(tightest_memory_group());
    return in_machine && in_machine < in_group ? in_machine : in_group;
}
