// Reloads its routing table every 0.7 seconds, and never deletes the old one.
// Leaks: load_routes
#include "tests/corpus/corpus.h"

#include <map>
#include <string>
#include <vector>

using Routes = std::map<size_t, std::string>;

static const Routes *routes;
static std::vector<std::string> pages(8000);

NOINLINE static const Routes *load_routes() {
    auto *loaded = new Routes;
    for (size_t i = 0; i < 10000; i++) {
        loaded->emplace_hint(loaded->end(), i, std::string(random_between(50, 250), 'r'));
    }
    return loaded;
}

NOINLINE static void serve(size_t page) {
    pages[page] = std::string(routes->at(page).size() * 30, 'p');
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        if (run.tick % 70 == 0) {
            routes = load_routes();
        }
        for (int i = 0; i < 100; i++) {
            serve((run.tick * 100 + i) % pages.size());
        }
    }
}
