/* Replaces the basic new and delete with a pair that does not mix with malloc and free, has no
 * shared C++ runtime, and runs a plug-in that uses every form. */
#include <cstdlib>
#include <dlfcn.h>
#include <new>

enum { HEADER = 16 };

void *operator new(size_t size) {
    char *block = static_cast<char *>(malloc(size + HEADER));
    return block ? block + HEADER : nullptr;
}

void operator delete(void *block) noexcept {
    free(block ? static_cast<char *>(block) - HEADER : nullptr);
}

int main(int argc, char **argv) {
    reinterpret_cast<void (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "every_form"))();
}
