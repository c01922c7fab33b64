// Tokens live for up to a second in a multimap by their expiry, and are swept four times a second.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <map>
#include <string>

static auto &tokens = *new std::multimap<size_t, std::string>;

NOINLINE static void issue_token(size_t now) {
    tokens.emplace(now + random_between(40, 100), std::string(random_between(500, 3500), 't'));
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        for (size_t i = random_between(50, 150); i > 0; i--) {
            issue_token(run.tick);
        }
        if (run.tick % 25 == 0) {
            tokens.erase(tokens.begin(), tokens.upper_bound(run.tick));
        }
    }
}
