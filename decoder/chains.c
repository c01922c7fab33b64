#include "decoder/chains.h"

typedef struct stored_holder {
    tenure_holder public;
    size_t depth;
} stored_holder;

const tenure_link *chains_link_to(chunk_chains *chains, raw_chunk *chunk, uint64_t object_key) {
    object_record object = {0};
    reference_record reference = {0};
    stored_holder *holder = NULL;
    if (raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT, object_key, &object) &&
        raw_chunk_read_constant(chunk, TYPE_REFERENCE, object.referrer, &reference)) {
        holder = DICTIONARY_FIND(&chains->holders, reference.holder);
    }
    if (!holder) {
        return NULL;
    }
    text_record field = {0};
    raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT_FIELD, reference.field, &field);
    tenure_link *link = own(&chains->owned, NEW(tenure_link));
    *link = (tenure_link){&holder->public, field.text, (uint32_t)reference.skipped};
    return link;
}

void chains_note_holding(chunk_chains *chains, const holding_record *record) {
    if (!DICTIONARY_FIND(&chains->holdings, record->object)) {
        *DICTIONARY_ADD(&chains->holdings, record->object, holding_record) = *record;
    }
}

holding_record chains_holding_of(const chunk_chains *chains, uint64_t object_key) {
    const holding_record *found = DICTIONARY_FIND(&chains->holdings, object_key);
    return found ? *found : (holding_record){0};
}

size_t chains_note_holder(chunk_chains *chains, catalog *names, raw_chunk *chunk,
                          const holder_record *record) {
    object_record object = {0};
    raw_chunk_read_constant(chunk, TYPE_OLD_OBJECT, record->object, &object);
    tenure_holder holder = {
        .type = record->is_typed ? catalog_class_name(names, chunk, object.type) : NULL,
        .size = record->size,
        .trace = catalog_trace(names, record->stack),
        .is_cut = record->is_cut != 0,
        .link = chains_link_to(chains, chunk, record->object),
        .family = family_in(chains_holding_of(chains, record->object)),
    };
    size_t depth = holder.link ? ((const stored_holder *)holder.link->holder)->depth + 1 : 0;
    if (!DICTIONARY_FIND(&chains->holders, record->object)) { /* a repeated key is ignored */
        *DICTIONARY_ADD(&chains->holders, record->object, stored_holder) =
            (stored_holder){holder, depth};
    }
    return depth;
}

void chains_free(chunk_chains *chains) {
    dictionary_free(&chains->holders);
    dictionary_free(&chains->holdings);
    free_owned(&chains->owned);
}
