/* Reserves a large range, as runtimes do, and commits, moves and gives back pieces of it at fixed
   addresses. They keep their contents, and nobody touches the pages that the host has not. */
#include "host.h"

enum { PIECES = 32 };
#define PIECE MIB
#define STRIDE (32 * MIB)

static void map_at(char *start, int protection) {
    CHECK(mmap(start, PIECE, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start);
}

int main(void) {
    char *reserved =
        mmap(NULL, PIECES * STRIDE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reserved == MAP_FAILED) {
        return skip("the address space is limited");
    }
    for (int i = 0; i < PIECES; i++) {
        map_at(reserved + i * STRIDE, PROT_READ | PROT_WRITE);
        reserved[i * STRIDE] = (char)i;
    }
    churn_past_checkpoint();
    for (int i = 0; i < PIECES; i += 2) {
        char *from = reserved + i * STRIDE, *to = from + STRIDE / 2;
        CHECK(mremap(from, PIECE, PIECE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
        map_at(from + STRIDE, PROT_NONE);
    }
    churn_past_checkpoint();
    for (int i = 0; i < PIECES; i += 2) {
        char *moved = reserved + i * STRIDE + STRIDE / 2;
        unsigned char is_resident = 1;
        CHECK(moved[0] == i && mincore(moved + PIECE / 2, 1, &is_resident) == 0);
        CHECK(!(is_resident & 1));
    }
    return pass();
}
