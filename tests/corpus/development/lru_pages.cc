// The usual LRU cache, a list and an unordered_map, which is full within a second.
// Leaks: none
#include "tests/corpus/corpus.h"

#include <list>
#include <string>
#include <unordered_map>

class PageCache {
  public:
    NOINLINE void get(size_t key) {
        if (auto found = index.find(key); found != index.end()) {
            order.splice(order.begin(), order, found->second);
            return;
        }
        order.emplace_front(key, std::string(random_between(1 * KB, 5 * KB), 'p'));
        index[key] = order.begin();
        if (order.size() > 8000) {
            index.erase(order.back().first);
            order.pop_back();
        }
    }

  private:
    std::list<std::pair<size_t, std::string>> order;
    std::unordered_map<size_t, decltype(order)::iterator> index;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    PageCache cache;
    while (next_tick(&run)) {
        for (int i = 0; i < 120; i++) {
            cache.get(random_below(random_below(4) ? 100000 : 1000));
        }
    }
}
