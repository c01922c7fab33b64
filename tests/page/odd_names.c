/* Its function, its thread and a line of its source would all be markup, if they were not kept as
 * text. It keeps 3,000 bytes, and loses 500. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

void *kept[3];

void keep(void) __asm__("\"</script><img src=x onerror=alert(1)>\"");

void keep(void) {
    for (int i = 0; i < 3; i++) {
        kept[i] = malloc(1000); /* </script><img src=y onerror=alert(2)> */
    }
}

static void *work(void *unused) {
    prctl(PR_SET_NAME, "<img src=z>");
    keep();
    return unused;
}

static void lose(void) {
    for (int i = 0; i < 50; i++) {
        *(char *)malloc(10) = 1; /* the line that loses */
    }
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    lose();
    return 0;
}
