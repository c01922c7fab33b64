// Widgets come and go, and the subject holds them by weak_ptr. Their blocks stay until it prunes
// the expired ones, once a second.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

using Widget = std::array<char, 1500>;

static std::vector<std::shared_ptr<Widget>> shown(5000);
static std::vector<std::weak_ptr<Widget>> observers;

NOINLINE static void show_widget(size_t place) {
    shown[place] = std::make_shared<Widget>();
    observers.emplace_back(shown[place]);
}

static void prune() {
    auto expired = [](const auto &observer) { return observer.expired(); };
    observers.erase(std::remove_if(observers.begin(), observers.end(), expired), observers.end());
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t place = 0; place < shown.size(); place++) {
        show_widget(place);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 70; i++) {
            show_widget(random_below(shown.size()));
        }
        if (run.tick % 100 == 99) {
            prune();
        }
    }
}
