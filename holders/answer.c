#include "holders/answer.h"

#include <string.h>

#include "platform/os.h"

enum { TEXT_ROOM = 32 << 20, LONGEST_TEXT = 1024, ROOM_FOR_PROBLEMS = 1 << 20 };

search_answer *answer_open(size_t heaps, size_t slots) {
    size_t outcomes_at = sizeof(search_answer);
    size_t samples_at = outcomes_at + heaps * sizeof(heap_outcome);
    size_t roots_at = samples_at + slots * sizeof(sample_chain);
    size_t holders_at = roots_at + (1 + 2 * slots) * sizeof(chain_root);
    size_t texts_at = holders_at + (1 + slots * (CHAIN_HEAD + CHAIN_TAIL)) * sizeof(chain_holder);
    size_t size = texts_at + TEXT_ROOM + ROOM_FOR_PROBLEMS + LONGEST_TEXT + 1;
    char *memory = os_map_shared(size);
    if (memory) {
        *(search_answer *)memory = (search_answer){
            .mapped_size = size,
            .outcomes = (heap_outcome *)(memory + outcomes_at),
            .samples = (sample_chain *)(memory + samples_at),
            .roots = (chain_root *)(memory + roots_at),
            .holders = (chain_holder *)(memory + holders_at),
            .texts = memory + texts_at,
            .text_size = 1,
        };
    }
    return (search_answer *)memory;
}

void answer_close(search_answer *answer) {
    if (answer) {
        os_unmap(answer, answer->mapped_size);
    }
}

static uint32_t add_text(search_answer *answer, const char *text, size_t room) {
    uint32_t number = answer->text_size;
    if (!text || number > room) {
        return 0;
    }
    size_t length = strnlen(text, LONGEST_TEXT);
    memcpy(answer->texts + number, text, length);
    answer->text_size += (uint32_t)length + 1;
    return number;
}

uint32_t answer_add_text(search_answer *answer, const char *text) {
    return add_text(answer, text, TEXT_ROOM);
}

void answer_refuse(search_answer *answer, uint16_t heap_id, const char *problem) {
    answer->outcomes[heap_id].problem = add_text(answer, problem, TEXT_ROOM + ROOM_FOR_PROBLEMS);
    answer->outcomes[heap_id].is_done = true;
}
