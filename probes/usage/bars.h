/* Bars of block characters, padded with spaces to their full width. */
#pragma once

#include <stdbool.h>

enum { WIDEST_BAR = 32 };

typedef struct bar {
    char text[(2 * WIDEST_BAR + 1) * sizeof "█"];
} bar;

/* `share` is from 0 to 1. Anything above 0 shows. */
bar filled_bar(double share, int width);

/* `share` is from -1 to 1. It grows left or right from a zero mark, with `width` on each side. */
bar signed_bar(double share, int width);
