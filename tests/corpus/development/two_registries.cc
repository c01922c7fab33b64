// Two leaks at different rates: an unordered_map of every request's id, and a vector of listeners
// that never unsubscribe.
// Leaks: note_request, subscribe
#include "tests/corpus/corpus.h"

#include <array>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

static std::unordered_map<std::string, long> seen;
static std::vector<std::function<void()>> listeners;
static std::vector<std::vector<char>> tiles(2000);

NOINLINE static void note_request(long tick) {
    seen.emplace("request-from-the-gateway-" + std::to_string(seen.size()), tick);
}

NOINLINE static void subscribe() {
    std::array<char, 800> context{};
    listeners.emplace_back([context] { use(context.data()); });
}

NOINLINE static void draw_tile(size_t slot) {
    tiles[slot] = std::vector<char>(20 * KB);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    for (size_t slot = 0; slot < tiles.size(); slot++) {
        draw_tile(slot);
    }
    while (next_tick(&run)) {
        for (int i = 0; i < 40; i++) {
            note_request(run.tick);
            note_request(run.tick);
            note_request(run.tick);
            subscribe();
        }
        draw_tile(random_below(tiles.size()));
    }
}
