/* The unwind rules learnt so far. All zero is an empty cache that cannot learn yet. */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "platform/lock.h"
#include "platform/side_stack.h"
#include "stacks/rule_learner.h"

enum { MAX_RULES = 16384, RULE_CACHE_SETS = 8192, RULE_CACHE_WAYS = 4 };

enum { RULE_WORDS = sizeof(unwind_rule) / sizeof(uint64_t) };

_Static_assert(sizeof(unwind_rule) == RULE_WORDS * sizeof(uint64_t), "whole words");

typedef struct cached_rule {
    _Atomic uint64_t key; /* the address, mixed with its object's tag; 0 while the rule changes */
    _Atomic uint64_t rule[RULE_WORDS];
} cached_rule;

typedef struct rule_cache {
    /* A ring, in the order of learning. A sample finds the processor's caches cold, and the rules
     * of one stack then lie side by side. */
    _Alignas(64) cached_rule rules[MAX_RULES];
    _Atomic uint16_t sets[RULE_CACHE_SETS][RULE_CACHE_WAYS]; /* places in the ring, newest first */
    _Atomic uint16_t followers[MAX_RULES]; /* the place that was asked for next, the last time */
    uint16_t newest;
    const rule_learner *_Atomic learner;
    uintptr_t coroutine_bottom; /* the return address that makecontext plants */
    timed_lock learning;        /* held across fork, or the child could inherit libunwind's mutex */
    side_stack learning_stack;
} rule_cache;

/* Lets the cache learn. Calls dlopen, so never from a hook. */
void rule_cache_load_learner(rule_cache *cache);

enum { NO_RULE = -1 };

/* Returns the rule's place, or NO_RULE if it cannot be learnt now. Any thread may call these. */
int rule_cache_find(rule_cache *cache, const code_object *object, uintptr_t address,
                    unwind_rule *rule);

static inline uint64_t rule_key(const code_object *object, uintptr_t address) {
    return address ^ object->tag;
}

/* False if the rule at that place has another key. */
static inline bool rule_cache_read(const rule_cache *cache, int place, uint64_t key,
                                   unwind_rule *rule) {
    const cached_rule *cached = &cache->rules[place];
    if (cached->key != key) {
        return false;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < RULE_WORDS; i++) {
        uint64_t word = cached->rule[i];
        memcpy((char *)rule + i * sizeof word, &word, sizeof word);
    }
    return cached->key == key;
}

/* As rule_cache_find, for the frame after the one whose rule is at `before`. A function is mostly
 * called from where it was before, and that guess needs no hash and saves a cache miss. */
static inline int rule_cache_find_next(rule_cache *cache, int before, const code_object *object,
                                       uintptr_t address, unwind_rule *rule) {
    int place = cache->followers[before];
    if (rule_cache_read(cache, place, rule_key(object, address), rule)) {
        return place;
    }
    place = rule_cache_find(cache, object, address, rule);
    if (place != NO_RULE) {
        atomic_store_explicit(&cache->followers[before], (uint16_t)place, memory_order_relaxed);
    }
    return place;
}
