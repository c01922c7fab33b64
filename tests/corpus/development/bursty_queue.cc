// Jobs come in bursts, and a worker thread drains each burst before the next.
// Leaks: none
// Threads: yes
#include "tests/corpus/corpus.h"

#include <mutex>
#include <queue>
#include <thread>
#include <vector>

static std::mutex lock;
static std::queue<std::vector<char>> jobs;

NOINLINE static void submit_burst(size_t count) {
    std::lock_guard<std::mutex> guard(lock);
    while (count-- > 0) {
        jobs.emplace(random_between(1 * KB, 4 * KB));
    }
}

static void work(struct run run) {
    while (next_tick(&run)) {
        std::lock_guard<std::mutex> guard(lock);
        for (int i = 0; i < 70 && !jobs.empty(); i++) {
            jobs.pop();
        }
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    std::thread worker(work, run);
    while (next_tick(&run)) {
        if (run.tick % 130 == 0) {
            submit_burst(random_between(2000, 8000));
        }
    }
    worker.join();
}
