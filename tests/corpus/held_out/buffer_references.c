/* Packets and cached blocks both come from one constructor of counted buffers. A retransmitted
 * packet takes a reference that nothing drops.
 * Leaks: send_packet */
#include "tests/corpus/corpus.h"

enum { BLOCKS = 5000 };

struct buffer {
    int references;
    char bytes[];
};

static struct buffer *blocks[BLOCKS];

NOINLINE static struct buffer *buffer_new(size_t size) {
    struct buffer *buffer = malloc(sizeof *buffer + size);
    buffer->references = 1;
    fill(buffer->bytes, size);
    return buffer;
}

static void buffer_drop(struct buffer *buffer) {
    if (buffer && --buffer->references == 0) {
        free(buffer);
    }
}

NOINLINE static void read_block(size_t slot) {
    buffer_drop(blocks[slot]);
    blocks[slot] = buffer_new(8 * KB);
}

NOINLINE static void send_packet(void) {
    struct buffer *packet = buffer_new(random_between(60, 1500));
    if (random_below(4) == 0) {
        packet->references++;
    }
    buffer_drop(packet);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    size_t next = 0;
    while (next_tick(&run)) {
        for (int i = 0; i < 60; i++) {
            read_block(next++ % BLOCKS);
            send_packet();
            send_packet();
        }
    }
}
