/* Holds 3,000 values for two seconds, and then drops its heap as an interpreter does. With an
 * argument, a function that the script calls loses as many. */
#include <stdlib.h>
#include <unistd.h>

enum { VALUES = 3000 };

void **volatile heap;

__attribute__((noipa)) static void new_value(void **place) {
    *place = calloc(1, 200);
}

__attribute__((noipa)) static void lose(void) {
    __asm__ volatile("" ::"r"(calloc(1, 200)));
}

int main(int argc, char **argv) {
    heap = calloc(VALUES, sizeof *heap);
    for (int i = 0; i < VALUES; i++) {
        new_value(&heap[i]);
        if (argc > 1) {
            lose();
        }
        if (i % 15 == 0) {
            usleep(10000);
        }
    }
    free(heap);
}
