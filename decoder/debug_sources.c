#include "decoder/debug_sources.h"

#include <dlfcn.h>
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decoder/elf_input.h"

static void index_file(debug_sources *sources, const char *path) {
    build_id_text id = build_id_of_file(path);
    size_t length = strlen(id.text);
    if (length == 0) {
        return;
    }
    const found_path **first = dictionary_find(&sources->paths_by_build_id, id.text, length);
    if (!first) {
        first = dictionary_add(&sources->paths_by_build_id, id.text, length, sizeof(void *));
    }
    found_path *added = own(&sources->owned, NEW(found_path));
    *added = (found_path){own(&sources->owned, copy_string(path)), *first};
    *first = added;
}

static void index_folder(debug_sources *sources, char *folder) {
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk) {
        return;
    }
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F && entry->fts_statp->st_size > 0) {
            index_file(sources, entry->fts_path);
        }
    }
    fts_close(walk);
}

const found_path *find_in_folders(debug_sources *sources, const char *id) {
    for (size_t i = 0; !sources->is_indexed && i < sources->folders.count; i++) {
        index_folder(sources, sources->folders.items[i]);
    }
    sources->is_indexed = true;
    const found_path **first = dictionary_find(&sources->paths_by_build_id, id, strlen(id));
    return first ? *first : NULL;
}

/* Its library is loaded on demand, as libdw does it: with curl and TLS it is thirty libraries. */
typedef struct debuginfod {
    void *client;
    int (*find)(void *client, const char *id, int id_size, char **path);
    void (*end)(void *client);
    const char *failure; /* after one, no more is asked, or each module would wait for a timeout */
} debuginfod;

static debuginfod *open_debuginfod(void) {
    debuginfod *opened = NEW(debuginfod);
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (library) {
        opened->client = ((void *(*)(void))dlsym(library, "debuginfod_begin"))();
        opened->find = dlsym(library, "debuginfod_find_debuginfo");
        opened->end = dlsym(library, "debuginfod_end");
    }
    opened->failure = opened->client ? NULL : "libdebuginfod.so.1 cannot be loaded";
    return opened;
}

const char *find_on_servers(debug_sources *sources, const char *id, const char **failure) {
    const char *urls = secure_getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[strspn(urls, " ")]) {
        return NULL;
    }
    debuginfod *servers = sources->debuginfod ? sources->debuginfod : open_debuginfod();
    sources->debuginfod = servers;
    if (servers->failure) {
        *failure = servers->failure;
        return NULL;
    }
    char *path = NULL;
    int result = servers->find(servers->client, id, 0, &path);
    if (result >= 0) {
        close(result);
        return own(&sources->owned, path);
    }
    servers->failure = result == -ENOENT ? NULL : strerror(-result);
    *failure = servers->failure ? servers->failure : "no server has it";
    return NULL;
}

void debug_sources_free(debug_sources *sources) {
    if (sources->debuginfod && sources->debuginfod->client) {
        sources->debuginfod->end(sources->debuginfod->client);
    }
    free(sources->debuginfod);
    string_list_free(&sources->folders);
    dictionary_free(&sources->paths_by_build_id);
    free_owned(&sources->owned);
}
