#include <dlfcn.h>

#include "platform/libc.h"

loaded_module libc_module_at(const void *address) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0) {
        return (loaded_module){0};
    }
    return (loaded_module){{(uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end},
                           found.dlfo_link_map,
                           found.dlfo_eh_frame};
}
