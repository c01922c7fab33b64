#include <string.h>

char *kept[1 << 16];

/* libc allocates this, by a call of its own. */
void keep_in_plugin(void) {
    static unsigned count;
    char text[500] = "";
    memset(text, 'x', sizeof text - 1);
    kept[count++ % (1 << 16)] = strdup(text);
}
