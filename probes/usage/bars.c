#include "probes/usage/bars.h"

#include <string.h>

#include "base/chance.h"

static int eighths_of(double share, int width) {
    return share > 0 ? (int)max(1, min(share, 1) * width * 8 + 0.5) : 0;
}

static char *put_rightwards(char *out, int eighths, int width) {
    static const char *const cells[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    for (; width > 0; width--, eighths -= 8) {
        out = stpcpy(out, cells[eighths > 8 ? 8 : eighths > 0 ? eighths : 0]);
    }
    return out;
}

/* Unicode has fewer blocks that lean right. */
static char *put_leftwards(char *out, int eighths, int width) {
    while (width-- > 0) {
        int filled = eighths - 8 * width;
        out = stpcpy(out, filled > 6 ? "█" : filled > 2 ? "▐" : filled > 0 ? "▕" : " ");
    }
    return out;
}

bar filled_bar(double share, int width) {
    bar made;
    put_rightwards(made.text, eighths_of(share, width), width);
    return made;
}

bar signed_bar(double share, int width) {
    bar made;
    char *mark = put_leftwards(made.text, eighths_of(-share, width), width);
    put_rightwards(stpcpy(mark, "│"), eighths_of(share, width), width);
    return made;
}
