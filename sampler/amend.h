/* What can happen to a sample after its birth. Those that need the sampler's lock take it. */
#pragma once

#include "sampler/sampler.h"

/* These never wait. A sample that is dropped is counted as such. */
void sampler_release(tenure_heap *heap, uintptr_t address);
void sampler_release_range(const tenure_heap *heap, uintptr_t start, size_t size);
void sampler_drop_range(const tenure_heap *heap, uintptr_t start, size_t size);
bool sampler_may_hold(const tenure_heap *heap, const void *object);

/* False if the lock could not be had. */
bool sampler_unmap(address_range range);

void sampler_move(tenure_heap *heap, uintptr_t from, uintptr_t to);
void sampler_round_up(tenure_heap *heap, uintptr_t address, size_t size);
void sampler_set_frames(tenure_heap *heap, uintptr_t address, const tenure_stack *language);
void sampler_set_type(tenure_heap *heap, uintptr_t address, const char *type);

void sampler_note_thread_exit(uint32_t thread_id);
void sampler_note_fiber_exit(const tenure_heap *heap, uint64_t fiber);
void sampler_note_unloading(const tenure_heap *heap, const char *file);

/* The id of a heap in which the thread has samples that await their frames, or -1. */
int sampler_heap_awaiting_frames(uint32_t thread_id);

/* Gives those samples their frames. With NULL, they keep their native ones. */
void sampler_give_frames(const tenure_heap *heap, uint32_t thread_id, const tenure_stack *language);
