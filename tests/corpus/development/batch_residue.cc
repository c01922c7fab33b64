// Each batch is flushed after 0.8 seconds, but its failed rows stay: a sawtooth on a rising floor.
// Leaks: Writer::add_row
#include "tests/corpus/corpus.h"

#include <list>
#include <string>

class Writer {
  public:
    NOINLINE void add_row(size_t size) {
        pending.emplace_back(size, 'r');
    }

    void flush() {
        pending.remove_if([](const std::string &) { return random_below(5) != 0; });
        failed.splice(failed.end(), pending);
    }

  private:
    std::list<std::string> pending, failed;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Writer writer;
    while (next_tick(&run)) {
        for (int i = 0; i < 120; i++) {
            writer.add_row(random_between(500, 1500));
        }
        if (run.tick % 80 == 79) {
            writer.flush();
        }
    }
}
