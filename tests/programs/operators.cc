/* Every form of new, and the containers. Built as a program, and as a plug-in for a C program. */
#include <cstdint>
#include <cstdio>
#include <map>
#include <new>
#include <string>
#include <vector>

#define SITE __attribute__((noipa)) void

void *volatile kept;
static volatile size_t too_big = SIZE_MAX / 4;

/* Each allocates 100 blocks of 1,024 bytes, and frees 40. */
#define FORM(name, allocation, release) \
    SITE by_##name() {                  \
        for (int i = 0; i < 100; i++) { \
            void *block = allocation;   \
            kept = block;               \
            if (i < 40) {               \
                release;                \
            }                           \
        }                               \
    }

constexpr std::align_val_t wide{64};
using std::nothrow;

FORM(new, operator new(1024), operator delete(block))
FORM(sized, operator new(1024), operator delete(block, 1024))
FORM(array, operator new[](1024), operator delete[](block))
FORM(nothrow, operator new(1024, nothrow), operator delete(block, nothrow))
FORM(nothrow_array, operator new[](1024, nothrow), operator delete[](block, 1024))
FORM(aligned, operator new(1024, wide), operator delete(block, wide))
FORM(aligned_array, operator new[](1024, wide), operator delete[](block, 1024, wide))
FORM(aligned_nothrow, operator new(1024, wide, nothrow), operator delete(block, 1024, wide))
FORM(aligned_nothrow_array, operator new[](1024, wide, nothrow), operator delete[](block, wide))

namespace shop {

template <typename Item> class Basket {
    std::map<int, std::vector<Item>> items;

  public:
    SITE add(int key) {
        items[key].push_back(Item(100, 'x'));
    }
};

} // namespace shop

extern "C" void every_form() {
    by_new();
    by_sized();
    by_array();
    by_nothrow();
    by_nothrow_array();
    by_aligned();
    by_aligned_array();
    by_aligned_nothrow();
    by_aligned_nothrow_array();

    auto *basket = new shop::Basket<std::string>;
    kept = basket;
    for (int key = 0; key < 10; key++) {
        basket->add(key);
    }
    try {
        kept = operator new(too_big);
    } catch (const std::bad_alloc &) {
        puts(operator new[](too_big, nothrow) ? "wrong" : "threw");
    }
}

int main() {
    every_form();
}
