// Moves rows from a map in the old layout to one in the new, a few at a time, and then back.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <map>
#include <string>

using Table = std::map<size_t, std::string>;

static Table from, to;

NOINLINE static void import_rows() {
    for (size_t id = 0; id < 70000; id++) {
        from.try_emplace(from.end(), id, random_between(400, 1000), 'o');
    }
}

NOINLINE static void migrate_row() {
    auto row = from.begin();
    to.try_emplace(to.end(), row->first, row->second.size(), 'n');
    from.erase(row);
    if (from.empty()) {
        from.swap(to);
    }
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    import_rows();
    while (next_tick(&run)) {
        for (int i = 0; i < 25; i++) {
            migrate_row();
        }
    }
}
