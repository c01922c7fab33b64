/* Usage: loading path|memfd|closed-memfd PLUG-IN COMMAND
 * Loads the plug-in, runs the command, leaves its folder, and only then calls the plug-in. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *name = argv[2];
    char link[32];
    int memory = -1;
    if (strcmp(argv[1], "path") != 0) {
        memory = memfd_create("plugin", MFD_CLOEXEC);
        sendfile(memory, open(name, O_RDONLY), NULL, 1 << 30);
        snprintf(link, sizeof link, "/proc/self/fd/%d", memory);
        name = link;
    }
    void *plugin = dlopen(name, RTLD_NOW);
    if (strcmp(argv[1], "closed-memfd") == 0) {
        close(memory);
    }
    unsetenv("LD_PRELOAD");
    if (!plugin || system(argv[3]) != 0 || chdir("/") != 0) {
        return 1;
    }
    return ((int (*)(void))dlsym(plugin, "plugin_main"))();
}
