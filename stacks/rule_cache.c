#include "stacks/rule_cache.h"

#include "base/chance.h"

void rule_cache_load_learner(rule_cache *cache) {
    if (!cache->learner) {
        cache->coroutine_bottom = libc_coroutine_bottom();
        cache->learner = rule_learner_load();
    }
}

typedef struct learning_call {
    const rule_learner *learner;
    const code_object *object;
    uintptr_t address;
    unwind_rule *rule;
} learning_call;

static void learn_rule(void *argument) {
    const learning_call *call = argument;
    *call->rule = rule_learner_learn(call->learner, call->object, call->address);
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
    /* A forking thread may hold the lock while the host's fork handlers wait for this one. */
    if (!cache->learner || !lock_try_briefly(&cache->learning, LOCK_RULE_LEARNING)) {
        return NO_RULE;
    }
    side_stack_call(&cache->learning_stack, learn_rule,
                    &(learning_call){cache->learner, object, address, rule});
    uint16_t place = cache->newest = (uint16_t)((cache->newest + 1) % MAX_RULES);
    write_rule(&cache->rules[place], rule_key(object, address), rule);
    for (int way = RULE_CACHE_WAYS - 1; way > 0; way--) {
        set[way] = set[way - 1];
    }
    set[0] = place;
    lock_release(&cache->learning);
    return place;
}

int rule_cache_find(rule_cache *cache, const code_object *object, uintptr_t address,
                    unwind_rule *rule) {
    uint64_t key = rule_key(object, address);
    _Atomic uint16_t *set = cache->sets[(key * GOLDEN_RATIO_64 >> 40) % RULE_CACHE_SETS];
    for (int way = 0; way < RULE_CACHE_WAYS; way++) {
        uint16_t place = set[way];
        if (rule_cache_read(cache, place, key, rule)) {
            return place;
        }
    }
    return learn(cache, set, object, address, rule);
}
