// Textures are evicted to keep under a limit that also counts meshes, and meshes are never
// unloaded.
// Leaks: Assets::load_mesh
#include "tests/corpus/corpus.h"

#include <list>
#include <vector>

class Assets {
  public:
    NOINLINE void load_texture(size_t size) {
        textures.emplace_back(size);
        used += size;
    }

    NOINLINE void load_mesh(size_t size) {
        meshes.emplace_back(size);
        used += size;
    }

    void evict() {
        for (; used > 90 * size_t{MB} && !textures.empty(); textures.pop_front()) {
            used -= textures.front().size();
        }
    }

  private:
    std::list<std::vector<char>> textures;
    std::vector<std::vector<char>> meshes;
    size_t used = 0;
};

int main(int argc, char **argv) {
    struct run run = start_run(argc, argv);
    Assets assets;
    while (next_tick(&run)) {
        for (int i = 0; i < (run.tick < 10 ? 100 : 2); i++) {
            assets.load_texture(random_between(60 * KB, 140 * KB));
        }
        for (int i = 0; i < 6; i++) {
            assets.load_mesh(random_between(1 * KB, 7 * KB));
        }
        assets.evict();
    }
}
