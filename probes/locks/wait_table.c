#include "probes/locks/wait_table.h"

#include <stdatomic.h>
#include <string.h>

#include "base/chance.h"
#include "base/hash.h"

enum { SLOTS_TRIED = 8, NO_ROOM = -1, TIMEOUT_NS = 100 * NS_PER_MS, POLL_NS = NS_PER_MS / 20 };

/* Waiters */

static wait_side *enter(wait_table *table) {
    for (;;) {
        unsigned active = table->active;
        table->sides[active].users++;
        if (table->active == active) {
            return &table->sides[active];
        }
        table->sides[active].users--;
    }
}

/* A slot whose key is still being written is passed over, so one stack can get several. */
static int find_slot(wait_side *side, const wait_key *key) {
    size_t size = offsetof(wait_key, stack.frames) + key->stack.depth * sizeof(stack_frame);
    uint64_t hash = XXH3_64bits(key, size) | 1;
    for (uint64_t at = hash >> 32; at < (hash >> 32) + SLOTS_TRIED; at++) {
        int place = (int)(at % WAIT_SLOTS);
        wait_slot *slot = &side->slots[place];
        uint64_t found = side->hashes[place];
        if (!found && atomic_compare_exchange_strong(&side->hashes[place], &found, hash)) {
            memcpy(&slot->key, key, size);
            slot->has_key = true;
            return place;
        }
        if (found == hash && slot->has_key && memcmp(&slot->key, key, size) == 0) {
            return place;
        }
    }
    return NO_ROOM;
}

static int part_for_lock(wait_slot *slot, const void *lock) {
    for (int number = 1; lock && number < PARTS_PER_SLOT; number++) {
        _Atomic uintptr_t *owner = &slot->parts[number].inverted_lock;
        uintptr_t found = *owner;
        if ((!found && atomic_compare_exchange_strong(owner, &found, ~(uintptr_t)lock)) ||
            found == ~(uintptr_t)lock) {
            return number;
        }
    }
    return 0;
}

/* Returns the part's number in the slot. */
static int add_to_slot(wait_slot *slot, const void *lock, uint64_t wait_ns) {
    int number = part_for_lock(slot, lock);
    lock_part *part = &slot->parts[number];
    part->waits++;
    part->wait_ns += wait_ns;
    uint64_t longest = part->longest_ns;
    while (wait_ns > longest &&
           !atomic_compare_exchange_weak(&part->longest_ns, &longest, wait_ns)) {
    }
    return number;
}

static void add_to_waiter(wait_side *side, int part, int os_id, uint64_t wait_ns) {
    uint64_t key = (uint64_t)part << 32 | (uint32_t)os_id;
    uint64_t first = random_next(&(uint64_t){key}) % WAITER_SLOTS;
    for (uint64_t at = first; at < first + SLOTS_TRIED; at++) {
        waiter_slot *waiter = &side->waiters[at % WAITER_SLOTS];
        uint64_t found = waiter->key;
        if (!found && atomic_compare_exchange_strong(&waiter->key, &found, key)) {
            os_thread_name(waiter->thread_name);
            found = key;
        }
        if (found == key) {
            waiter->waits++;
            waiter->wait_ns += wait_ns;
            return;
        }
    }
}

static void add_event(wait_side *side, const long_wait *event, int part) {
    side->long_waits_offered++;
    uint64_t number = part == NO_ROOM ? MAX_LONG_WAITS : side->long_wait_count++;
    if (number < MAX_LONG_WAITS) {
        side->long_waits[number] = *event;
        side->long_waits[number].part = (uint32_t)part;
    }
}

void wait_table_add(wait_table *table, const wait_key *key, const void *lock, int os_id,
                    uint64_t wait_ns, const long_wait *event) {
    wait_side *side = enter(table);
    int place = key ? find_slot(side, key) : NO_ROOM;
    int part = NO_ROOM;
    if (place == NO_ROOM) {
        side->dropped_waits++;
        side->dropped_ns += wait_ns;
    } else {
        part = place * PARTS_PER_SLOT + add_to_slot(&side->slots[place], lock, wait_ns);
    }
    if (part != NO_ROOM && os_id) {
        add_to_waiter(side, part, os_id, wait_ns);
    }
    if (event) {
        add_event(side, event, part);
    }
    side->users--;
}

/* The flush */

static bool await_last_user(const wait_side *side) {
    _Atomic uint32_t never = 0;
    for (int64_t give_up_ns = os_monotonic_ns() + TIMEOUT_NS; side->users > 0;) {
        if (os_monotonic_ns() > give_up_ns) {
            return false;
        }
        os_wait(&never, 0, POLL_NS);
    }
    return true;
}

static void drain_waiters(wait_side *side, const wait_visitor *visitor) {
    for (waiter_slot *each = side->waiters; each < side->waiters + WAITER_SLOTS; each++) {
        if (each->key) {
            thread_facts thread = {.os_id = (int)(uint32_t)each->key};
            memcpy(thread.name, each->thread_name, sizeof each->thread_name);
            visitor->take_waiter(visitor->context, (uint32_t)(each->key >> 32), &thread,
                                 (wait_sums){each->waits, each->wait_ns, 0});
            each->key = each->waits = each->wait_ns = 0;
        }
    }
}

static void drain_slot(wait_slot *slot, uint32_t place, const wait_visitor *visitor) {
    for (uint32_t number = 0; number < PARTS_PER_SLOT; number++) {
        lock_part *part = &slot->parts[number];
        if (part->waits > 0) {
            visitor->take_sums(visitor->context, place * PARTS_PER_SLOT + number, &slot->key,
                               part->inverted_lock,
                               (wait_sums){part->waits, part->wait_ns, part->longest_ns});
            part->inverted_lock = part->waits = part->wait_ns = part->longest_ns = 0;
        }
    }
    slot->has_key = false;
}

static void drain(wait_side *side, const wait_visitor *visitor, wait_counts *counts) {
    for (uint32_t place = 0; place < WAIT_SLOTS; place++) {
        if (side->hashes[place]) {
            drain_slot(&side->slots[place], place, visitor);
            side->hashes[place] = 0;
        }
    }
    drain_waiters(side, visitor);
    uint64_t events = atomic_exchange(&side->long_wait_count, 0);
    events = events < MAX_LONG_WAITS ? events : MAX_LONG_WAITS;
    for (size_t i = 0; i < events; i++) {
        visitor->take_long_wait(visitor->context, &side->long_waits[i]);
    }
    counts->dropped_waits += atomic_exchange(&side->dropped_waits, 0);
    counts->dropped_ns += atomic_exchange(&side->dropped_ns, 0);
    counts->dropped_long_waits += atomic_exchange(&side->long_waits_offered, 0) - events;
}

static bool drain_other_side(wait_table *table, const wait_visitor *visitor, wait_counts *counts) {
    wait_side *other = &table->sides[!table->active];
    table->awaits_user = !await_last_user(other);
    if (!table->awaits_user) {
        drain(other, visitor, counts);
    }
    return !table->awaits_user;
}

bool wait_table_flush(wait_table *table, const wait_visitor *visitor, wait_counts *counts) {
    if (table->awaits_user && !drain_other_side(table, visitor, counts)) {
        return false;
    }
    table->active = !table->active;
    return drain_other_side(table, visitor, counts);
}
