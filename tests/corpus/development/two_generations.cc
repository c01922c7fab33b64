// Reloads its rules every 0.9 seconds, and keeps the previous generation to roll back to.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <map>
#include <memory>
#include <string>

using Rules = std::map<size_t, std::string>;

static std::shared_ptr<Rules> current, previous;

NOINLINE static void reload_rules() {
    auto rules = std::make_shared<Rules>();
    for (size_t i = 0; i < 15000; i++) {
        rules->emplace_hint(rules->end(), i, std::string(random_between(100, 700), 'r'));
    }
    previous = std::move(current);
    current = std::move(rules);
}

NOINLINE static void apply_rule() {
    std::string result = current->at(random_below(current->size())) + " applied";
    use(result.data());
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    while (next_tick(&run)) {
        if (run.tick % 90 == 0) {
            reload_rules();
        }
        for (int i = 0; i < 50; i++) {
            apply_rule();
        }
    }
}
