/* This process's place in a recording. No descriptor stays open between calls. Errors are negated
 * errno values. */
#pragma once

#include "format/layout.h"
#include "platform/os.h"

typedef struct recording_folder {
    char root[OS_PATH_MAX];
    process_identity process;
    file_name own_name;   /* empty until the first chunk */
    uint32_t first_owner; /* of that folder */
    uint64_t run_id;
    void *ledger_mapping, *mark_mapping;
    uint32_t ledger_user;
    uint64_t ledger_inode;
    bool is_missing; /* and was looked for in vain */
} recording_folder;

/* Makes `directory` and its parents, and checks that chunks can be written there. */
int recording_folder_open(recording_folder *folder, const char *directory);
void recording_folder_close(recording_folder *folder);

/* A file in the root, such as the ledger. Makes it if it is missing, and returns its descriptor. */
int recording_folder_open_file(const recording_folder *folder, file_name name, int flags);

/* Call first, and again in a forked child, which keeps the root. The process gets a folder of its
 * own with its first chunk. */
void recording_folder_identify(recording_folder *folder);

/* Returns the descriptor of an empty file that readers do not see. */
int recording_folder_begin_chunk(recording_folder *folder);

/* Call the first before a chunk is published, and the second after the last one. */
void recording_folder_mark_running(recording_folder *folder, int64_t lease_ns);
void recording_folder_mark_ended(recording_folder *folder);

/* Whether the gate of that run is waiting, and in which folder it takes processes. */
bool recording_folder_find_review(const recording_folder *folder, uint64_t run_id,
                                  char path[OS_PATH_MAX]);

/* Both close the file. */
int recording_folder_publish_chunk(const recording_folder *folder, int file, chunk_label label);
void recording_folder_discard_chunk(const recording_folder *folder, int file);

/* After the root was moved or deleted, makes it again, so that `tenure dump` finds the process
 * there. A process that may not make it goes on where it was moved to. */
void recording_folder_recover(recording_folder *folder);

bool recording_folder_has_request(const recording_folder *folder, request_kind kind);
void recording_folder_remove_request(const recording_folder *folder, request_kind kind);

/* Moves on to a root that `user` owns, inside the present one. */
int recording_folder_hand_over(recording_folder *folder, uint32_t user);
