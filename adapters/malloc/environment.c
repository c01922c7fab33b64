#include "adapters/malloc/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <tenure_host.h>
#include <unistd.h>

#include "platform/module_file.h"
#include "platform/preloading.h"
#include "platform/text_file.h"

#define SILENCE_VARIABLE "TENURE_SILENCED"
#define PRELOAD_SEPARATORS ": "

/* How a carried environment says what it was: a bit for each variable that was changed, and a
 * prefix for the entries that were displaced. */
#define CARRIED_VARIABLE "TENURE_CARRIED"
#define DISPLACED_PREFIX "TENURE_DISPLACED_"

typedef struct variable {
    const char *name;
    const char *separator; /* between our part and the program's; NULL if it is no list */
    const char *ours;      /* NULL if there is nothing to carry */
} variable;

enum { PRELOAD, OPTIONS, RUN, LIBRARY_PATH, SANITIZER_OPTIONS, ONLY_PROCESS, SILENCE, VARIABLES };

static variable variables[VARIABLES] = {
    [PRELOAD] = {"LD_PRELOAD", ":"},
    [OPTIONS] = {SETTINGS_VARIABLE, ","},
    [RUN] = {RUN_VARIABLE},
    [LIBRARY_PATH] = {"LD_LIBRARY_PATH", ":"},
    [SANITIZER_OPTIONS] = {"ASAN_OPTIONS", ":", ASAN_ALLOWS_PRELOADING},
    [ONLY_PROCESS] = {ONLY_PROCESS_VARIABLE},
    [SILENCE] = {SILENCE_VARIABLE, NULL, "1"},
};

static char library[OS_PATH_MAX];
static _Atomic bool is_carried;

/* The entries of LD_PRELOAD */

static size_t entry_length(const char *entry) {
    return strcspn(entry, PRELOAD_SEPARATORS);
}

static const char *first_entry(const char *list) {
    return list + strspn(list, PRELOAD_SEPARATORS);
}

static const char *next_entry(const char *entry) {
    return first_entry(entry + entry_length(entry));
}

static bool is_named(const char *entry, const char *name) {
    const char *slash = memrchr(entry, '/', entry_length(entry));
    const char *rest = after_prefix(slash ? slash + 1 : entry, name);
    return rest && entry_length(rest) == 0;
}

static bool lists(const char *list, const char *name) {
    const char *entry = first_entry(list ? list : "");
    while (*entry && !is_named(entry, name)) {
        entry = next_entry(entry);
    }
    return *entry;
}

/* This process's own */

static char room[6 * OS_PATH_MAX];
static size_t used;

/* Servers write their titles over the environment, so these are copies. */
static const char *keep(const char *text) {
    if (!text || strlen(text) >= sizeof room - used) {
        return NULL;
    }
    char *copy = room + used;
    used = (size_t)(stpcpy(copy, text) + 1 - room);
    return copy;
}

static void carry_library(bool with_boehm) {
    char text[2 * OS_PATH_MAX];
    int folder = (int)(basename(library) - library);
    if (strchr(library, ' ')) { /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not */
        snprintf(text, sizeof text, "%.*s", folder - 1, library);
        variables[LIBRARY_PATH].ours = keep(text);
        folder = 0;
    }
    int length = snprintf(text, sizeof text, "%.*s" PRELOAD_LIBRARY, folder, library);
    if (with_boehm) {
        snprintf(text + length, sizeof text - (size_t)length, ":%.*s" BOEHM_LIBRARY, folder,
                 library);
    }
    variables[PRELOAD].ours = keep(text);
    is_carried = variables[PRELOAD].ours != NULL;
}

static void carry_settings(const char *options, const char *run, const char *only_process) {
    variables[RUN].ours = keep(run);
    variables[ONLY_PROCESS].ours = keep(only_process);
    variables[OPTIONS].ours = keep(options);
}

void remember_environment(void) {
    const char *preloaded = secure_getenv("LD_PRELOAD");
    code_object own;
    if (!lists(preloaded, PRELOAD_LIBRARY) || !code_object_find((uintptr_t)library, &own)) {
        return;
    }
    module_origin origin = module_origin_of(&own);
    module_file_path(&origin, own.loader_name, library);
    carry_library(lists(preloaded, BOEHM_LIBRARY));
    carry_settings(secure_getenv(SETTINGS_VARIABLE), secure_getenv(RUN_VARIABLE),
                   secure_getenv(ONLY_PROCESS_VARIABLE));
}

void remember_attachment(const char *path, const char *options, const char *run,
                         const char *only_process) {
    used = 0;
    variables[LIBRARY_PATH].ours = NULL;
    carry_settings(options, run, only_process);
    if (path) {
        snprintf(library, sizeof library, "%s", path);
        carry_library(false);
    }
}

void stop_carrying(void) {
    is_carried = false;
}

const char *preloaded_library(void) {
    return is_carried ? library : NULL;
}

void inherit_silence(void) {
    if (secure_getenv(SILENCE_VARIABLE) && !tenure_is_silenced()) {
        tenure_seccomp_end(tenure_seccomp_begin(NULL), true);
    }
}

static const char *value_in(const char *setting, int number) {
    const char *rest = after_prefix(setting, variables[number].name);
    return rest && *rest == '=' ? rest + 1 : NULL;
}

/* Which of the variables with a bit in `set` it sets, or VARIABLES. */
static int variable_among(const char *setting, unsigned set) {
    int number = 0;
    while (number < VARIABLES && !(set >> number & 1 && value_in(setting, number))) {
        number++;
    }
    return number;
}

/* In place, as unsetenv works, since main's third argument is the same array. */
void restore_environment(void) {
    const char *carried = secure_getenv(CARRIED_VARIABLE);
    if (!carried) {
        return;
    }
    unsigned changed = (unsigned)(*carried - '0');
    char **kept = environ;
    for (char **each = environ; *each; each++) {
        char *setting = *each;
        *each = NULL;
        if (variable_among(setting, changed) == VARIABLES &&
            !after_prefix(setting, CARRIED_VARIABLE "=")) {
            *kept++ = (char *)after_prefix(setting, DISPLACED_PREFIX) ?: setting;
        }
    }
}

/* The next program's */

typedef struct survey {
    size_t count;
    const char *values[VARIABLES]; /* the last of each name, which the loader goes by */
} survey;

static survey survey_of(char *const environment[]) {
    survey found = {0};
    for (; environment && environment[found.count]; found.count++) {
        for (int number = 0; number < VARIABLES; number++) {
            const char *value = value_in(environment[found.count], number);
            found.values[number] = value ? value : found.values[number];
        }
    }
    return found;
}

static bool must_change(const survey *found, int number, environment_edit edit) {
    const char *value = found->values[number];
    const variable *each = &variables[number];
    switch (edit) {
    case EDIT_CARRY:
        if (number == SILENCE || !each->ours) {
            return false;
        }
        return !value || (number == PRELOAD ? !is_named(first_entry(value), PRELOAD_LIBRARY)
                                            : each->separator && !strstr(value, each->ours));
    case EDIT_STRIP:
        return number == PRELOAD && lists(value, PRELOAD_LIBRARY);
    case EDIT_MARK_SILENCE:
        return number == SILENCE && !value && found->values[PRELOAD];
    default:
        return false;
    }
}

bool carries_recording(char *const environment[]) {
    survey found = survey_of(environment);
    return lists(found.values[PRELOAD], PRELOAD_LIBRARY) &&
           (found.values[OPTIONS] || !variables[OPTIONS].ours);
}

static size_t length_of(const char *text) {
    return text ? strlen(text) : 0;
}

static unsigned changes_to(const survey *found, environment_edit edit) {
    unsigned changes = 0;
    for (int number = 0; number < VARIABLES; number++) {
        changes |= (unsigned)must_change(found, number, edit) << number;
    }
    return changes;
}

enum { ADDED_ENTRIES = VARIABLES + 2 }; /* with CARRIED_VARIABLE, and the end */

size_t edited_environment_size(char *const environment[], environment_edit edit) {
    survey found = survey_of(environment);
    unsigned changes = changes_to(&found, edit);
    size_t size =
        (found.count + ADDED_ENTRIES) * sizeof *environment + sizeof CARRIED_VARIABLE "=0";
    for (int number = 0; number < VARIABLES; number++) {
        if (changes >> number & 1) {
            size_t entry = strlen(variables[number].name) + length_of(found.values[number]);
            size += 2 * (entry + sizeof "=:") + length_of(variables[number].ours) +
                    sizeof DISPLACED_PREFIX;
        }
    }
    return changes ? size : 0;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* Our part comes first. So tenure's malloc calls the program's allocator, and the program's options
 * win. Returns the end of the value. */
static char *write_value(char *start, int number, const char *old, environment_edit edit) {
    char *end = stpcpy(start, edit == EDIT_STRIP ? "" : variables[number].ours);
    if (number != PRELOAD) {
        return ends_with(start, old) ? end : stpcpy(stpcpy(end, variables[number].separator), old);
    }
    for (const char *entry = first_entry(old); *entry; entry = next_entry(entry)) {
        if (!is_named(entry, PRELOAD_LIBRARY) && !is_named(entry, BOEHM_LIBRARY)) {
            end = mempcpy(stpcpy(end, end > start ? ":" : ""), entry, entry_length(entry));
        }
    }
    *end = '\0';
    return end;
}

char *const *edit_environment(char *const environment[], environment_edit edit, void *space) {
    survey found = survey_of(environment);
    unsigned changes = changes_to(&found, edit);
    unsigned displaced = 0;
    char **copy = space;
    char *text = (char *)(copy + found.count + ADDED_ENTRIES);
    for (size_t i = 0; i < found.count; i++) {
        int number = variable_among(environment[i], changes);
        if (number == VARIABLES) {
            *copy++ = environment[i];
        } else if (edit == EDIT_CARRY && !(displaced >> number & 1) &&
                   value_in(environment[i], number) == found.values[number]) {
            *copy++ = text;
            text = stpcpy(stpcpy(text, DISPLACED_PREFIX), environment[i]) + 1;
            displaced |= 1U << number;
        }
    }
    if (edit == EDIT_CARRY) {
        *copy++ = text;
        text = stpcpy(text, CARRIED_VARIABLE "=0") + 1;
        text[-2] = (char)('0' + changes);
    }
    for (int number = 0; number < VARIABLES; number++) {
        if (changes >> number & 1) {
            char *value = stpcpy(stpcpy(text, variables[number].name), "=");
            *copy = text;
            text = write_value(value, number, found.values[number] ?: "", edit) + 1;
            copy += *value != '\0';
        }
    }
    *copy = NULL;
    return space;
}
