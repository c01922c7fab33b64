/* The unwind rules learnt so far. All zero is an empty cache that cannot learn yet. */
#pragma once

#include "base/lock.h"
#include "base/side_stack.h"
#include "stacks/rule_learner.h"

enum { MAX_RULES = 16384, RULE_CACHE_SETS = 8192, RULE_CACHE_WAYS = 4 };

enum { RULE_WORDS = sizeof(unwind_rule) / sizeof(uint64_t) };

typedef struct cached_rule {
    _Atomic uint64_t key; /* the address, mixed with its object's tag; 0 while the rule changes */
    _Atomic uint64_t rule[RULE_WORDS];
} cached_rule;

typedef struct rule_cache {
    /* A ring, in the order of learning. A sample finds the processor's caches cold, and the rules
     * of one stack then lie side by side. */
    _Alignas(64) cached_rule rules[MAX_RULES];
    _Atomic uint16_t sets[RULE_CACHE_SETS][RULE_CACHE_WAYS]; /* places in the ring, newest first */
    uint16_t followers[MAX_RULES]; /* the place that was asked for next, the last time */
    uint16_t newest, last_found;
    const rule_learner *_Atomic learner;
    uintptr_t coroutine_bottom; /* the return address that makecontext plants */
    timed_lock learning;        /* held across fork, or the child could inherit libunwind's mutex */
    side_stack learning_stack;
} rule_cache;

/* Lets the cache learn. Calls dlopen, so never from a hook. */
void rule_cache_load_learner(rule_cache *cache);

/* False if the rule cannot be learnt just now. Any thread may call the first. The second is faster,
 * but for one thread at a time. */
bool rule_cache_find(rule_cache *cache, const code_object *object, uintptr_t address,
                     unwind_rule *rule);
bool rule_cache_find_next(rule_cache *cache, const code_object *object, uintptr_t address,
                          unwind_rule *rule);
