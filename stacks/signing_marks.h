/* A function that signs its return address says so by an instruction in its unwind data, at which
 * libunwind 1.6 gives up. The walk strips every signature anyway, so libunwind is shown a no-op. */
#pragma once

#include "base/address_range.h"

/* `word` is what lies at the aligned `address`. `unread` is the rest of a function's instructions,
 * which must be readable. It moves up to the word, so ask in rising order. */
uint64_t without_signing_marks(address_range *unread, uintptr_t address, uint64_t word);

/* A quick test, which most functions fail. */
bool may_have_signing_marks(address_range code);
