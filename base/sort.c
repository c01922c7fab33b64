#include "base/sort.h"

typedef struct heap {
    char *items;
    size_t item_size;
    bool (*is_before)(const void *, const void *);
} heap;

static char *item_at(const heap *sorted, size_t index) {
    return sorted->items + index * sorted->item_size;
}

static void swap_items(const heap *sorted, size_t first, size_t second) {
    char *a = item_at(sorted, first);
    char *b = item_at(sorted, second);
    for (size_t i = 0; i < sorted->item_size; i++) {
        char kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static void sift_down(const heap *sorted, size_t parent, size_t end) {
    for (size_t child = 2 * parent + 1; child < end; parent = child, child = 2 * parent + 1) {
        if (child + 1 < end &&
            sorted->is_before(item_at(sorted, child), item_at(sorted, child + 1))) {
            child++;
        }
        if (!sorted->is_before(item_at(sorted, parent), item_at(sorted, child))) {
            return;
        }
        swap_items(sorted, parent, child);
    }
}

void sort_items(void *items, size_t count, size_t item_size,
                bool (*is_before)(const void *, const void *)) {
    const heap sorted = {items, item_size, is_before};
    size_t in_order = 1;
    while (in_order < count &&
           !is_before(item_at(&sorted, in_order), item_at(&sorted, in_order - 1))) {
        in_order++;
    }
    if (in_order >= count) {
        return;
    }
    for (size_t parent = count / 2; parent-- > 0;) {
        sift_down(&sorted, parent, count);
    }
    for (size_t end = count; end-- > 1;) {
        swap_items(&sorted, 0, end);
        sift_down(&sorted, 0, end);
    }
}
