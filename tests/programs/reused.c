/* Containers whose nodes are written only in part, in blocks that were used before and so have
 * pointers into the other containers. Each site's objects are held by the global of its name.
 *
 * Usage: reused SEED STALE_BLOCKS_PER_THOUSAND */
#include <stdlib.h>

enum { NODES = 10000, BUCKETS = 4096, CONTAINERS = 6 };

typedef struct link {
    struct link *next, *previous;
} link;

typedef struct tree_node {
    struct tree_node *children[2], *parent;
    long key;
} tree_node;

typedef struct header {
    long count;
    void *first, *last;
} header;

link *g_list;
header **g_queue; /* two steps away */
header *g_tree;
link **g_table;
link *g_static_table[BUCKETS];
link g_intrusive = {&g_intrusive, &g_intrusive};

static int stale_per_thousand;
static size_t sizes[CONTAINERS];
static unsigned long hidden_nodes[CONTAINERS * NODES]; /* inverted, so that they are no roots */
static size_t node_count;

/* Leaves a block of that size for the next malloc: a clean one, or one with pointers to nodes. */
static void use_and_free(size_t size) {
    volatile unsigned long *block = calloc(1, size);
    for (int left = node_count && random() % 1000 < stale_per_thousand ? 2 : 0; left > 0; left--) {
        size_t back = (size_t)random() % (random() % 2 || node_count < 20 ? node_count : 20);
        block[(size_t)random() % (size / 8)] = ~hidden_nodes[node_count - 1 - back];
    }
    free((void *)block);
}

#define MAKER(name)                                         \
    __attribute__((noipa)) static void *name(size_t size) { \
        use_and_free(size);                                 \
        void *node = malloc(size);                          \
        hidden_nodes[node_count++] = ~(unsigned long)node;  \
        return node;                                        \
    }

MAKER(list)
MAKER(queue)
MAKER(tree)
MAKER(table)
MAKER(static_table)
MAKER(intrusive)

static void push(link **head, link *node) {
    node->next = *head;
    *head = node;
}

static void enqueue(header *owner, link *node) {
    *node = (link){NULL, owner->last};
    *(owner->last ? (void **)&((link *)owner->last)->next : &owner->first) = node;
    owner->last = node;
}

static void insert(header *owner, tree_node *node) {
    tree_node **place = (tree_node **)&owner->first;
    *node = (tree_node){.key = random()};
    for (; *place; place = &(*place)->children[node->key > (*place)->key]) {
        node->parent = *place;
    }
    *place = node;
}

static void append(link *head, link *node) {
    *node = (link){head, head->previous};
    head->previous = head->previous->next = node;
}

int main(int argc, char **argv) {
    srandom((unsigned)atoi(argv[1]));
    stale_per_thousand = atoi(argv[2]);
    for (size_t i = 0; i < CONTAINERS; i++) {
        sizes[i] = 56 + 16 * (size_t)(random() % 4); /* so some are the same */
    }
    g_queue = calloc(1, sizeof(header *));
    *g_queue = calloc(1, sizeof(header));
    g_tree = calloc(1, sizeof(header));
    g_table = calloc(BUCKETS, sizeof(link *));
    for (int i = 0; i < NODES; i++) {
        push(&g_list, list(sizes[0]));
        enqueue(*g_queue, queue(sizes[1]));
        insert(g_tree, tree(sizes[2]));
        push(&g_table[random() % BUCKETS], table(sizes[3]));
        push(&g_static_table[random() % BUCKETS], static_table(sizes[4]));
        append(&g_intrusive, (link *)intrusive(sizes[5] + 16 * (size_t)(random() % 3)) + 2);
    }
}
