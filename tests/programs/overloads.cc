// Each leak has a size of its own power of two, so a sum says which of them are in it.
#include <cstdlib>

void *volatile sink;

struct Cache {
    static void fill(int);
    static void fill(long);
};

__attribute__((noipa)) void Cache::fill(int) {
    sink = calloc(1, 100);
}

__attribute__((noipa)) void Cache::fill(long) {
    sink = calloc(1, 200);
}

template <class T> __attribute__((noipa)) void make(T) {
    sink = malloc(400);
}

__attribute__((always_inline)) inline void inlined(char) {
    sink = new char[800];
}

extern "C" __attribute__((noipa)) void plain(int) {
    sink = malloc(1600);
}

int main() {
    Cache::fill(1);
    Cache::fill(1L);
    make(1);
    inlined('a');
    plain(1);
    sink = nullptr;
}
