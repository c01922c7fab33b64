// Three threads register calls in a shared map, and erase only those that are answered.
// Leaks: Calls::begin
// Threads: yes
#include "tests/corpus/corpus.h"

#include <map>
#include <mutex>
#include <thread>
#include <vector>

class Calls {
  public:
    NOINLINE size_t begin(size_t size) {
        std::lock_guard<std::mutex> guard(lock);
        pending[++last].resize(size);
        return last;
    }

    void finish(size_t id) {
        std::lock_guard<std::mutex> guard(lock);
        pending.erase(id);
    }

  private:
    std::mutex lock;
    std::map<size_t, std::vector<char>> pending;
    size_t last = 0;
};

static void make_calls(Calls *calls, struct run run) {
    std::vector<size_t> in_flight(1500);
    size_t next = 0;
    while (next_tick(&run)) {
        for (int i = 0; i < 30; i++) {
            size_t &id = in_flight[next++ % in_flight.size()];
            if (random_below(8) != 0) {
                calls->finish(id);
            }
            id = calls->begin(random_between(500, 3500));
        }
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    auto *calls = new Calls;
    std::thread first(make_calls, calls, run);
    std::thread second(make_calls, calls, run);
    make_calls(calls, run);
    first.join();
    second.join();
}
