// A heap keeps the best 6,000 of the candidates, whose scores drift upwards.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <functional>
#include <queue>
#include <string>
#include <vector>

using Candidate = std::pair<size_t, std::string>;
using Best = std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>>;

NOINLINE static void consider(Best &best, size_t score) {
    best.emplace(score, std::string(heavy_tailed(600, 200 * KB), 'c'));
    if (best.size() > 6000) {
        best.pop();
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Best best;
    while (next_tick(&run)) {
        for (int i = 0; i < 70; i++) {
            consider(best, run.tick + random_below(5000));
        }
    }
}
