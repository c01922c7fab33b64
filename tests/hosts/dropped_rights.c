/* Gives up rights that belong to a thread, one by one. After each, no thread of the process may
   have more than the main one. */
#include "seccomp.h"
#include <dirent.h>
#include <linux/capability.h>

int capset(cap_user_header_t header, cap_user_data_t data);

enum { RIGHTS_SIZE = 512 };

/* False if the thread is gone. */
static bool read_rights(const char *thread, char rights[RIGHTS_SIZE]) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "/proc/self/task/%s/status", thread);
    FILE *status = fopen(line, "r");
    if (!status) {
        return false;
    }
    size_t length = 0;
    while (fgets(line, sizeof line, status)) {
        if (!strncmp(line, "Cap", 3) || !strncmp(line, "NoNew", 5) ||
            !strncmp(line, "Seccomp", 7)) {
            length += (size_t)snprintf(rights + length, RIGHTS_SIZE - length, "%.40s", line);
        }
    }
    fclose(status);
    return length > 0;
}

static void check_all_threads(void) {
    char name[16], own[RIGHTS_SIZE], other[RIGHTS_SIZE];
    snprintf(name, sizeof name, "%d", getpid());
    CHECK(read_rights(name, own));
    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (struct dirent *entry; (entry = readdir(threads));) {
        CHECK(entry->d_name[0] == '.' || !read_rights(entry->d_name, other) || !strcmp(own, other));
    }
    closedir(threads);
    churn(2 * MIB);
}

int main(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    churn(4 * MIB);
    CHECK(prctl(PR_CAPBSET_DROP, CAP_NET_RAW, 0, 0, 0) == 0 || errno == EPERM);
    check_all_threads();

    CHECK(syscall(SYS_capget, &header, sets) == 0);
    sets[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
    CHECK(syscall(SYS_capset, &header, sets) == 0);
    check_all_threads();
    memset(sets, 0, sizeof sets);
    CHECK(capset(&header, sets) == 0);
    check_all_threads();

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    check_all_threads();
    if (has_seccomp()) {
        kill_for(SYS_ptrace);
        check_all_threads();
    }
    CHECK(prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0);
    churn_past_checkpoint();
    CHECK(prctl(PR_GET_DUMPABLE) == 0);
    return pass();
}
