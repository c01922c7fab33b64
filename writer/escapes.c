#include "writer/escapes.h"

#include <fcntl.h>
#include <string.h>

#include "base/hash.h"
#include "format/escapes.h"

enum { MAX_PROBES = 8 };

/* Others may be able to write in the root. So it must be no link, of either kind. */
static int open_notes(const recording_folder *folder) {
    int root = os_open(folder->root, O_PATH | O_DIRECTORY);
    if (root < 0) {
        return root;
    }
    int file = os_open_in(root, make_phrase(ESCAPES_PREFIX "%u", os_user_id()).text,
                          O_RDWR | O_CREAT | O_NOFOLLOW);
    os_close(root);
    struct stat status;
    if (file >= 0 && (os_fstat(file, &status) || !S_ISREG(status.st_mode) || status.st_nlink > 1)) {
        os_close(file);
        return -1;
    }
    return file;
}

/* The offset of the slot that has this program, or else of the oldest near its home. */
static uint64_t find_slot(int file, const escape_note *note, escape_note *held) {
    uint64_t home = XXH64(note->program, strlen(note->program), note->run_id);
    uint64_t oldest = 0;
    int64_t oldest_ns = INT64_MAX;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        uint64_t offset = (home + probe) % ESCAPE_SLOTS * sizeof *note;
        *held = (escape_note){0};
        os_read_at(file, held, sizeof *held, offset);
        if (held->run_id == note->run_id &&
            memcmp(held->program, note->program, sizeof note->program) == 0) {
            return offset;
        }
        if (held->unix_ns < oldest_ns) {
            oldest = offset;
            oldest_ns = held->unix_ns;
        }
    }
    *held = (escape_note){0};
    return oldest;
}

void escapes_note(const recording_folder *folder, const char *program, const char *cause) {
    int file = open_notes(folder);
    if (file < 0) {
        return;
    }
    escape_note note = {.unix_ns = os_wall_ns(), .pid = os_process_id(), .run_id = folder->run_id};
    escape_note held;
    copy_text(note.cause, sizeof note.cause, cause);
    copy_text(note.program, sizeof note.program, program);
    uint64_t offset = find_slot(file, &note, &held);
    if (cause || held.pid == note.pid) {
        note = cause ? note : (escape_note){0};
        uint64_t mask = os_block_signals();
        os_write_at(file, &note, sizeof note, offset);
        os_restore_signals(mask);
    }
    os_close(file);
}
