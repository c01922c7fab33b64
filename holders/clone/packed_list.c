#include "holders/clone/packed_list.h"

enum { WORD_BITS = 64, BLOCK_LENGTH = 2 * WORD_BITS };

typedef struct packed_block {
    uint64_t least;
    uint32_t first_pair; /* of words; a block has as many pairs as its width */
    uint8_t width;
    uint8_t shift; /* low bits that all its distances lack, as those of addresses do */
} packed_block;

static void pack_block(packed_list *list) {
    const uint64_t *numbers = list->unpacked;
    packed_block block = {.least = UINT64_MAX, .first_pair = (uint32_t)(list->words.count / 2)};
    for (size_t i = 0; i < BLOCK_LENGTH; i++) {
        block.least = numbers[i] < block.least ? numbers[i] : block.least;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK_LENGTH; i++) {
        bits |= numbers[i] - block.least;
    }
    if (bits) {
        block.shift = (uint8_t)__builtin_ctzll(bits);
        block.width = (uint8_t)(WORD_BITS - __builtin_clzll(bits) - block.shift);
    }
    SCRATCH_APPEND(list->blocks) = block;
    unsigned __int128 waiting = 0;
    for (size_t i = 0, waiting_bits = 0; bits && i < BLOCK_LENGTH; i++) {
        waiting |= (unsigned __int128)((numbers[i] - block.least) >> block.shift) << waiting_bits;
        if ((waiting_bits += block.width) >= WORD_BITS) {
            SCRATCH_APPEND(list->words) = (uint64_t)waiting;
            waiting >>= WORD_BITS;
            waiting_bits -= WORD_BITS;
        }
    }
}

void packed_append(packed_list *list, uint64_t number) {
    if (!list->unpacked) {
        list->unpacked = scratch_map(BLOCK_LENGTH * sizeof *list->unpacked);
    }
    list->unpacked[list->count++ % BLOCK_LENGTH] = number;
    if (list->count % BLOCK_LENGTH == 0) {
        pack_block(list);
    }
}

uint64_t packed_at(const packed_list *list, size_t index) {
    if (index / BLOCK_LENGTH == list->blocks.count) {
        return list->unpacked[index % BLOCK_LENGTH];
    }
    packed_block block = list->blocks.items[index / BLOCK_LENGTH];
    if (block.width == 0) {
        return block.least;
    }
    size_t bit = index % BLOCK_LENGTH * block.width;
    const uint64_t *word = &list->words.items[(size_t)2 * block.first_pair + bit / WORD_BITS];
    uint64_t distance = word[0] >> bit % WORD_BITS;
    if (bit % WORD_BITS + block.width > WORD_BITS) {
        distance |= word[1] << (WORD_BITS - bit % WORD_BITS);
    }
    return block.least + ((distance & UINT64_MAX >> (WORD_BITS - block.width)) << block.shift);
}
