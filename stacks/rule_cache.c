#include "stacks/rule_cache.h"

#include <stdatomic.h>
#include <string.h>
#include <ucontext.h>

static void never_runs(void) {}

static uintptr_t find_coroutine_bottom(void) {
    uintptr_t stack[32] = {0};
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, never_runs, 0);
    return *(const uintptr_t *)context.uc_mcontext.gregs[REG_RSP];
}

void rule_cache_load_learner(rule_cache *cache) {
    if (!cache->learner) {
        cache->coroutine_bottom = find_coroutine_bottom();
        cache->learner = rule_learner_load();
    }
}

typedef struct question {
    const rule_learner *learner;
    const code_object *object;
    uintptr_t address;
    unwind_rule *answer;
} question;

static void ask(void *argument) {
    const question *asked = argument;
    *asked->answer = rule_learner_learn(asked->learner, asked->object, asked->address);
}

_Static_assert(sizeof(unwind_rule) == RULE_WORDS * sizeof(uint64_t), "whole words");

enum { NOT_FOUND = -1 };

static bool read_rule(const cached_rule *cached, uint64_t key, unwind_rule *rule) {
    uint64_t words[RULE_WORDS];
    if (cached->key != key) {
        return false;
    }
    for (size_t i = 0; i < RULE_WORDS; i++) {
        words[i] = cached->rule[i];
    }
    memcpy(rule, words, sizeof *rule);
    return cached->key == key;
}

static void write_rule(cached_rule *cached, uint64_t key, const unwind_rule *rule) {
    uint64_t words[RULE_WORDS];
    memcpy(words, rule, sizeof words);
    cached->key = 0;
    for (size_t i = 0; i < RULE_WORDS; i++) {
        cached->rule[i] = words[i];
    }
    cached->key = key;
}

__attribute__((noinline)) static int learn(rule_cache *cache, _Atomic uint16_t *set,
                                           const code_object *object, uintptr_t address,
                                           unwind_rule *rule) {
    /* Its holder may be a fork, whose handlers may be waiting for this thread. */
    if (!cache->learner || !lock_try_briefly(&cache->learning)) {
        return NOT_FOUND;
    }
    side_stack_call(&cache->learning_stack, ask,
                    &(question){cache->learner, object, address, rule});
    uint16_t place = cache->newest = (uint16_t)((cache->newest + 1) % MAX_RULES);
    write_rule(&cache->rules[place], address ^ object->tag, rule);
    for (int way = RULE_CACHE_WAYS - 1; way > 0; way--) {
        set[way] = set[way - 1];
    }
    set[0] = place;
    lock_release(&cache->learning);
    return place;
}

/* Returns the rule's place. */
static int find_or_learn(rule_cache *cache, const code_object *object, uintptr_t address,
                         unwind_rule *rule) {
    uint64_t key = address ^ object->tag;
    _Atomic uint16_t *set =
        cache->sets[(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % RULE_CACHE_SETS];
    for (int way = 0; way < RULE_CACHE_WAYS; way++) {
        uint16_t place = set[way];
        if (read_rule(&cache->rules[place], key, rule)) {
            return place;
        }
    }
    return learn(cache, set, object, address, rule);
}

bool rule_cache_find(rule_cache *cache, const code_object *object, uintptr_t address,
                     unwind_rule *rule) {
    return find_or_learn(cache, object, address, rule) != NOT_FOUND;
}

bool rule_cache_find_next(rule_cache *cache, const code_object *object, uintptr_t address,
                          unwind_rule *rule) {
    /* A function is mostly called from where it was before, and the guess saves a cache miss. */
    int place = cache->followers[cache->last_found];
    if (!read_rule(&cache->rules[place], address ^ object->tag, rule) &&
        (place = find_or_learn(cache, object, address, rule)) == NOT_FOUND) {
        return false;
    }
    cache->last_found = cache->followers[cache->last_found] = (uint16_t)place;
    __builtin_prefetch(&cache->rules[cache->followers[cache->followers[place]]]);
    return true;
}
