#include "checkpoint/chain_writer.h"

#include <stdio.h>
#include <string.h>

#include "writer/keys.h"

/* The reference and its field have the key of the object that they lead to. */
static uint64_t write_reference(const path_writer *paths, path_link link, uint64_t key) {
    if (!link.holder) {
        return 0;
    }
    char offset[sizeof "+0xffffffff"];
    snprintf(offset, sizeof offset, "+0x%x", link.field - 1);
    if (link.field) {
        const char *name = link.field & NAMED_FIELD
                               ? answer_text(paths->answer, link.field & ~NAMED_FIELD)
                               : offset;
        chunk_write_constant(paths->writer, TYPE_OLD_OBJECT_FIELD, key, &(text_record){name});
    }
    chunk_write_constant(paths->writer, TYPE_REFERENCE, key,
                         &(reference_record){.field = link.field ? key : 0,
                                             .holder = paths->holder_keys + link.holder,
                                             .skipped = link.skipped});
    return key;
}

static void write_holder(const path_writer *paths, const path_holder *holder, uint64_t key) {
    if (holder->type) {
        write_class(paths->writer, holder_type_key(key), answer_text(paths->answer, holder->type));
    }
    object_record object = {.address = holder->address,
                            .type = holder->type ? holder_type_key(key) : heap_key(holder->heap_id),
                            .referrer = write_reference(paths, holder->link, key)};
    chunk_write_constant(paths->writer, TYPE_OLD_OBJECT, key, &object);
    chunk_write_event(paths->writer, EVENT_HOLDER,
                      &(holder_record){.time = (uint64_t)paths->search->time_ns,
                                       .object = key,
                                       .size = holder->size,
                                       .stack = holder->stack_id,
                                       .is_typed = holder->type != 0,
                                       .is_cut = holder->is_cut});
}

static void write_root(const path_writer *paths, const path_root *root, uint64_t key) {
    const char *path = answer_text(paths->answer, root->module_path);
    const char *name = answer_text(paths->answer, root->name);
    char place[OS_PATH_MAX];
    if (path) {
        snprintf(place, sizeof place, "%s+0x%lx", basename(path), root->address);
        chunk_write_event(paths->writer, EVENT_GLOBAL,
                          &(global_record){.time = (uint64_t)paths->search->time_ns,
                                           .root = key,
                                           .path = path,
                                           .build_id = answer_text(paths->answer, root->build_id),
                                           .address = root->address,
                                           .has_symbol = name != NULL});
    }
    chunk_write_constant(paths->writer, TYPE_ROOT_SYSTEM, key,
                         &(text_record){path ? basename(path) : "native"});
    chunk_write_constant(paths->writer, TYPE_ROOT, key,
                         &(root_record){.name = name || !path ? name : place,
                                        .system = key,
                                        .kind = 1 + root->kind});
}

path_writer path_writer_begin(const path_search *search, chunk_writer *writer) {
    path_writer paths = {search, search ? search->clone.answer : NULL, writer, 0, 0};
    const search_answer *answer = paths.answer;
    if (!answer) {
        return paths;
    }
    paths.holder_keys = view_take_keys(answer->finished_holders) - 1;
    paths.root_keys = view_take_keys(answer->finished_roots) - 1;
    for (uint64_t kind = 0; kind < ROOT_KINDS; kind++) {
        chunk_write_constant(writer, TYPE_ROOT_TYPE, 1 + kind,
                             &(text_record){root_kind_names[kind]});
    }
    for (uint32_t number = 1; number <= answer->finished_roots; number++) {
        write_root(&paths, &answer->roots[number], paths.root_keys + number);
    }
    for (uint32_t number = 1; number <= answer->finished_holders; number++) {
        write_holder(&paths, &answer->holders[number], paths.holder_keys + number);
    }
    return paths;
}

static bool has_succeeded(const path_writer *paths, uint16_t heap_id) {
    return paths->answer && paths->answer->outcomes[heap_id].is_done &&
           !paths->answer->outcomes[heap_id].problem;
}

written_path path_writer_add_sample(const path_writer *paths, const sample *live, size_t slot) {
    written_path written = {.object = live->key};
    if (!has_succeeded(paths, live->details.stack->heap_id) ||
        paths->answer->samples[slot].born_ns != live->details.born_ns) {
        return written;
    }
    const sample_path *path = &paths->answer->samples[slot];
    bool is_doubtful = path->reach == REACH_LOST && paths->answer->misses_memory;
    written.reach = sample_reach_names[is_doubtful ? REACH_UNSURE : path->reach];
    written.root = path->root ? paths->root_keys + path->root : 0;
    if (path->link.holder) {
        /* Other readers would reuse the object of the chunk before, which has no referrer. */
        written.object = view_take_keys(1);
        written.referrer = write_reference(paths, path->link, written.object);
    }
    return written;
}

void path_writer_add_heap(const path_writer *paths, uint16_t heap_id) {
    if (!paths->search || (paths->search->heap_count > 0 && heap_id >= paths->search->heap_count)) {
        return;
    }
    const search_clone *clone = &paths->search->clone;
    const heap_outcome *outcome = paths->answer ? &paths->answer->outcomes[heap_id] : NULL;
    bool is_done = outcome && outcome->is_done;
    chunk_write_event(
        paths->writer, EVENT_SEARCH,
        &(search_record){
            .time = (uint64_t)paths->search->time_ns,
            .heap = heap_key(heap_id),
            .problem = is_done ? answer_text(paths->answer, outcome->problem) : clone->problem,
            .objects = is_done ? outcome->objects : 0,
            .pause = (uint64_t)clone->pause_ns,
            .duration = is_done ? (uint64_t)outcome->duration_ns : 0,
            .misses_memory = paths->answer && paths->answer->misses_memory,
        });
}
