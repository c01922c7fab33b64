/* Usage: workers COUNT SECONDS. Forks workers that each leak 2 MB a second, in step with one
 * another, and are then killed. With a third argument, they instead make that file, and stay until
 * it is gone. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS_PER_SECOND = 20, SESSIONS_PER_STEP = 50, SESSION_SIZE = 2000 };

static void **volatile sessions;

__attribute__((noipa)) static void open_session(void) {
    void **session = malloc(SESSION_SIZE);
    *session = sessions;
    sessions = session;
}

static void work(pthread_barrier_t *step, int seconds, const char *flag) {
    for (int i = 0; i < seconds * STEPS_PER_SECOND; i++) {
        for (int j = 0; j < SESSIONS_PER_STEP; j++) {
            open_session();
        }
        usleep(1000000 / STEPS_PER_SECOND);
        pthread_barrier_wait(step);
    }
    if (flag) {
        close(creat(flag, 0600));
        while (access(flag, F_OK) == 0) {
            poll(NULL, 0, 20);
        }
    }
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    int count = argc > 2 ? atoi(argv[1]) : 0;
    pthread_barrier_t *step =
        mmap(NULL, sizeof *step, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    if (step == MAP_FAILED || pthread_barrier_init(step, &shared, (unsigned)count) != 0) {
        return 2;
    }
    for (int i = 0; i < count; i++) {
        if (fork() == 0) {
            work(step, atoi(argv[2]), argv[3]);
        }
    }
    while (wait(NULL) > 0) {
    }
    return 0;
}
