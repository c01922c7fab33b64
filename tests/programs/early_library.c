/* Its constructor runs before that of a preloaded library. */
#include <stdlib.h>

void *early_block;

__attribute__((constructor)) static void allocate_early(void) {
    early_block = malloc(4321);
}
