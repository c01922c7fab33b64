#include "stacks/rule_cache.h"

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

__attribute__((noinline)) static const cached_rule *
learn(rule_cache *cache, uint16_t *set, const code_object *object, uintptr_t address) {
    /* Only a fork competes for this lock, and its handlers may be waiting for this thread. */
    if (!cache->learner || !lock_try(&cache->learning)) {
        return NULL;
    }
    cache->newest = (uint16_t)((cache->newest + 1) % MAX_RULES);
    memmove(set + 1, set, (RULE_CACHE_WAYS - 1) * sizeof *set);
    set[0] = cache->newest;
    cached_rule *learnt = &cache->rules[cache->newest];
    learnt->key = address ^ object->tag;
    side_stack_call(&cache->learning_stack, ask,
                    &(question){cache->learner, object, address, &learnt->rule});
    lock_release(&cache->learning);
    return learnt;
}

static const cached_rule *find_or_learn(rule_cache *cache, const code_object *object,
                                        uintptr_t address) {
    uint64_t key = address ^ object->tag;
    /* A function is mostly called from where it was before, and the guess saves a cache miss. */
    const cached_rule *guess = &cache->rules[cache->followers[cache->last_found]];
    if (guess->key == key) {
        return guess;
    }
    uint16_t *set = cache->sets[(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) % RULE_CACHE_SETS];
    for (int way = 0; way < RULE_CACHE_WAYS; way++) {
        if (cache->rules[set[way]].key == key) {
            return &cache->rules[set[way]];
        }
    }
    return learn(cache, set, object, address);
}

const unwind_rule *rule_cache_find(rule_cache *cache, const code_object *object,
                                   uintptr_t address) {
    const cached_rule *found = find_or_learn(cache, object, address);
    if (!found) {
        return NULL;
    }
    uint16_t place = (uint16_t)(found - cache->rules);
    cache->followers[cache->last_found] = place;
    cache->last_found = place;
    __builtin_prefetch(&cache->rules[cache->followers[cache->followers[place]]]);
    return &found->rule;
}
