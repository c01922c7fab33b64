/* Three functions that a linker can fold into one. The test knows this file's line numbers. */
#include <stdlib.h>

void *volatile kept;

void first(void) {
    kept = malloc(1000);
}

void second(void) {
    kept = malloc(1000);
}

void third(void) {
    kept = malloc(1000);
}

int main(void) {
    second();
    first();
    third();
}
