/* Learns unwind rules from libunwind, which never sees a real stack: it takes one step on an
 * imaginary machine whose registers and stack words are recognisable markers. Where the markers end
 * up is the rule. That keeps libunwind's locks, descriptors and crashes away from the host. */
#pragma once

#include "platform/code_object.h"
#include "stacks/unwind_rule.h"

typedef struct rule_learner rule_learner;

/* Loads libunwind privately. Calls dlopen and malloc, so never from a hook. NULL on failure. */
rule_learner *rule_learner_load(void);

/* Takes about 4 KiB of stack and libunwind's own mutex. */
unwind_rule rule_learner_learn(const rule_learner *learner, const code_object *object,
                               uintptr_t address);
