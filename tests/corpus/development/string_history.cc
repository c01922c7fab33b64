// A shell keeps every command in a vector of strings, beside a completion table that stays level.
// Leaks: History::remember
#include "tests/corpus/corpus.h"

#include <string>
#include <unordered_map>
#include <vector>

class History {
  public:
    NOINLINE void remember(size_t length) {
        lines.emplace_back(length, 'c');
    }

  private:
    std::vector<std::string> lines;
};

static std::unordered_map<size_t, std::string> completions;

NOINLINE static void complete(size_t prefix) {
    completions[prefix] = std::string(random_between(500, 2500), 'w');
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    History history;
    for (size_t prefix = 0; prefix < 20000; prefix++) {
        complete(prefix);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 200; i++) {
            history.remember(random_between(30, 120));
        }
        complete(random_below(20000));
    }
}
