// Emitters with vectors of particles are born at a rate that waves, and die within a second.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <array>
#include <cmath>
#include <list>
#include <vector>

struct Emitter {
    size_t dies;
    std::vector<std::array<float, 16>> particles;
};

NOINLINE static void emit(Emitter &emitter) {
    emitter.particles.resize(emitter.particles.size() + 10);
}

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    std::list<Emitter> emitters;
    while (next_tick(&run)) {
        size_t now = run.tick;
        for (int i = 0; i < 3 + 2.5 * std::sin(static_cast<double>(now) / 38); i++) {
            emitters.push_back({now + random_between(30, 90), {}});
        }
        emitters.remove_if([now](const Emitter &emitter) { return emitter.dies <= now; });
        for (auto &emitter : emitters) {
            emit(emitter);
        }
    }
}
