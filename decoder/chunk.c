/* An open chunk: its bytes, and the records that were read from them. */
#include "decoder/chunk_listing.h"
#include "decoder/jvm_events.h"
#include "decoder/mapped_file.h"
#include "decoder/tenure_events.h"
#include "decoder/values.h"

struct tenure_chunk {
    mapped_file file;
    raw_chunk raw;
    chunk_chains chains;
    chunk_records records;
};

static const char *read_chunk(tenure_reader *reader, tenure_chunk *chunk,
                              const tenure_chunk_info *info) {
    if (info->offset >= chunk->file.size) {
        return "has shrunk since it was listed";
    }
    const char *fault = raw_chunk_read(&chunk->raw, chunk->file.bytes + info->offset,
                                       chunk->file.size - info->offset, &reader->known_types);
    fault = fault ? fault : raw_chunk_index_constants(&chunk->raw);
    if (fault) {
        return fault;
    }
    catalog *names = &((stored_process *)info->process)->names;
    if (info->process->is_tenure) {
        return read_tenure_events(&chunk->raw, names, &chunk->chains, &chunk->records);
    }
    read_jvm_events(&chunk->raw, (const found_chunk *)info, names, &chunk->chains, &chunk->records);
    return NULL;
}

tenure_chunk *tenure_chunk_open(tenure_reader *reader, const tenure_chunk_info *info) {
    mapped_file file;
    char *unmapped = map_file(info->system_path, &file, &reader->unpacked);
    if (unmapped) {
        note_problem(reader, info->path, 0, own(&reader->owned, unmapped));
        return NULL;
    }
    tenure_chunk *chunk = NEW(tenure_chunk);
    chunk->file = file;
    const char *fault = read_chunk(reader, chunk, info);
    if (fault) {
        note_problem(reader, info->path, info->offset, fault);
        tenure_chunk_close(chunk);
        return NULL;
    }
    return chunk;
}

void tenure_chunk_close(tenure_chunk *chunk) {
    if (chunk) {
        chains_free(&chunk->chains);
        raw_chunk_free(&chunk->raw);
        unmap_file(&chunk->file);
        free(chunk->records.samples.items);
        free(chunk->records.trace_totals.items);
        free(chunk->records.heaps.items);
        free(chunk->records.thinnings.items);
        free(chunk->records.wait_totals.items);
        free(chunk->records.long_waits.items);
        free(chunk->records.thread_totals.items);
        free(chunk);
    }
}

const tenure_sample *tenure_chunk_sample(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.samples, index);
}

const tenure_trace_total *tenure_chunk_trace_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.trace_totals, index);
}

const tenure_heap_total *tenure_chunk_heap_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.heaps, index);
}

const tenure_thinning *tenure_chunk_thinning(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.thinnings, index);
}

const tenure_wait_total *tenure_chunk_wait_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.wait_totals, index);
}

const tenure_long_wait *tenure_chunk_long_wait(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.long_waits, index);
}

const tenure_thread_total *tenure_chunk_thread_total(const tenure_chunk *chunk, size_t index) {
    return ITEM_OR_NULL(chunk->records.thread_totals, index);
}

const tenure_module *tenure_chunk_program(const tenure_chunk *chunk) {
    return chunk->records.program;
}

tenure_value tenure_chunk_events(tenure_chunk *chunk) {
    return events_as_value(&chunk->raw);
}
