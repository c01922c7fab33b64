#include "writer/retention.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/rounding.h"
#include "writer/eviction.h"

enum { LOCK_TRIES = 50, LOCK_PAUSE_NS = 2 * NS_PER_MS };

static int open_ledger(const recording_folder *folder) {
    return recording_folder_open_file(folder, ledger_name(os_user_id()), O_WRONLY | O_APPEND);
}

static void close_ledger(int ledger) {
    if (ledger >= 0) {
        os_close(ledger);
    }
}

static uint64_t ledger_total(int ledger) {
    struct stat status;
    return os_fstat(ledger, &status) == 0 ? (uint64_t)status.st_size : 0;
}

static int add_to_ledger(int ledger, uint64_t blocks) {
    static const char marks[1024];
    int error = 0;
    for (uint64_t part = 0; blocks > 0 && !error; blocks -= part) {
        part = blocks < sizeof marks ? blocks : sizeof marks;
        error = os_write_at(ledger, marks, part, 0); /* O_APPEND overrides the offset */
    }
    return error;
}

static bool lock_ledger(int ledger) {
    return os_flock(ledger, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
}

/* Gives up the ledger's lock. Returns whether anything was deleted. */
static bool make_room(disk_share *share, const recording_folder *folder, int ledger,
                      bool is_volume_full, arena *memory) {
    uint64_t before = ledger_total(ledger);
    inventory found;
    inventory_take(&found, folder, memory);
    uint64_t used = found.blocks;
    uint64_t limit = share->max_disk / DISK_BLOCK_SIZE;
    if (is_volume_full) {
        share->volume_blocks = used;
        uint64_t needed = units_for(disk_share_chunk_size(share, true), DISK_BLOCK_SIZE) + 1;
        limit = used > needed ? used - needed : 0;
    }
    if (used > limit) {
        evict(&found, limit, share, is_volume_full);
    }
    inventory_free(&found);
    uint64_t after = ledger_total(ledger);
    os_truncate(ledger, found.blocks + (after > before ? after - before : 0));
    os_flock(ledger, LOCK_UN); /* a child forked meanwhile shares the lock */
    return found.blocks < used;
}

void retention_note_chunk(disk_share *share, const recording_folder *folder, uint64_t chunk_size,
                          bool is_first, arena *memory) {
    int ledger = open_ledger(folder);
    int error = add_to_ledger(ledger, units_for(chunk_size, DISK_BLOCK_SIZE) + is_first);
    uint64_t total = ledger_total(ledger);
    share->full_in_a_row = 0;
    if (share->volume_blocks && total > share->volume_blocks) {
        share->volume_blocks = total;
    }
    /* With no ledger to go by, count the chunks themselves. */
    bool may_be_over = error || total > share->max_disk / DISK_BLOCK_SIZE;
    if (may_be_over && lock_ledger(ledger)) {
        make_room(share, folder, ledger, false, memory);
    } else if (may_be_over) { /* on a busy machine, hundreds can write faster than one deletes */
        prune_own_chunks(folder, share, memory);
    }
    close_ledger(ledger);
}

bool retention_note_full_volume(disk_share *share, const recording_folder *folder, arena *memory) {
    /* Ever more rarely, or another writer that takes all it gets would eat up the recording. */
    if (__builtin_popcountll(++share->full_in_a_row) > 1) {
        return false;
    }
    int ledger = open_ledger(folder);
    int tries = 0;
    for (; tries < LOCK_TRIES && !lock_ledger(ledger); tries++) {
        _Atomic uint32_t never_woken = 0;
        os_wait(&never_woken, 0, LOCK_PAUSE_NS);
    }
    bool may_have_room = true;
    if (tries == 0) {
        may_have_room = make_room(share, folder, ledger, true, memory);
    } else { /* another process has just made some */
        share->volume_blocks = ledger_total(ledger);
        os_flock(ledger, LOCK_UN);
    }
    close_ledger(ledger);
    return may_have_room;
}
