// The standard containers, held by a global and dropped.
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace store {

struct Peer {
    std::shared_ptr<Peer> other;
};

struct Shelves {
    std::map<int, std::string> sorted;
    std::unordered_map<std::string, std::vector<int>> hashed;
    std::list<std::unique_ptr<long[]>> linked;
    std::shared_ptr<Peer> peer = std::make_shared<Peer>();
};

Shelves *volatile shelves;

__attribute__((always_inline)) inline Shelves *fill(int count) {
    auto *made = new Shelves;
    for (int i = 0; i < count; i++) {
        made->sorted[i] = std::string(100, 'x');
        made->hashed[std::to_string(i)].resize(50);
        made->linked.emplace_back(new long[9]());
    }
    made->peer->other = made->peer;
    return made;
}

} // namespace store

__attribute__((noipa)) static void held() {
    store::shelves = store::fill(100);
}

__attribute__((noipa)) static void lost() {
    store::fill(30);
}

int main() {
    held();
    lost();
}
