#include "decoder/paths.h"

typedef struct stored_holder {
    tenure_holder public;
    uint64_t key;
    size_t depth;
    UT_hash_handle hh;
} stored_holder;

const tenure_link *paths_link_to(chunk_paths *paths, raw_chunk *chunk, uint64_t object_key) {
    object_record object = {0};
    reference_record reference = {0};
    stored_holder *holder = NULL;
    if (raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT, object_key, &object) &&
        raw_chunk_read_constant(chunk, TYPE_REFERENCE, object.referrer, &reference)) {
        HASH_FIND(hh, paths->holders, &reference.holder, sizeof reference.holder, holder);
    }
    if (!holder) {
        return NULL;
    }
    text_record field = {0};
    raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT_FIELD, reference.field, &field);
    tenure_link *link = own(&paths->owned, NEW(tenure_link));
    *link = (tenure_link){&holder->public, field.text, (uint32_t)reference.skipped};
    return link;
}

size_t paths_note_holder(chunk_paths *paths, catalog *names, raw_chunk *chunk,
                         const holder_record *record) {
    object_record object = {0};
    raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT, record->object, &object);
    stored_holder *holder = own(&paths->owned, NEW(stored_holder));
    holder->key = record->object;
    holder->public = (tenure_holder){
        .type = record->is_typed ? catalog_class_name(names, chunk, object.type) : NULL,
        .size = record->size,
        .trace = catalog_trace(names, record->stack),
        .is_cut = record->is_cut != 0,
        .link = paths_link_to(paths, chunk, record->object),
    };
    HASH_ADD(hh, paths->holders, key, sizeof holder->key, holder);
    const tenure_link *link = holder->public.link;
    return holder->depth = link ? ((const stored_holder *)link->holder)->depth + 1 : 0;
}

void paths_free(chunk_paths *paths) {
    HASH_CLEAR(hh, paths->holders);
    free_owned(&paths->owned);
}
