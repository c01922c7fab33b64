#include "decoder/chains.h"

typedef struct stored_holder {
    tenure_holder public;
    size_t depth;
} stored_holder;

const tenure_link *paths_link_to(chunk_paths *paths, raw_chunk *chunk, uint64_t object_key) {
    object_record object = {0};
    reference_record reference = {0};
    stored_holder *holder = NULL;
    if (raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT, object_key, &object) &&
        raw_chunk_read_constant(chunk, TYPE_REFERENCE, object.referrer, &reference)) {
        holder = DICTIONARY_FIND(&paths->holders, reference.holder);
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
    tenure_holder holder = {
        .type = record->is_typed ? catalog_class_name(names, chunk, object.type) : NULL,
        .size = record->size,
        .trace = catalog_trace(names, record->stack),
        .is_cut = record->is_cut != 0,
        .link = paths_link_to(paths, chunk, record->object),
    };
    size_t depth = holder.link ? ((const stored_holder *)holder.link->holder)->depth + 1 : 0;
    if (!DICTIONARY_FIND(&paths->holders, record->object)) { /* a repeated key is ignored */
        *DICTIONARY_ADD(&paths->holders, record->object, stored_holder) =
            (stored_holder){holder, depth};
    }
    return depth;
}

void paths_free(chunk_paths *paths) {
    dictionary_free(&paths->holders);
    free_owned(&paths->owned);
}
