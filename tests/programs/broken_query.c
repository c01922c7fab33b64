/* Takes the place of one of jemalloc's queries, and crashes or blocks as $BROKEN_QUERY says. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t sallocx(const void *block, int flags) {
    while (strcmp(getenv("BROKEN_QUERY"), "blocks") == 0) {
        pause();
    }
    return *(volatile size_t *)(size_t)flags;
}
