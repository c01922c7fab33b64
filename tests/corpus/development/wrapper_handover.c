/* Orders go through two stages that allocate with the program's own wrapper. A backlog of raw
 * orders is there at the start, and each is freed as its parsed form, of the same size, is stored.
 * Leaks: none */
#include "tests/corpus/corpus.h"

enum { ORDERS = 60000 };

static struct order {
    void *data;
    size_t size;
} orders[ORDERS];

NOINLINE static void *obtain(size_t size) {
    void *block = malloc(size);
    if (!block) {
        abort();
    }
    fill(block, size);
    return block;
}

NOINLINE static void read_order(struct order *order) {
    order->size = random_between(200, 1600);
    order->data = obtain(order->size);
}

NOINLINE static void parse_order(struct order *order) {
    void *parsed = obtain(order->size);
    free(order->data);
    order->data = parsed;
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t i = 0; i < ORDERS; i++) {
        read_order(&orders[i]);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 30; i++) {
            parse_order(&orders[random_below(ORDERS)]);
        }
    }
}
