// A cache of two maps: when the young one is full, the old one is dropped and they change places.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <string>
#include <unordered_map>

class Cache {
  public:
    NOINLINE void put(size_t key) {
        young.try_emplace(key, random_between(300, 2500), 'v');
        if (young.size() == 11000) {
            old = std::move(young);
            young = {};
        }
    }

  private:
    std::unordered_map<size_t, std::string> young, old;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    auto *cache = new Cache;
    while (next_tick(&run)) {
        for (int i = 0; i < 100; i++) {
            cache->put(random_below(1 << 30));
        }
    }
}
