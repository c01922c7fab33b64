/* Compares the CPU time and the peak memory of one command under several set-ups.
 *
 * Runs made one after another differ by 10% on a shared machine. So each round starts all set-ups
 * at once, pinned to one core, where they see the same machine; the result is the median, over the
 * rounds, of each one's CPU time over the first one's.
 *
 * Usage: compare ROUNDS NAME COMMAND [NAME COMMAND]... */
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/median.h"

typedef struct setup {
    const char *name, *command;
    pid_t child;
    double *seconds, *megabytes; /* one for each round */
} setup;

static void pin_to_one_core(void) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static pid_t start(const char *command) {
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "w", stdout)) {
            execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        }
        _exit(127);
    }
    return child;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void run_round(setup *setups, size_t count, size_t round) {
    for (size_t i = 0; i < count; i++) {
        setup *each = &setups[(i + round) % count]; /* none is always first */
        each->child = start(each->command);
    }
    for (setup *each = setups; each < setups + count; each++) {
        int status = 0;
        struct rusage usage;
        if (wait4(each->child, &status, 0, &usage) < 0 || status != 0) {
            fprintf(stderr, "compare: this failed: %s\n", each->command);
            exit(1);
        }
        each->seconds[round] = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
        each->megabytes[round] = (double)usage.ru_maxrss * 1024 / 1e6;
    }
}

typedef struct spread {
    double low, middle, high; /* quartiles */
} spread;

/* Of the values over their baselines, or of the values alone if there are none. */
static spread spread_of(const double *values, const double *baselines, size_t count) {
    double *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = baselines ? values[i] / baselines[i] : values[i];
    }
    spread found = {.middle = median(sorted, count)};
    found.low = sorted[count / 4];
    found.high = sorted[count - 1 - count / 4];
    free(sorted);
    return found;
}

static void print_table(const setup *setups, size_t count, size_t rounds) {
    printf("  %-10s %8s %10s %11s %14s %10s\n", "", "CPU", "over first", "over before",
           "its quartiles", "peak added");
    for (const setup *each = setups; each < setups + count; each++) {
        const setup *before = each > setups ? each - 1 : each;
        spread over_before = spread_of(each->seconds, before->seconds, rounds);
        printf("  %-10s %6.2f s %10.3f %11.3f %8.3f %5.3f %7.1f MB\n", each->name,
               spread_of(each->seconds, NULL, rounds).middle,
               spread_of(each->seconds, setups->seconds, rounds).middle, over_before.middle,
               over_before.low, over_before.high,
               spread_of(each->megabytes, NULL, rounds).middle -
                   spread_of(setups->megabytes, NULL, rounds).middle);
    }
}

int main(int argc, char **argv) {
    size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (rounds == 0 || argc < 4 || argc % 2 != 0) {
        fputs("Usage: compare ROUNDS NAME COMMAND [NAME COMMAND]...\n", stderr);
        return 2;
    }
    owned_memory owned = {0};
    size_t count = (size_t)argc / 2 - 1;
    setup *setups = own(&owned, allocate(count, sizeof *setups));
    for (size_t i = 0; i < count; i++) {
        setups[i] = (setup){.name = argv[2 + 2 * i],
                            .command = argv[3 + 2 * i],
                            .seconds = own(&owned, allocate(rounds, sizeof(double))),
                            .megabytes = own(&owned, allocate(rounds, sizeof(double)))};
    }
    pin_to_one_core();
    for (size_t round = 0; round < rounds; round++) {
        run_round(setups, count, round);
    }
    print_table(setups, count, rounds);
    free_owned(&owned);
    return 0;
}
