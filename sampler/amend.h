/* What can happen to a sample after its birth. Those that need the sampler's lock take it. */
#pragma once

#include "sampler/sampler.h"

/* These two never wait. */
void sampler_release(sampler *self, tenure_heap *heap, uintptr_t address);
void sampler_release_range(sampler *self, const tenure_heap *heap, uintptr_t start, size_t size);

/* False if the lock could not be had. */
bool sampler_unmap(sampler *self, address_range range);

void sampler_move(sampler *self, tenure_heap *heap, uintptr_t from, uintptr_t to);
void sampler_round_up(sampler *self, tenure_heap *heap, uintptr_t address, size_t size);
void sampler_set_type(sampler *self, tenure_heap *heap, uintptr_t address, const char *type);

/* The id of a heap in which the thread has samples that await their frames, or -1. */
int sampler_heap_awaiting_frames(sampler *self, uint32_t thread_id);

/* Gives those samples their frames. With NULL, they keep their native ones. */
void sampler_give_frames(sampler *self, const tenure_heap *heap, uint32_t thread_id,
                         const tenure_stack *language);
