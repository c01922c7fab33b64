// A catalog is warmed by one method. Another replaces entries at random with ones of like sizes.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <memory>
#include <string>
#include <unordered_map>

class Catalog {
  public:
    static constexpr size_t products = 50000;

    NOINLINE void warm() {
        for (size_t id = 0; id < products; id++) {
            entries[id] = std::make_shared<std::string>(random_between(200, 1800), 'w');
        }
    }

    NOINLINE void update(size_t id) {
        entries[id] = std::make_shared<std::string>(random_between(200, 1800), 'u');
    }

  private:
    std::unordered_map<size_t, std::shared_ptr<std::string>> entries;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Catalog catalog;
    catalog.warm();
    while (next_tick(&run)) {
        for (int i = 0; i < 40; i++) {
            catalog.update(random_below(Catalog::products));
        }
    }
}
