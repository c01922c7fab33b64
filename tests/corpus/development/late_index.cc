// Builds a search index once, fifteen seconds in, beside a window of recent documents.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

static std::deque<std::string> documents;
static std::unordered_map<size_t, std::vector<int>> postings;

NOINLINE static void add_document() {
    documents.emplace_back(random_between(1 * KB, 6 * KB), 'd');
    if (documents.size() > 4000) {
        documents.pop_front();
    }
}

NOINLINE static void build_index() {
    for (size_t term = 0; term < 30000; term++) {
        postings[term].resize(random_between(10, 300));
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        for (int i = 0; i < 50; i++) {
            add_document();
        }
        if (run.tick == 1500) {
            build_index();
        }
    }
}
